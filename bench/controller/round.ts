import assert from 'node:assert/strict';
import { subscribe } from 'node:diagnostics_channel';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Engine } from '../../forge/agents/engine.js';
import { scriptedEngine } from '../../forge/agents/scripted.js';
import { git, NO_USER_CONFIG } from '../../forge/git/exec.js';
import { LOCAL_REPOSITORY } from '../../forge/model/repository.js';
import { runPipeline } from '../../forge/pipeline/run.js';
import type { CommandRunner } from '../../forge/sandbox/runner.js';
import { KEYRING, SCRIPT, TASK } from './project.js';

export const SET_UP = 'set-up';
export const CLEAN_UP = 'clean-up';

/** Less than any real model takes over a stage. The controller cleans its folders during such waits. */
const MODEL_MS = 1000;

export interface Phase {
  name: string;
  /** Wall time outside the engine and the repository's commands. */
  ms: number;
  /** The processor time of Node itself in that time. */
  cpuMs: number;
  /** The processes that the controller started for itself. */
  processes: number;
}

/** Charges all time to the current phase, but for the time in which something is `excused`. */
class Stopwatch {
  readonly phases: Phase[] = [{ name: SET_UP, ms: 0, cpuMs: 0, processes: 0 }];
  #excuses = 0;
  #last = Stopwatch.#now();

  constructor() {
    subscribe('child_process', () => {
      if (this.#excuses === 0) this.#phase.processes += 1;
    });
  }

  static #now(): { ms: number; cpuMs: number } {
    const { user, system } = process.cpuUsage();
    return { ms: performance.now(), cpuMs: (user + system) / 1000 };
  }

  get #phase(): Phase {
    return this.phases.at(-1) as Phase;
  }

  charge(): void {
    const now = Stopwatch.#now();
    if (this.#excuses === 0) {
      this.#phase.ms += now.ms - this.#last.ms;
      this.#phase.cpuMs += now.cpuMs - this.#last.cpuMs;
    }
    this.#last = now;
  }

  begin(name: string): void {
    this.charge();
    this.phases.push({ name, ms: 0, cpuMs: 0, processes: 0 });
  }

  async excused<T>(work: () => Promise<T>): Promise<T> {
    this.charge();
    this.#excuses += 1;
    try {
      return await work();
    } finally {
      this.charge();
      this.#excuses -= 1;
    }
  }
}

/** One whole run on the repository at `dir`, which is left as it was found. */
export async function timeRun(dir: string, runner: CommandRunner): Promise<Phase[]> {
  const scripted = scriptedEngine(SCRIPT);
  const watch = new Stopwatch();
  const engine: Engine = {
    open(assignment) {
      const session = scripted.open(assignment);
      const work = session.work.bind(session);
      return Object.assign(session, {
        work: (feedback?: string) => watch.excused(() => sleep(MODEL_MS).then(() => work(feedback))),
      });
    },
  };
  const result = await runPipeline({
    task: TASK,
    remote: { url: dir },
    baseBranch: 'main',
    repository: LOCAL_REPOSITORY,
    keyring: KEYRING,
    engine,
    runner: { ...runner, run: (command) => watch.excused(() => runner.run(command)) },
    installedAt: dir,
    onEvent(event) {
      assert.notEqual(event.type, 'stage-rejected', JSON.stringify(event));
      if (event.type === 'stage-started' && event.stage !== 'baseline') watch.begin(event.stage);
      if (event.type === 'stage-sealed' && event.stage === 'verify') watch.begin('last check');
      if (event.type === 'run-ended') watch.begin(CLEAN_UP);
    },
  });
  watch.charge();
  const phases = structuredClone(watch.phases);
  assert.equal(result.outcome, 'ready', result.reason);
  await git(['branch', '--quiet', '-D', result.branch], { cwd: dir, env: NO_USER_CONFIG });
  return phases;
}
