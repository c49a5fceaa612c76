import { resolve } from 'node:path';
import { chooseEngine } from '../../forge/agents/choose.js';
import type { ArmMeans } from '../../forge/eval/arm.js';
import { evaluate } from '../../forge/eval/evaluate.js';
import { pipelineArm } from '../../forge/eval/pipeline-arm.js';
import { singleAgentArm } from '../../forge/eval/single-agent.js';
import { ForgeError } from '../../forge/model/errors.js';
import { EXIT_CODES } from '../../forge/model/verdict.js';
import { fileBookkeeper } from '../../forge/runs/bookkeeper.js';
import { operatorBudgets } from '../../forge/runs/budgets.js';
import { personalKeys, secretsOf } from '../key-files.js';
import { printJson, type Terminal } from '../terminal.js';
import { chooseRunner, chooseTasks, type TaskOptions } from './choose.js';
import { evalProgress } from './progress.js';
import { resultsText, writeReports } from './report.js';
import { describeSetup } from './setup.js';

interface EvalOptions extends TaskOptions {
  pipeline?: string[];
  baseline: boolean;
  engine?: string[];
  model?: string[];
  budget?: string[];
  repeats: number;
  jobs: number;
  out?: string;
  retryFailed?: boolean;
}

export async function evalCommand(options: EvalOptions, terminal: Terminal): Promise<number> {
  const { env, cwd, signal } = terminal;
  const tasks = chooseTasks(options, cwd);
  const out = resolve(cwd, options.out ?? 'forgegate-eval');
  const { budgets, hasTokenCap } = operatorBudgets(env, { budget: options.budget });
  const engine = await chooseEngine(env, { engines: options.engine ?? [], models: options.model ?? [], hasTokenCap });
  if (engine.manual?.length) {
    throw new ForgeError(
      'An evaluation runs unattended, so no role can be played by hand.',
      'Choose builtin, claude-code, codex or command with --engine.',
    );
  }
  const means: ArmMeans = {
    // An operator's keys would vouch for these runs, and a project's policy need not list them.
    keyring: await personalKeys(env),
    budgets,
    bookkeeperWith: (caps) => fileBookkeeper(env, caps),
  };
  const pipelines = [...new Set(options.pipeline ?? ['full'])].map((name) => pipelineArm(name, means));
  const runner = await chooseRunner(options, terminal, [out, ...tasks.flatMap(({ dir, project }) => [dir, project])]);

  const progress = evalProgress(terminal);
  const results = await evaluate({
    ...{ tasks, engine, runner, out, signal, repeats: options.repeats, jobs: options.jobs },
    arms: [...pipelines, ...(options.baseline ? [singleAgentArm(means)] : [])],
    retryFailed: options.retryFailed === true,
    setup: describeSetup(env, options, budgets),
    secrets: await secretsOf(env),
    onEvent: progress.onEvent,
    onResults: (soFar) => writeReports(out, soFar),
  }).finally(() => {
    progress.stop();
    if (signal.aborted) terminal.err('\nInterrupted. The same command resumes the evaluation.\n');
  });
  if (options.json) printJson(terminal, results);
  else terminal.out(resultsText(out, results));
  return results.trials.length === results.planned ? EXIT_CODES.pass : EXIT_CODES.error;
}
