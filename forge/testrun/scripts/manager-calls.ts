import { type Package, type Project, packageAt, withScripts } from '../project.js';
import { type Call, group, OPAQUE, type Resolution, shellCall } from './calls.js';
import { parseRequest, type Request, RUN } from './manager-request.js';
import { changeDir } from './shell.js';
import { literal, quote, type Word } from './words.js';
import { selectWorkspaces } from './workspaces.js';

const EVERY_WORKSPACE = ['--workspaces', '-ws', '--ws', '-r', '--recursive'];
const WITH_ROOT = ['--include-workspace-root', '--workspace-root'];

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
  `add audit bin cache config constraints create dedupe dlx info init licenses link list ls outdated pack prune
   publish rebuild remove store unlink update upgrade version why`.split(/\s+/),
);

/** Works out what a call of npm, pnpm, Yarn, Bun or `node --run` would run. `undefined` for anything else. */
export function resolveManagerCall(
  words: readonly Word[],
  dir: string | undefined,
  project: Project,
  mayInstall: boolean = false,
): Resolution | undefined {
  const request = parseRequest(words);
  if (request === undefined) return undefined;
  const { manager, switches, dirs, filters, operands } = request;
  const [verb, ...rest] = operands;
  const here = dirs.reduce(changeDir, dir);
  const current = here === undefined ? undefined : packageAt(project, here);
  if (current === undefined || [verb, ...filters].some((word) => word?.dynamic)) return OPAQUE;

  if (verb === undefined || INSTALL.has(verb.value)) {
    const installs = verb !== undefined || (manager === 'yarn' && !switches.some((flag) => /^--?[vh]/.test(flag)));
    // The install step has done this, and doing it again could write through the links of a reused install.
    const repeats = installs && current.dir === '.' && rest.every((word) => word.value.startsWith('-'));
    return repeats && !mayInstall ? shellCall('true') : undefined;
  }
  if (verb.value === 'exec' || (verb.value === 'x' && manager === 'npm')) return resolveExec(request, rest);
  if (verb.value === 'workspaces') return OPAQUE;

  const name = RUN.has(verb.value) ? rest[0] : impliedScript(manager, verb, project);
  const args = rest.slice(RUN.has(verb.value) ? 1 : 0);
  if (name === undefined) return undefined;
  return name.dynamic ? OPAQUE : resolveRun(request, name, dropSeparator(args), current, project);
}

export function runsHooks(manager: string, project: Project): boolean {
  if (manager === 'npm') return project.npmrc.get('ignore-scripts') !== 'true';
  if (manager === 'pnpm') return project.npmrc.get('enable-pre-post-scripts') !== 'false';
  return manager !== 'node' && project.manager !== 'berry';
}

function spansWorkspaces({ filters, switches }: Request): boolean {
  return filters.length > 0 || switches.some((flag) => EVERY_WORKSPACE.includes(flag));
}

function resolveExec(request: Request, command: readonly Word[]): Resolution {
  const { manager, switches, dirs } = request;
  const takesShellText = switches.some((flag) => /^(-c|--call|--shell-mode)/.test(flag));
  if (spansWorkspaces(request) || dirs.length > 0 || takesShellText) return OPAQUE;
  const prefix = manager === 'npm' ? ['npx', ...switches].map(literal) : [];
  return { kind: 'program', words: [...prefix, ...dropSeparator(command)] };
}

function resolveRun(
  request: Request,
  name: Word,
  args: Word[],
  current: Package,
  project: Project,
): Resolution | undefined {
  const { manager, switches, dirs, filters } = request;
  const spread = spansWorkspaces(request);
  const selected = spread
    ? selectWorkspaces(
        project,
        filters.map((filter) => filter.value),
      )
    : [];
  if (selected === undefined) return OPAQUE;
  const root = project.root && switches.some((flag) => WITH_ROOT.includes(flag)) ? [project.root] : [];
  const owners = spread || root.length > 0 ? [...root, ...selected] : [current];
  const optional = switches.includes('--if-present') || (spread && (manager === 'pnpm' || manager === 'bun'));
  const hooks = runsHooks(manager, project) && !switches.includes('--ignore-scripts');
  const pattern = manager === 'pnpm' ? scriptPattern(name.value) : undefined;

  const callsFor = (owner: Package): Call[] => {
    const { scripts } = owner.manifest;
    const names = [...scripts.keys()].filter((script) => pattern?.test(script) ?? script === name.value);
    if (names.length === 0 && optional) return [];
    if (names.length === 0) return [{ kind: 'script', owner: missingIn(owner), name: name.value, args, hooks: false }];
    return names.map((script) => ({ kind: 'script', owner, name: script, args, hooks }));
  };
  // These managers go on to look for a program. That is never left to them: they would first find a script
  // of this name that the checkout has added.
  const meansProgram = manager !== 'npm' && manager !== 'node' && pattern === undefined && name.value !== 'test';
  const missingIn = (owner: Package): Package =>
    meansProgram ? withScripts(owner, [[name.value, quote(name.value)]]) : owner;

  const inPlace = !optional && dirs.length === 0 && owners.length === 1 && owners[0] === current;
  if (inPlace && meansProgram && !current.manifest.scripts.has(name.value)) {
    const isBunFile = manager === 'bun' && /[./]/.test(name.value);
    return isBunFile ? undefined : { kind: 'program', words: [name, ...args] };
  }
  return group(manager === 'npm' || pattern ? 'keep-going' : 'series', owners.flatMap(callsFor));
}

/** pnpm reads `/^test:/` as a regular expression for script names. */
function scriptPattern(name: string): RegExp | undefined {
  try {
    return /^\/.+\/$/.test(name) ? new RegExp(name.slice(1, -1)) : undefined;
  } catch {
    return undefined;
  }
}

function impliedScript(manager: string, verb: Word, project: Project): Word | undefined {
  if (manager === 'bun' && ['test', 'build', 'x'].includes(verb.value)) return undefined;
  const alias = NPM_SCRIPT_COMMANDS.get(verb.value);
  if (alias !== undefined) return literal(alias);
  const isYarnCheck = verb.value === 'check' && manager === 'yarn' && project.manager !== 'berry';
  return manager === 'npm' || isYarnCheck || BUILT_IN.has(verb.value) ? undefined : verb;
}

function dropSeparator(args: readonly Word[]): Word[] {
  return args.slice(args[0]?.value === '--' ? 1 : 0);
}
