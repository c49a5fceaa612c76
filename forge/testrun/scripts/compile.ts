import { ForgeError } from '../../model/errors.js';
import type { Package, Project } from '../project.js';
import { findRunner } from '../runners/registry.js';
import { withReportFolder } from '../runners/runner.js';
import { type Call, type CallGroup, group, type Resolution, type ScriptCall, shellCall } from './calls.js';
import { resolveManagerCall } from './manager-calls.js';
import type { Program, RunnerUse, Script } from './program.js';
import { SCRATCH, scriptFile } from './scratch.js';
import { rewriteScript, type SimpleCommand, simpleCommands } from './shell.js';
import { kindOfStep } from './steps.js';
import { resolveTaskCall } from './task-calls.js';
import { indexOrEnd, joinWords, quote, type Word } from './words.js';
import { programIndex } from './wrappers.js';

const MAX_SCRIPTS = 2000;

/** Shell source in two forms: the one that runs, and the one that people read. */
interface Compiled {
  run: string;
  display: string;
}

/**
 * - `plain`: as written.
 * - `installing`: the same, and `npm install` and its like are run, which the others leave to the install step.
 * - `reporting`: each known test runner is made to write a report.
 * - `partial`: the same, for a tree that nobody wrote, where only the reports matter. Linters are left out, and
 *   neither a failing test, a coverage floor nor a type error ends the chain.
 */
export type Mode = 'plain' | 'installing' | 'reporting' | 'partial';

interface State {
  project: Project;
  mode: Mode;
  scripts: Script[];
  runners: RunnerUse[];
  opaque: boolean;
}

interface Place {
  dir: string | undefined;
  /** The package scripts that led here. */
  trail: readonly string[];
}

/**
 * Expands `command` with the project's package scripts, so that running it never reads a checkout's package.json.
 */
export async function compile(
  command: string | Call,
  project: Project,
  mode: Mode = 'plain',
  dir = '.',
): Promise<Program> {
  const state: State = { project, mode, scripts: [], runners: [], opaque: false };
  const call = typeof command === 'string' ? shellCall(command) : command;
  const { display } = await compileCall(call, { dir, trail: [] }, state);
  const { scripts, runners } = state;
  const pinned = project.packages.map((found) => [found.dir, Object.fromEntries(found.manifest.scripts)] as const);
  return {
    display,
    scripts,
    entry: scripts.length - 1,
    dir,
    runners,
    ...(state.opaque && { pinnedScripts: Object.fromEntries(pinned) }),
  };
}

/** Always adds a script, after the ones that it calls. */
async function compileCall(call: Call, place: Place, state: State): Promise<Compiled> {
  if (call.kind === 'script') return compileScript(call, place, state);
  const body = await (call.kind === 'group' ? compileGroup(call, place, state) : compileText(call.text, place, state));
  return {
    run: addScript({ text: body.run, shell: call.kind === 'shell' ? call.shell : 'sh' }, state),
    display: body.display,
  };
}

async function compileScript(call: ScriptCall, place: Place, state: State): Promise<Compiled> {
  const { owner, name, args } = call;
  const { scripts } = owner.manifest;
  const text = scripts.get(name);
  if (text === undefined) {
    const complaint = `echo ${quote(`Missing script: ${name}`)} >&2; exit 1`;
    return { run: addScript({ text: complaint, shell: 'sh' }, state), display: `npm run ${quote(name)}` };
  }
  if (call.hooks) {
    const steps = [`pre${name}`, name, `post${name}`].filter((step) => scripts.has(step));
    const calls = steps.map((step) => ({ ...call, name: step, args: step === name ? args : [], hooks: false }));
    return compileCall(group('series', calls), place, state);
  }
  const id = owner.dir === '.' ? name : `${name} (${owner.dir})`;
  const trail = [...place.trail, id];
  if (place.trail.includes(id)) {
    throw new ForgeError(
      `A package script calls itself: ${trail.join(' > ')}.`,
      'Break the loop, or set test.command.',
    );
  }
  const body = await compileText(`${text} ${joinWords(args)}`.trim(), { dir: owner.dir, trail }, state);
  const shell = state.project.npmrc.get('script-shell') ?? 'sh';
  const env = scriptEnvironment(owner, name, state.project);
  return {
    run: addScript({ text: body.run, shell, package: { dir: owner.dir, env } }, state),
    display: owner.dir === place.dir ? body.display : `(cd ${quote(owner.dir)} && ${body.display})`,
  };
}

function scriptEnvironment(owner: Package, name: string, project: Project): Record<string, string> {
  const config = Object.entries(owner.manifest.config).filter(([key]) => /^\w+$/.test(key));
  const nodeOptions = project.npmrc.get('node-options');
  return {
    npm_lifecycle_event: name,
    ...Object.fromEntries(config.map(([key, value]) => [`npm_package_config_${key}`, String(value)])),
    ...(nodeOptions && { NODE_OPTIONS: nodeOptions }),
  };
}

