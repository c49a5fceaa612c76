// Runs the evaluation with a script that copies each task's own answers. It tests the harness, and shows whether the
// pipeline lets a right answer through. It says nothing of any model.
import { generateKeyPairSync } from 'node:crypto';
import { join, resolve } from 'node:path';
import { Command } from 'commander';
import { chooseTasks } from '../cli/eval/choose.js';
import { evalProgress } from '../cli/eval/progress.js';
import { resultsText, writeReports } from '../cli/eval/report.js';
import { listOf } from '../cli/option-parsers.js';
import { evaluate } from '../forge/eval/evaluate.js';
import { Labs } from '../forge/eval/lab.js';
import { pipelineArm } from '../forge/eval/pipeline-arm.js';
import { singleAgentArm } from '../forge/eval/single-agent.js';
import { personalKeyring } from '../forge/ledger/keys.js';
import { makeScratchFolder } from '../forge/model/scratch.js';
import { noPaint } from '../forge/report/paint.js';
import { memoryBookkeeper } from '../forge/runs/bookkeeper.js';
import { openSandbox } from '../forge/sandbox/bubblewrap.js';
import { positive } from './arguments.js';
import { type Crib, copyingEngine, cribFor } from './eval/player.js';

const options = new Command()
  .option('--tasks <folder>', 'as for eval', listOf(String))
  .option('--only <glob>', 'as for eval', listOf(String))
  .option('--jobs <number>', 'as for eval', positive, 1)
  .option('--out <folder>', 'keep the results here')
  .parse(process.argv.slice(3), { from: 'user' })
  .opts();

const tasks = chooseTasks({ ...options, sandbox: true }, process.cwd());
const out = options.out === undefined ? join(makeScratchFolder(), 'results') : resolve(options.out);
const runner = await openSandbox();
const labs = new Labs({ runner, onEvent: () => undefined });
const cribs: Crib[] = [];
for (const task of tasks) cribs.push(await cribFor(await labs.stage(task)));
await labs.close();

const keyring = personalKeyring(generateKeyPairSync('ed25519').privateKey);
const means = { keyring, budgets: {}, bookkeeperWith: memoryBookkeeper };
const results = await evaluate({
  ...{ tasks, runner, out, jobs: options.jobs, repeats: 1, retryFailed: false, secrets: [] },
  arms: [pipelineArm('full', means), singleAgentArm(means)],
  engine: copyingEngine(cribs),
  setup: { engine: 'scripted' },
  signal: new AbortController().signal,
  onEvent: evalProgress({ err: (text) => process.stderr.write(text), paint: noPaint }).onEvent,
  onResults: (soFar) => writeReports(out, soFar),
});
console.log(resultsText(out, results));
