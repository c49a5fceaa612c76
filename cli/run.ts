import { Repository } from '../forge/git/repository.js';
import { snapshotWorkTree } from '../forge/git/snapshot.js';
import { treeOf } from '../forge/git/trees.js';
import { ForgeError } from '../forge/model/errors.js';
import { runPipeline } from '../forge/pipeline/run.js';
import type { Task } from '../forge/pipeline/types.js';
import { type Checkout, listLocalRuns, readCheckout, requireLocalBranch } from './checkout.js';
import { meansOf, type RunOptions } from './run-means.js';
import { reportRun } from './run-result.js';
import type { Terminal } from './terminal.js';

interface StartOptions extends RunOptions {
  issue?: number;
  pipeline?: string;
  resume?: string;
}

export async function runCommand(text: string | undefined, options: StartOptions, terminal: Terminal): Promise<number> {
  const { issue, pipeline, resume } = options;
  if (Boolean(text?.trim()) === (issue !== undefined)) {
    throw new ForgeError(
      'A run takes either a task or --issue.',
      'Use `forgegate run "what to do"` or `forgegate run --issue 42`.',
    );
  }
  const { checkout, base, isDirty } = await readStart(terminal.cwd, options);
  const means = await meansOf(checkout, { ...options, base }, terminal);
  const task = issue === undefined ? typedTask(text ?? '', checkout) : await issueTask(issue, checkout, terminal.env);
  if (isDirty) terminal.err(`Your uncommitted changes are not part of the run: it starts from ${base}.\n`);
  return reportRun(
    runPipeline({ ...means, task, pipeline, resume }).finally(means.stopProgress),
    { ...options, dir: checkout.dir },
    terminal,
  );
}

async function readStart(
  cwd: string,
  options: StartOptions,
): Promise<{ checkout: Checkout; base: string; isDirty: boolean }> {
  const repo = await Repository.open(cwd);
  try {
    const checkout = await readCheckout(repo, options);
    const { dir, head, current } = checkout;
    // Git cannot add to a branch that is checked out, and taking it for the base would start a second run on top.
    if ((await listLocalRuns(repo, checkout)).some(({ branch }) => branch === current)) {
      throw new ForgeError(
        `${current} is a run's own branch.`,
        'Switch to its base branch first, or give `forgegate continue` to go on with this run.',
      );
    }
    const base = options.base ?? current;
    if (base === undefined) throw new ForgeError('HEAD is on no branch.', 'Name the branch to start from with --base.');
    return {
      checkout,
      base: await requireLocalBranch(repo, [base]),
      isDirty: (await snapshotWorkTree(repo, dir)).tree !== (await treeOf(repo, head)),
    };
  } finally {
    await repo.close();
  }
}

function typedTask(text: string, { user }: Checkout): Task {
  const [title = '', ...rest] = text.trim().split('\n');
  return { title, body: rest.join('\n').trim(), requestedBy: user };
}

async function issueTask(number: number, { origin, user }: Checkout, env: NodeJS.ProcessEnv): Promise<Task> {
  const { fetchIssueTask, originAddress } = await import('../github/issues.js');
  const address = originAddress(origin, env, { flag: '--issue', otherwise: 'give the task in words' });
  return fetchIssueTask({ ...address, number, requestedBy: user });
}
