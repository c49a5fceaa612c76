import { type Package, type Project, packageAt } from '../project.js';
import { type Call, group, OPAQUE, type Resolution, shellCall } from './calls.js';
import { changeDir } from './shell.js';
import { indexOrEnd, joinWords, literal, programName, quote, takeOptions, type Word } from './words.js';
import { selectWorkspaces } from './workspaces.js';

const DIR_OPTIONS = ['--prefix', '-C', '--dir', '--cwd'];
const FILTER_OPTIONS = ['--filter', '-F', '--workspace'];
const OTHER_VALUED_OPTIONS = ['--loglevel', '--reporter', '--workspace-concurrency'];
const EVERY_WORKSPACE = ['--workspaces', '-ws', '--ws', '-r', '--recursive'];
const WITH_ROOT = ['--include-workspace-root', '--workspace-root'];

const RUN = new Set(['run', 'run-script']);
const INSTALL = new Set(['install', 'i', 'ci']);
const NPM_SCRIPT_COMMANDS = new Map([
  ['test', 'test'],
  ['t', 'test'],
  ['tst', 'test'],
  ['start', 'start'],
  ['stop', 'stop'],
]);
/** Commands of the managers' own, which win over a script of the same name. */
const BUILT_IN = new Set(
  `add audit bin cache check config constraints create dedupe dlx info init licenses link list ls outdated pack prune
   publish rebuild remove store unlink update upgrade version why`.split(/\s+/),
);

/** A manager's command line, split into its own options and what it is asked to do. */
interface Request {
  manager: string;
  switches: string[];
  dirs: Word[];
  filters: Word[];
  operands: Word[];
}

/** Works out what a call of npm, pnpm, Yarn, Bun or `node --run` would run. `undefined` for anything else. */
export function resolveManagerCall(
  words: readonly Word[],
  dir: string | undefined,
  project: Project,
): Resolution | undefined {
  const request = parseRequest(words);
  if (request === undefined) return undefined;
  const { manager, switches, dirs, filters, operands } = request;
  const [verb, ...rest] = operands;
  const here = dirs.reduce(changeDir, dir);
  const current = here === undefined ? undefined : packageAt(project, here);
  if (current === undefined || [verb, ...filters].some((word) => word?.dynamic)) return OPAQUE;

  if (verb === undefined || INSTALL.has(verb.value)) {
    // The install step has done this, and doing it again could write through the links of a reused install.
    const repeatsInstall = current.dir === '.' && rest.every((word) => word.value.startsWith('-'));
    return repeatsInstall && (verb !== undefined || switches.length === 0) ? shellCall('true') : undefined;
  }
  const spread = filters.length > 0 || switches.some((flag) => EVERY_WORKSPACE.includes(flag));
  if (verb.value === 'exec' || (verb.value === 'x' && manager === 'npm')) {
    if (spread || dirs.length > 0 || switches.some((flag) => /^(-c|--call|--shell-mode)/.test(flag))) return OPAQUE;
    const command = manager === 'npm' ? [literal('npx'), ...switches.map(literal), ...rest] : dropSeparator(rest);
    return { kind: 'program', words: command };
  }

  const explicit = RUN.has(verb.value);
  const [nameWord, ...args] = explicit ? rest : operands;
  if (nameWord === undefined || nameWord.dynamic || nameWord.value.startsWith('/')) return OPAQUE;
  const name = explicit ? nameWord.value : impliedScript(manager, nameWord.value, project);
  if (name === undefined) return undefined;
  if (name === 'workspaces' && !explicit) return OPAQUE;

  const selected = spread
    ? selectWorkspaces(
        project,
        filters.map((filter) => filter.value),
      )
    : [];
  if (selected === undefined) return OPAQUE;
  const withRoot = project.root && switches.some((flag) => WITH_ROOT.includes(flag)) ? [project.root] : [];
  const owners = spread || withRoot.length > 0 ? [...withRoot, ...selected] : [current];
  const optional = switches.includes('--if-present') || (spread && (manager === 'pnpm' || manager === 'bun'));
  const runsPrograms = manager !== 'npm' && manager !== 'node';
  if (runsPrograms && !optional && !spread && dirs.length === 0 && !current.manifest.scripts.has(name)) {
    // Never left to the manager: it would find a script of this name that the checkout has added.
    if (name !== 'test') return { kind: 'program', words: [nameWord, ...args] };
  }
  const hooks = runsHooks(manager, project) && !switches.includes('--ignore-scripts');
  const calls = owners
    .filter((owner) => !optional || owner.manifest.scripts.has(name))
    .map((owner) => scriptCall(owner, name, dropSeparator(args), hooks, runsPrograms));
  return group(manager === 'npm' ? 'keep-going' : 'series', calls);
}

