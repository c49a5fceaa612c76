import picomatch from 'picomatch';
import { type Package, type Project, packageAt } from '../project.js';
import { type Call, group, OPAQUE, type Resolution, shellCall } from './calls.js';
import { runsHooks } from './manager-calls.js';
import { simpleCommands } from './shell.js';
import { literal, programName, quote, takeOptions, type Word } from './words.js';

const RUN_ALL = new Set(['npm-run-all', 'npm-run-all2', 'run-s', 'run-p']);
const TASK_RUNNERS = new Set(['turbo', 'lerna', 'nx', 'lage', 'wireit', 'start-server-and-test', 'start-test']);
const CONCURRENTLY_VALUED = `-n --names -c --prefix-colors -p --prefix -l --prefix-length -m --max-processes --hide
  -t --timestamp-format --name-separator`.split(/\s+/);

/** Works out what a program that runs lists of scripts or shell text would run. `undefined` for anything else. */
export function resolveTaskCall(
  [program, ...args]: readonly Word[],
  dir: string | undefined,
  project: Project,
): Resolution | undefined {
  const name = programName(program);
  const isShell = (name === 'sh' || name === 'bash') && args[0]?.value === '-c';
  const isConcurrently = name === 'concurrently' || name === 'conc';
  if (TASK_RUNNERS.has(name)) return OPAQUE;
  if (!isShell && !isConcurrently && !RUN_ALL.has(name) && name !== 'cross-env-shell') return undefined;

  const owner = dir === undefined ? undefined : packageAt(project, dir);
  if (args.some((word) => word.dynamic)) return OPAQUE;
  if (isShell) return args.length === 2 ? shellCall(args[1]?.value ?? '', name) : OPAQUE;
  if (name === 'cross-env-shell') return crossEnvShell(args);
  if (owner === undefined) return OPAQUE;
  return isConcurrently ? concurrently(args, owner) : runAll(name, args, owner, runsHooks('npm', project));
}

function crossEnvShell(args: readonly Word[]): Resolution {
  const start = args.findIndex((word) => !/^\w+=/.test(word.value));
  const exports = args.slice(0, start).map((word) => `export ${quote(word.value)};`);
  return shellCall([...exports, ...args.slice(start).map((word) => word.value)].join(' '));
}

function runAll(program: string, args: readonly Word[], owner: Package, hooks: boolean): Resolution {
  const words = takeOptions(args, ['--max-parallel', '--npm-path']).rest.map((word) => word.value);
  let current = { parallel: program === 'run-p', calls: [] as Call[] };
  const stages = [current];
  let keepGoing = false;
  for (const word of words) {
    const letters = /^-[a-z]+$/.test(word) ? word : '';
    // Placeholders, and a race that ends the other tasks, need the program itself.
    if (word === '--' || word === '--race' || letters.includes('r') || /\{[\d@*]/.test(word)) return OPAQUE;
    keepGoing ||= word === '--continue-on-error' || letters.includes('c');
    const parallel = word === '--parallel' || letters.includes('p');
    const serial = program.startsWith('npm-') && (/^--(serial|sequential)$/.test(word) || letters.includes('s'));
    if (parallel || serial) {
      current = { parallel, calls: [] };
      stages.push(current);
    }
    if (word.startsWith('-')) continue;
    const [pattern, ...taskArgs] = simpleCommands(word, undefined)[0]?.words ?? [];
    const passed = taskArgs.filter((arg) => arg.value !== '--').map((arg) => literal(arg.value));
    for (const name of matchScripts(owner, pattern?.value ?? '')) {
      const repeated = current.calls.some((call) => call.kind === 'script' && call.name === name);
      if (!repeated || name === pattern?.value)
        current.calls.push({ kind: 'script', owner, name, args: passed, hooks });
    }
  }
  const series = keepGoing ? 'keep-going' : 'series';
  const used = stages.filter(({ calls }) => calls.length > 0);
  return group(
    series,
    used.map(({ parallel, calls }) => group(parallel ? 'parallel' : series, calls)),
  );
}

/** npm-run-all matches names like paths, with `:` as the separator. */
function matchScripts(owner: Package, pattern: string): string[] {
  const asPath = (name: string): string => name.replace(/[:/]/g, (mark) => (mark === ':' ? '/' : ':'));
  if (!picomatch.scan(asPath(pattern)).isGlob) return [pattern];
  const matches = picomatch(asPath(pattern), { strictSlashes: true });
  return [...owner.manifest.scripts.keys()].filter((name) => matches(asPath(name)));
}

function concurrently(args: readonly Word[], owner: Package): Resolution {
  const words = takeOptions(args, CONCURRENTLY_VALUED).rest.map((word) => word.value);
  const harmless = /^(-r|--raw|-g|--group|--no-color|--timings|--kill-others-on-fail)$/;
  if (words.some((word) => (word.startsWith('-') ? !harmless.test(word) : word.includes('(!')))) return OPAQUE;
  const commands = words
    .filter((word) => !word.startsWith('-'))
    .flatMap((word) => {
      const [, manager, pattern = '', rest] = /^(npm|pnpm|yarn|bun):(\S+)(.*)$/.exec(word) ?? [];
      if (manager === undefined) return [word];
      const [start = '', end] = pattern.split('*');
      const all = [...owner.manifest.scripts.keys()];
      const names = end === undefined ? [pattern] : all.filter((name) => name.startsWith(start) && name.endsWith(end));
      return names.map((name) => `${manager} run ${quote(name)}${rest}`);
    });
  return group(
    'parallel',
    commands.map((command) => shellCall(command)),
  );
}
