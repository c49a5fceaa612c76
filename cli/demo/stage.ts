import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Host, Place } from '../../app/control/host.js';
import type { Engine } from '../../forge/agents/engine.js';
import { type Script, scriptedEngine } from '../../forge/agents/scripted.js';
import { readRunDossier } from '../../forge/dossier/read.js';
import { findBase } from '../../forge/git/base.js';
import { listCommits } from '../../forge/git/history.js';
import { pushBranch } from '../../forge/git/remote.js';
import { Repository } from '../../forge/git/repository.js';
import type { Keyring } from '../../forge/ledger/keys.js';
import { readMemory } from '../../forge/memory/overview.js';
import { ForgeError } from '../../forge/model/errors.js';
import { LOCAL_REPOSITORY } from '../../forge/model/repository.js';
import type { AgentRole } from '../../forge/model/roles.js';
import { approveRun, cancelRun, retryRun, reviseRun } from '../../forge/pipeline/decisions.js';
import { continueRun, runPipeline } from '../../forge/pipeline/run.js';
import type { RunMeans, RunResult } from '../../forge/pipeline/types.js';
import type { Bookkeeper } from '../../forge/runs/books.js';
import { repositoryKey } from '../../forge/runs/journal.js';
import type { CommandRunner } from '../../forge/sandbox/runner.js';
import type { Story } from './story.js';
import { tamperedCopy } from './tamper.js';

const DECIDE = { approve: approveRun, cancel: cancelRun, retry: retryRun, revise: reviseRun };
/** A script would be over before anyone had seen it work. */
const PAUSE_MS = 250;

interface Options {
  story: Story;
  /** Holds a repository of the story's project under each of the `names`. */
  dir: string;
  names: readonly string[];
  keyring: Keyring;
  bookkeeper: Bookkeeper;
  runner: CommandRunner;
  signal: AbortSignal;
  onError(error: unknown): void;
}

/** Stands in for GitHub and the App's workers: the repositories are folders, and their runs happen in this process. */
export class DemoStage implements Host<string> {
  readonly notice: string;
  readonly #options: Options;
  readonly #means = new Map<string, RunMeans>();
  readonly #working = new Set<Promise<unknown>>();

  constructor(options: Options) {
    this.#options = options;
    const { number } = options.story.issue;
    this.notice = `A demo: the model's replies are scripted, and all else is real. Each repository has one issue, #${number}.`;
  }

  async places(): Promise<Place<string>[]> {
    return this.#options.names.map((name) => {
      const target = join(this.#options.dir, name);
      return { key: repositoryKey(LOCAL_REPOSITORY, target), name, target };
    });
  }

  async pullOf(): Promise<undefined> {
    return undefined;
  }

  issue: Host<string>['issue'] = async (_place, number) => {
    const { issue } = this.#options.story;
    if (number === issue.number) return issue;
    throw new ForgeError(`The demo has no issue ${number}.`, `Choose ${issue.number}.`);
  };

  start: Host<string>['start'] = async ({ target }, _number, by, { pipeline }) => {
    if (this.#means.has(target)) throw new ForgeError('This issue has a run already.', 'Choose another repository.');
    if (pipeline !== undefined && pipeline !== 'full')
      throw new ForgeError("The demo's script is for the pipeline full.", 'Leave the pipeline empty.');
    this.#inBackground(this.#run(target, by));
  };

  decide: Host<string>['decide'] = async ({ target }, { branch }, by, decision) => {
    const means = this.#means.get(target) as RunMeans;
    await DECIDE[decision.do]({ ...means, branch, by, reason: decision.text });
    if (decision.do !== 'cancel') this.#inBackground(continueRun({ ...means, branch }));
  };

  dossier: Host<string>['dossier'] = async ({ target }, run) => {
    const repo = await Repository.open(target);
    try {
      const [base, head] = [await findBase(repo, 'main'), await findBase(repo, run.branch)];
      return await readRunDossier(repo, { ...run, base: base.commit, head: head.commit }, { secrets: [] });
    } finally {
      await repo.close();
    }
  };

  memory: Host<string>['memory'] = async ({ target }, named) => {
    const repo = await Repository.open(target);
    try {
      return await readMemory(repo, (await findBase(repo, 'main')).commit, named);
    } finally {
      await repo.close();
    }
  };

  /** Takes the issue to `ready`, and then edits a sealed commit on the run's branch, as a forced push would. */
  async runAndTamper({ target }: Place<string>, by: string): Promise<void> {
    const { branch, head } = await this.#run(target, by);
    const repo = await Repository.open(target);
    try {
      const commits = await listCommits(repo, (await findBase(repo, 'main')).commit, head);
      const copy = await tamperedCopy(repo, commits, this.#options.story.tamper);
      await pushBranch(repo, { url: target }, { branch, commit: copy.head, expected: head });
    } finally {
      await repo.close();
    }
  }

  async settle(): Promise<void> {
    await Promise.all(this.#working);
  }

  #inBackground(work: Promise<unknown>): void {
    const ended = work.catch(this.#options.onError).finally(() => this.#working.delete(ended));
    this.#working.add(ended);
  }

  #run(url: string, by: string): Promise<RunResult> {
    const { story, keyring, bookkeeper, runner, signal } = this.#options;
    const { engine, onEvent } = troupe(story.script);
    const means = {
      remote: { url },
      baseBranch: 'main',
      repository: LOCAL_REPOSITORY,
      keyring,
      bookkeeper,
      runner,
      signal,
      engine,
      onEvent,
    };
    this.#means.set(url, means);
    const { number, title, body } = story.issue;
    return runPipeline({ ...means, task: { issue: number, title, body, requestedBy: by } });
  }
}

/** Plays each role's next session. A session counts once it is sealed, so a cancelled one is played again. */
function troupe({ sessions }: Script): Pick<RunMeans, 'engine' | 'onEvent'> {
  const sealed: string[] = [];
  let isOffScript = false;
  const apology = (role: AgentRole): Script['sessions'][number] => {
    const input = {
      status: 'needs-input',
      summary: "The demo's script covers only the issue as it was. A real model would take this up.",
    };
    return { role, replies: [{ calls: [{ tool: 'submit', input }] }] };
  };
  const engine: Engine = {
    open({ role, tools, ...assignment }) {
      const next = sessions.filter((each) => each.role === role)[sealed.filter((each) => each === role).length];
      const paced = tools.map((tool) => ({
        ...tool,
        run: (input: unknown) => sleep(PAUSE_MS).then(() => tool.run(input)),
      }));
      const script = { version: 1 as const, sessions: [(!isOffScript && next) || apology(role)] };
      return scriptedEngine(script).open({ ...assignment, role, tools: paced });
    },
  };
  return {
    engine,
    onEvent(event) {
      if (event.type === 'stage-sealed') sealed.push(event.role);
      isOffScript ||= event.type === 'stage-started' && event.role === 'spec' && sealed.includes('spec');
    },
  };
}
