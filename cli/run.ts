import { engineFromEnvironment } from '../forge/agents/models.js';
import { requireHead } from '../forge/git/base.js';
import { currentBranch, readSetting, resolveCommit } from '../forge/git/history.js';
import { pushToOrigin } from '../forge/git/remote.js';
import { Repository } from '../forge/git/repository.js';
import { snapshotWorkTree } from '../forge/git/snapshot.js';
import { readFiles, treeOf } from '../forge/git/trees.js';
import { ForgeError } from '../forge/model/errors.js';
import { LOCAL_REPOSITORY } from '../forge/model/repository.js';
import { LEDGER_FILE, parseRunFile } from '../forge/model/run-folder.js';
import { listSome } from '../forge/model/words.js';
import { runPipeline } from '../forge/pipeline/run.js';
import type { RunResult, Task } from '../forge/pipeline/types.js';
import { plainText } from '../forge/report/escape.js';
import { progressText } from '../forge/report/progress.js';
import { terminalLine, verdictText } from '../forge/report/terminal.js';
import { describeUsage } from '../forge/report/usage.js';
import { openSandbox } from '../forge/sandbox/bubblewrap.js';
import { hostRunner } from '../forge/sandbox/host.js';
import { secretValues } from '../forge/sandbox/secrets.js';
import { signingKeys } from './key-files.js';
import { printJson, type Terminal } from './terminal.js';

interface RunOptions {
  issue?: number;
  base?: string;
  resume?: string;
  model?: string[];
  maxSteps?: number;
  maxTokens?: number;
  sandbox: boolean;
  waive?: string[];
  push?: boolean;
  json?: boolean;
}

interface Checkout {
  dir: string;
  baseBranch: string;
  origin?: string;
  user: string;
  dirty: boolean;
}

export async function runCommand(text: string | undefined, options: RunOptions, terminal: Terminal): Promise<number> {
  if (Boolean(text?.trim()) === (options.issue !== undefined)) {
    throw new ForgeError(
      'A run takes either a task or --issue.',
      'Use `forgegate run "what to do"` or `forgegate run --issue 42`.',
    );
  }
  const { env, signal } = terminal;
  const checkout = await readCheckout(terminal.cwd, options.base);
  if (options.push && checkout.origin === undefined) {
    throw new ForgeError('--push needs a remote named origin, and there is none.', 'Add one, or leave out --push.');
  }
  const engine = await engineFromEnvironment(env, {
    models: options.model,
    steps: options.maxSteps,
    tokens: options.maxTokens,
  });
  const runner = options.sandbox ? await openSandbox(env) : hostRunner(env);
  const task =
    options.issue === undefined ? typedTask(text ?? '', checkout) : await issueTask(options.issue, checkout, env);
  if (checkout.dirty)
    terminal.err(`Your uncommitted changes are not part of the run: it starts from ${checkout.baseBranch}.\n`);

  const result = await runPipeline({
    task,
    remote: { url: checkout.dir },
    baseBranch: checkout.baseBranch,
    resume: options.resume,
    repository: LOCAL_REPOSITORY,
    keyring: await signingKeys(env),
    engine,
    runner,
    installedAt: checkout.dir,
    secrets: secretValues(env),
    waivers: async () => (options.waive ?? []).map((id) => ({ id, by: `${checkout.user} (--waive)` })),
    onEvent: (event) => terminal.err(progressText(event, terminal.paint)),
    signal,
  }).catch((error: unknown) => {
    if (signal.aborted)
      terminal.err('\nInterrupted. The same command resumes the run after its last finished stage.\n');
    throw error;
  });
  if (options.json) printJson(terminal, { version: 1, ...result });
  else terminal.out(resultText(result, terminal));
  if (options.push) {
    await pushToOrigin(checkout.dir, result.branch);
    terminal.err(`Pushed ${result.branch} to origin.\n`);
  }
  return result.outcome === 'ready' || result.outcome === 'no-change-needed' ? 0 : 1;
}

async function readCheckout(cwd: string, base: string | undefined): Promise<Checkout> {
  const repo = await Repository.open(cwd);
  try {
    const dir = repo.workTree as string;
    const head = await requireHead(repo);
    const current = await currentBranch(repo);
    // Git cannot add to a branch that is checked out, and taking it for the base would start a second run on top.
    const records = (await readFiles(repo, head)).paths.flatMap((path) => parseRunFile(path) ?? []);
    if (records.some(({ run, file }) => file === LEDGER_FILE && current?.endsWith(run))) {
      throw new ForgeError(
        `${current} is a run's own branch.`,
        'Switch to its base branch first, then give the same command.',
      );
    }
    const baseBranch = base ?? current;
    if (baseBranch === undefined)
      throw new ForgeError('HEAD is on no branch.', 'Name the branch to start from with --base.');
    if ((await resolveCommit(repo, `refs/heads/${baseBranch}`)) === undefined) {
      throw new ForgeError(
        `The base "${baseBranch}" is no local branch.`,
        'Check its spelling, or create it with `git branch`.',
      );
    }
    return {
      dir,
      baseBranch,
      origin: await readSetting(repo, 'remote.origin.url'),
      user: (await readSetting(repo, 'user.name')) ?? 'a local user',
      dirty: (await snapshotWorkTree(repo, dir)).tree !== (await treeOf(repo, head)),
    };
  } finally {
    await repo.close();
  }
}

function typedTask(text: string, { user }: Checkout): Task {
  const [title = '', ...rest] = text.trim().split('\n');
  return { title, body: rest.join('\n').trim(), requestedBy: user };
}

async function issueTask(number: number, { origin = '', user }: Checkout, env: NodeJS.ProcessEnv): Promise<Task> {
  const { fetchIssueTask, parseRemote } = await import('../github/issues.js');
  const remote = parseRemote(origin);
  if (remote === undefined) {
    throw new ForgeError(
      '--issue needs a remote named origin that is on GitHub.',
      'Add one, or give the task in words.',
    );
  }
  // The token goes only where the user has said: a clone's origin could be any host.
  const apiUrl = env.GITHUB_API_URL || (remote.host === 'github.com' ? 'https://api.github.com' : undefined);
  if (apiUrl === undefined) {
    throw new ForgeError(
      `origin is on ${remote.host}, and its API is not known.`,
      `Set GITHUB_API_URL, such as https://${remote.host}/api/v3.`,
    );
  }
  return fetchIssueTask({ ...remote, apiUrl, token: env.GITHUB_TOKEN || env.GH_TOKEN, number, requestedBy: user });
}

function resultText({ outcome, reason, branch, files, usage, verdict }: RunResult, { paint }: Terminal): string {
  const evidence = verdict === undefined ? '' : `${verdictText(verdict, paint)}\n`;
  const ending = paint('bold', paint(outcome === 'ready' ? 'green' : 'yellow', outcome));
  return `\n${evidence}${ending}: ${plainText(reason)}\nBranch: ${branch}\nChanges: ${terminalLine(listSome(files, 20)) || 'none'}\nCost: ${describeUsage(usage)}\n`;
}
