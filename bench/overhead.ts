import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Command, Option } from 'commander';
import { git, NO_USER_CONFIG } from '../forge/git/exec.js';
import { packageFile } from '../forge/model/assets.js';
import { GATE_NAMES } from '../forge/model/rules.js';
import { makeScratchFolder } from '../forge/model/scratch.js';
import type { Verdict } from '../forge/model/verdict.js';
import { cleanEnvironment } from '../forge/sandbox/environment.js';
import { quote } from '../forge/testrun/scripts/words.js';
import { positive } from './arguments.js';
import { median } from './measure.js';
import { type Files, type Load, SUITES } from './overhead/suites.js';

const FILES = 20;
const INPUTS = [1, 2, 3, 4, 5];
/** The module that both pull requests change. */
const CHANGED = 7;

const options = new Command('npm run bench -- overhead')
  .addOption(new Option('--stack <name>', 'the test runner').choices(Object.keys(SUITES)).default('node'))
  .addOption(new Option('--load <kind>', 'how the tests spend their time').choices(['cpu', 'wait']).default('cpu'))
  .option('--seconds <N>', 'the least that the plain command takes', positive, 10)
  .option('--rounds <N>', 'how often each command is timed', positive, 5)
  .parse(process.argv.slice(3), { from: 'user' })
  .opts<{ stack: keyof typeof SUITES; load: Load['kind']; seconds: number; rounds: number }>();
const suite = SUITES[options.stack];
const dir = makeScratchFolder();

function write(files: Files): void {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), text);
  }
}

function inRepository(...args: string[]): Promise<string> {
  const identity = ['-c', 'user.name=Bench', '-c', 'user.email=bench@example.invalid'];
  return git([...identity, ...args], { cwd: dir, env: NO_USER_CONFIG });
}

async function commit(message: string): Promise<void> {
  await inRepository('add', '--all');
  await inRepository('commit', '--quiet', '--message', message);
}

function timed(command: string): { seconds: number; stdout: string; stderr: string } {
  const start = performance.now();
  const env = cleanEnvironment(process.env);
  const { status, stdout, stderr } = spawnSync(command, { cwd: dir, env, shell: true, encoding: 'utf8' });
  assert.equal(status, 0, `${command}\n${stdout}\n${stderr}`);
  return { seconds: (performance.now() - start) / 1000, stdout, stderr };
}

function timeCheck(tests: number): number {
  const gates = GATE_NAMES.filter((gate) => gate !== 'mutation').flatMap((gate) => ['--gate', gate]);
  const words = [process.execPath, packageFile('dist/cli.js'), 'check', '--base', 'main', '--strict', '--json'];
  const { seconds, stdout, stderr } = timed([...words, ...gates].map(quote).join(' '));
  const done = (JSON.parse(stdout) as Verdict).gates.find(({ gate }) => gate === 'done');
  assert.equal(done?.summary, `${tests} passed`);
  assert.doesNotMatch(stderr, /\$ (pip|npm) (install|ci)/, 'An install is no part of what is measured.');
  return seconds;
}

/** Raises the load until the plain command is long enough on this machine, with a margin for its noise. */
function calibrate(): Load {
  const load = { kind: options.load, amount: options.load === 'cpu' ? 2000 : 2 };
  write(suite.shared(load));
  // The first run also fills the compiler's cache.
  timed(suite.command);
  for (;;) {
    const { seconds } = timed(suite.command);
    if (seconds >= options.seconds * 1.05) return load;
    load.amount = Math.ceil(load.amount * Math.max(1.2, (options.seconds * 1.1) / seconds));
    write(suite.shared(load));
  }
}

await inRepository('init', '--quiet', '--initial-branch=main');
for (let n = 2; n < 2 + FILES; n += 1) {
  // The changed module is wrong for every input past those that its tests try.
  write({ ...suite.module(n, n === CHANGED ? `x % 8 * ${n}` : `x * ${n}`), ...suite.tests(n, INPUTS) });
}
const load = calibrate();
await commit('Generate the suite');
const total = FILES * INPUTS.length;
const each = load.kind === 'cpu' ? `${load.amount} rounds of SHA-256` : `a wait of ${load.amount} ms`;
console.log(`\`${suite.command}\`: ${total} tests in ${FILES} files, each with ${each}. Medians of ${options.rounds}.`);

const pullRequests = [
  { name: 'source only', goal: 1.2, tests: total, files: suite.module(CHANGED, `${CHANGED} * (x % 8)`) },
  {
    name: 'a test file and its fix',
    goal: 1.5,
    tests: total + 1,
    files: { ...suite.module(CHANGED, `x * ${CHANGED}`), ...suite.tests(CHANGED, [...INPUTS, 9]) },
  },
];
for (const { name, goal, tests, files } of pullRequests) {
  await inRepository('switch', '--quiet', '--force-create', 'work', 'main');
  write(files);
  await commit(name);
  // They take turns, so that a busy moment of the machine falls on both alike.
  const rounds = Array.from({ length: options.rounds }, () => ({
    plain: timed(suite.command).seconds,
    check: timeCheck(tests),
  }));
  const [plain, check] = [median(rounds.map((round) => round.plain)), median(rounds.map((round) => round.check))];
  const ratio = `${(check / plain).toFixed(2)} times (goal ${goal})`;
  console.log(`${name.padEnd(24)} plain ${plain.toFixed(1)} s, check ${check.toFixed(1)} s: ${ratio}`);
}