export function runsHooks(manager: string, project: Project): boolean {
  if (manager === 'npm') return project.npmrc.get('ignore-scripts') !== 'true';
  if (manager === 'pnpm') return project.npmrc.get('enable-pre-post-scripts') !== 'false';
  return manager !== 'node' && project.manager !== 'berry';
}

function scriptCall(owner: Package, name: string, args: Word[], hooks: boolean, runsPrograms: boolean): Call {
  if (owner.manifest.scripts.has(name) || !runsPrograms || name === 'test') {
    return { kind: 'script', owner, name, args, hooks };
  }
  const scripts = new Map([...owner.manifest.scripts, [name, `${quote(name)} ${joinWords(args)}`]]);
  return {
    kind: 'script',
    owner: { ...owner, manifest: { ...owner.manifest, scripts } },
    name,
    args: [],
    hooks: false,
  };
}

function impliedScript(manager: string, verb: string, project: Project): string | undefined {
  if (manager === 'npm') return NPM_SCRIPT_COMMANDS.get(verb);
  if (manager === 'bun' && ['test', 'build', 'x'].includes(verb)) return undefined;
  if (verb === 'check' && (manager !== 'yarn' || project.manager === 'berry')) return verb;
  return BUILT_IN.has(verb) ? undefined : (NPM_SCRIPT_COMMANDS.get(verb) ?? verb);
}

function dropSeparator(args: readonly Word[]): Word[] {
  return args.slice(args[0]?.value === '--' ? 1 : 0);
}

function parseRequest([program, ...args]: readonly Word[]): Request | undefined {
  const manager = programName(program);
  if (manager === 'node') {
    const { rest, values } = takeOptions(args, ['--run']);
    if (values.length === 0 || !args[0]?.value.startsWith('-')) return undefined;
    const passed = rest.slice(indexOrEnd(rest, '--'));
    return { manager, switches: [], dirs: [], filters: [], operands: [literal('run'), ...values, ...passed] };
  }
  if (!['npm', 'pnpm', 'yarn', 'bun'].includes(manager)) return undefined;

  const request: Request = { manager, switches: [], dirs: [], filters: [], operands: [] };
  const filterOptions = manager === 'npm' ? [...FILTER_OPTIONS, '-w'] : FILTER_OPTIONS;
  const pending = [...args];
  for (let word = pending.shift(); word !== undefined; word = pending.shift()) {
    const { value } = word;
    const [option = ''] = value.split('=');
    const optionValue = (): Word[] => (option === value ? pending.splice(0, 1) : takeOptions([word], [option]).values);
    const yarnVerb = manager === 'yarn' && request.operands.length === 0 ? value : undefined;
    if (value === '--') request.operands.push(...pending.splice(0));
    else if (DIR_OPTIONS.includes(option)) request.dirs.push(...optionValue());
    else if (filterOptions.includes(option)) request.filters.push(...optionValue());
    else if (OTHER_VALUED_OPTIONS.includes(option)) optionValue();
    else if (value.startsWith('-')) request.switches.push(value === '-w' ? '--workspace-root' : value);
    else if (yarnVerb === 'workspace') request.filters.push(...pending.splice(0, 1));
    else if (yarnVerb === 'workspaces' && pending[0]?.value === 'run') request.switches.push('--workspaces');
    else {
      request.operands.push(word);
      // npm reads options up to `--`. The others hand everything after the script's name to the script.
      const namesScript = request.operands.length > 1 || !(RUN.has(value) || value === 'exec');
      if (manager !== 'npm' && namesScript) request.operands.push(...pending.splice(0));
    }
  }
  return request;
}
