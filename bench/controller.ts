import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { Command, Option } from 'commander';
import { git, NO_USER_CONFIG } from '../forge/git/exec.js';
import { makeScratchFolder, removeScratchFolder } from '../forge/model/scratch.js';
import { openSandbox } from '../forge/sandbox/bubblewrap.js';
import { hostRunner } from '../forge/sandbox/host.js';
import { positive } from './arguments.js';
import { buildProject } from './controller/project.js';
import { CLEAN_UP, type Phase, SET_UP, timeRun } from './controller/round.js';
import { median } from './measure.js';

const GOAL_MS = 300;

const options = new Command('npm run bench -- controller')
  .option('--files <N>', 'how many files the repository has', positive, 5000)
  .option('--test-files <N>', 'how many of them are tests, with five cases each', positive, 100)
  .option('--rounds <N>', 'how many runs are timed', positive, 5)
  .option('--no-sandbox', "run the repository's commands without the sandbox")
  .addOption(new Option('--once <dir>', 'time one run in this process').hideHelp())
  .parse(process.argv.slice(3), { from: 'user' })
  .opts<{ files: number; testFiles: number; rounds: number; sandbox: boolean; once?: string }>();

async function timeCheckout(dir: string): Promise<number> {
  const clone = makeScratchFolder();
  const inClone = { cwd: clone, env: NO_USER_CONFIG };
  await git(['clone', '--quiet', '--no-checkout', dir, clone], inClone);
  const start = performance.now();
  await git(['checkout', '--quiet', 'main'], inClone);
  const ms = performance.now() - start;
  await removeScratchFolder(clone);
  return ms;
}

/** In a new process, so that no round gains from code that an earlier one loaded or compiled. */
function timeRound(dir: string): Phase[] {
  const args = [fileURLToPath(import.meta.url), ...process.argv.slice(2), '--once', dir];
  return JSON.parse(execFileSync(process.execPath, args, { encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] }));
}

function printTable(rounds: readonly Phase[][], checkoutMs: number): void {
  const rows = (rounds[0] as Phase[]).map(({ name }, index) => {
    const all = (figure: Exclude<keyof Phase, 'name'>): number[] =>
      rounds.map((round) => Math.round((round[index] as Phase)[figure]));
    const ms = median(all('ms'));
    const once = name === SET_UP || name === CLEAN_UP;
    const cells = [
      once ? `${name}, once a run` : name,
      `${ms} ms`,
      `${Math.max(...all('ms'))} ms`,
      (ms / checkoutMs).toFixed(2),
      `${median(all('cpuMs'))} ms`,
      median(all('processes')),
      once ? '' : ms < GOAL_MS ? 'met' : 'missed',
    ];
    return `| ${cells.join(' | ')} |`;
  });
  console.log(`| Stage | Overhead | Slowest | Checkouts | Node's CPU | Processes | Under ${GOAL_MS} ms |`);
  console.log(['| --- | --- | --- | --- | --- | --- | --- |', ...rows].join('\n'));
  console.log(
    `\nMedians of ${rounds.length} runs on ${options.files} files, ${options.sandbox ? 'in' : 'without'} the sandbox. ` +
      `A plain \`git checkout\` took ${Math.round(checkoutMs)} ms.`,
  );
}

if (options.once === undefined) {
  const dir = makeScratchFolder();
  await buildProject(dir, options.files, options.testFiles);
  const [rounds, checkouts]: [Phase[][], number[]] = [[], []];
  while (rounds.length < options.rounds) {
    checkouts.push(await timeCheckout(dir));
    rounds.push(timeRound(dir));
  }
  printTable(rounds, median(checkouts));
} else {
  console.log(JSON.stringify(await timeRun(options.once, options.sandbox ? await openSandbox() : hostRunner())));
}