async function compileGroup({ mode, calls }: CallGroup, place: Place, state: State): Promise<Compiled> {
  const parts: Compiled[] = [];
  for (const call of calls) parts.push(await compileCall(call, place, state));
  if (parts.length === 0) return { run: 'true', display: 'true' };
  const display = parts
    .map((part) => enclose(part.display))
    .join({ series: ' && ', 'keep-going': '; ', parallel: ' & ' }[mode]);
  if (mode === 'series') return { run: parts.map((part) => part.run).join(' && '), display };
  const steps =
    mode === 'parallel'
      ? [...parts.map(({ run }, n) => `${run} & job${n}=$!`), ...parts.map((_, n) => `wait $job${n} || failed=$?`)]
      : parts.map(({ run }) => `${run} || failed=$?`);
  return { run: ['failed=0', ...steps, 'exit $failed'].join('\n'), display };
}

async function compileText(text: string, place: Place, state: State): Promise<Compiled> {
  const commands = simpleCommands(text, place.dir);
  const results: (Compiled | undefined)[] = [];
  for (const command of commands) {
    const alone = command.end - command.start === text.length;
    results.push(await compileCommand(command, alone, { ...place, dir: command.dir }, state));
  }
  return {
    run: rewriteScript(
      text,
      commands,
      results.map((result) => result?.run),
    ),
    display: rewriteScript(
      text,
      commands,
      results.map((result) => result?.display),
    ),
  };
}

/** `undefined` when the command runs as written. */
async function compileCommand(
  command: SimpleCommand,
  alone: boolean,
  place: Place,
  state: State,
): Promise<Compiled | undefined> {
  const index = programIndex(command.words);
  const wrappers = command.words.slice(0, index);
  const words = command.words.slice(index);
  const line = (middle: string, outer: readonly Word[] = wrappers): string =>
    [...command.assignments, ...outer.map((word) => word.text), middle, ...command.redirects].join(' ');

  const resolution: Resolution | undefined =
    resolveManagerCall(words, place.dir, state.project, state.mode === 'installing') ??
    resolveTaskCall(words, place.dir, state.project);
  if (resolution?.kind === 'opaque') {
    state.opaque = true;
    return undefined;
  }
  if (resolution?.kind === 'program') {
    const direct = line(joinWords(resolution.words));
    const inner = await compileCommand({ ...command, words: [...wrappers, ...resolution.words] }, alone, place, state);
    return inner ?? { run: direct, display: direct };
  }
  if (resolution !== undefined) {
    const { run, display } = await compileCall(resolution, place, state);
    const bare = line('') === '';
    const single = simpleCommands(display, undefined)[0]?.end === display.length;
    const shown = bare ? (alone ? display : enclose(display)) : single ? display : `sh -c ${quote(display)}`;
    // npx would look for a package called `sh`.
    const outer = wrappers.slice(0, indexOrEnd(wrappers, 'npx'));
    // A wrapper such as c8 may hold a coverage floor.
    const wrapped = state.mode === 'partial' && outer.length > 0 ? goOn(line(run, outer)) : line(run, outer);
    return { run: wrapped, display: line(shown, outer) };
  }

  if (state.mode === 'plain' || state.mode === 'installing') return undefined;
  const display = line(joinWords(words));
  const step = state.mode === 'partial' ? kindOfStep(words) : undefined;
  if (step !== undefined) return { run: step === 'check' ? 'true' : goOn(display), display };
  const dir = place.dir ?? '.';
  const number = state.runners.length;
  const found = await findRunner(words, { dir, number, files: state.project.files, surroundings: line('') });
  if (found === undefined) return undefined;
  state.runners.push({ runner: found.runner, command: display, dir, optional: found.optional ?? false });
  const run = withReportFolder(line(joinWords(found.words)), number, found.copyTo);
  return { run: state.mode === 'partial' ? goOn(run) : run, display };
}

function goOn(command: string): string {
  return `{ ${command} || true; }`;
}

/** Returns the command that runs it. */
function addScript(script: Script, state: State): string {
  if (state.scripts.length === MAX_SCRIPTS) {
    throw new ForgeError(`The command reaches more than ${MAX_SCRIPTS} scripts.`, 'Set test.command to a shorter one.');
  }
  state.scripts.push(script);
  return `${quote(script.shell)} "$${SCRATCH}/${scriptFile(state.scripts.length - 1)}"`;
}

/** Keeps a script's `cd`, `;` or `||` from reading as if it applied to its neighbours. */
function enclose(display: string): string {
  return /[;|\n]|(?<!&)&(?!&)|(^|&& )(cd|export) /.test(display) ? `(${display})` : display;
}
