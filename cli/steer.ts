import { isDetachedAt, stepOff, stepOn, stepOnFrom } from '../forge/git/hand-work.js';
import { listChanges, resolveCommit } from '../forge/git/history.js';
import { Repository } from '../forge/git/repository.js';
import { snapshotWorkTree } from '../forge/git/snapshot.js';
import { readBlob, SUBMODULE_MODE } from '../forge/git/trees.js';
import { ForgeError } from '../forge/model/errors.js';
import type { RunEvent } from '../forge/model/events.js';
import { listSome } from '../forge/model/words.js';
import { approveRun, cancelRun, rebaseRun, retryRun, reviseRun } from '../forge/pipeline/decisions.js';
import { continueRun } from '../forge/pipeline/run.js';
import type { HandIn } from '../forge/pipeline/types.js';
import { terminalLine } from '../forge/report/terminal.js';
import { type Checkout, findLocalRun, type LocalRun, readCheckout, requireLocalBranch } from './checkout.js';
import { type RunFlags, recallFlags } from './run-flags.js';
import { homeOf, meansOf, type RunOptions } from './run-means.js';
import { push, reportRun } from './run-result.js';
import { printJson, type Terminal } from './terminal.js';

const DECIDE = { approve: approveRun, cancel: cancelRun, rebase: rebaseRun, retry: retryRun, revise: reviseRun };

interface ContinueOptions extends RunOptions {
  status: HandIn['status'];
  message?: string;
  brief?: boolean;
}

interface Steering {
  repo: Repository;
  checkout: Checkout;
  run: LocalRun;
  flags: RunFlags & { base: string; sandbox: boolean };
}

export function decideCommand(
  decision: keyof typeof DECIDE,
  { run: asked, words = '' }: { run: string; words?: string },
  options: RunOptions & { continue?: boolean },
  terminal: Terminal,
): Promise<number> {
  return steering(asked, options, terminal, async (found) => {
    const { checkout, flags } = found;
    // A checkout that is beside the branch may be another command's, which is at work just now.
    const run = { ...found.run, isHere: checkout.current === found.run.branch };
    const steered = { ...found, run };
    const means = options.continue ? await meansOf(checkout, flags, terminal) : undefined;
    const home = means ?? (await homeOf(checkout, flags, terminal));
    const decide = (): ReturnType<typeof approveRun> =>
      DECIDE[decision]({ ...home, branch: run.branch, by: checkout.user, reason: words });
    const decided = await offTheBranch(steered, decide);
    const what = [decided.decision, decided.about].filter(Boolean).join(' ');
    terminal.err(`Recorded on ${run.branch}: ${what}, by ${terminalLine(decided.by)}.\n`);
    if (means !== undefined) {
      const running = offTheBranch(steered, () =>
        continueRun({ ...means, branch: run.branch }).finally(means.stopProgress),
      );
      return reportRun(running, { ...options, dir: checkout.dir }, terminal);
    }
    if (options.json) printJson(terminal, { version: 1, ...decided });
    if (options.push) await push(checkout.dir, decided, terminal);
    return 0;
  });
}

export function continueCommand(
  asked: string | undefined,
  options: ContinueOptions,
  terminal: Terminal,
): Promise<number> {
  if (options.status !== 'done' && !options.message?.trim())
    throw new ForgeError(`--status ${options.status} needs a reason.`, 'Give it with -m.');
  return steering(asked, options, terminal, async (steered) => {
    const { checkout, run, flags } = steered;
    const means = await meansOf(checkout, flags, terminal);
    const isByHand = run.isHere && !options.brief && (means.engine.manual?.length ?? 0) > 0;
    const work = isByHand ? await readWork(steered, options) : undefined;
    if (work !== undefined)
      terminal.err(
        `Handing in: ${
          terminalLine(
            listSome(
              work.handIn.files.map(({ path }) => path),
              20,
            ),
          ) || 'no change'
        }\n`,
      );
    // Work that is handed in is always the first thing to be sealed.
    let isSealed: boolean | undefined;
    const sealed: string[] = [];
    const onEvent = (event: RunEvent): void => {
      if (event.type === 'stage-sealed') isSealed ??= means.engine.manual?.some((role) => role === event.role);
      if (event.type === 'stage-sealed') sealed.push(event.subject);
      if (event.type === 'decided') isSealed ??= false;
      means.onEvent(event);
    };
    const running = offTheBranch(
      steered,
      () => continueRun({ ...means, onEvent, branch: run.branch, handIn: work?.handIn }).finally(means.stopProgress),
      () => (isSealed ? work?.tree : undefined),
    ).then((result) => {
      if (result.handover === undefined || run.isHere || options.brief || isSealed !== undefined) return result;
      throw new ForgeError(
        `Nothing was handed in, since ${run.branch} is not checked out.`,
        `Give \`git switch ${run.branch}\`, which takes your edits along, and then \`forgegate continue\`.`,
      );
    });
    return reportRun(running, { ...options, dir: checkout.dir, sealed }, terminal);
  });
}

async function steering(
  asked: string | undefined,
  options: RunOptions,
  { cwd, env }: Terminal,
  work: (steered: Steering) => Promise<number>,
): Promise<number> {
  const repo = await Repository.open(cwd);
  try {
    const checkout = await readCheckout(repo, options);
    const run = await findLocalRun(repo, checkout, asked);
    const flags = recallFlags({ env, dir: checkout.dir, branch: run.branch }, options);
    const base = await requireLocalBranch(repo, flags.base === undefined ? ['main', 'master'] : [flags.base]);
    return await work({ repo, checkout, run, flags: { ...flags, base, sandbox: options.sandbox } });
  } finally {
    await repo.close();
  }
}

/** The working tree's edits. After a command that was cut off they may be on an older commit, and are then not taken. */
async function readWork(
  { repo, checkout, flags }: Steering,
  options: ContinueOptions,
): Promise<{ tree: string; handIn: HandIn }> {
  const { tree } = await snapshotWorkTree(repo, checkout.dir, { filters: true });
  const files = (await listChanges(repo, checkout.head, tree)).map(async ({ path, mode, status, objectId }) => {
    if (mode === SUBMODULE_MODE)
      throw new ForgeError(`${path} is a submodule, which no role may change.`, 'Undo that change.');
    return { path, mode, content: status === 'deleted' ? undefined : await readBlob(repo, objectId) };
  });
  const handIn = {
    on: checkout.head,
    status: options.status,
    summary: options.message?.trim() || 'Done by hand',
    playedBy: flags.playedBy ?? checkout.user,
    files: await Promise.all(files),
  };
  return { tree, handIn };
}

/** `sealedTree` gives the working tree's snapshot, if its edits became a stage. Any other edits stay in place. */
async function offTheBranch<T>(
  { repo, run }: Steering,
  work: () => Promise<T>,
  sealedTree?: () => string | undefined,
): Promise<T> {
  if (!run.isHere) return work();
  const head = (await resolveCommit(repo, 'HEAD')) as string;
  await stepOff(repo, head);
  try {
    return await work();
  } finally {
    // Whoever has switched to something else meanwhile stays there.
    if (await isDetachedAt(repo, head)) {
      const sealed = sealedTree?.();
      await (sealed === undefined ? stepOn(repo, run.branch) : stepOnFrom(repo, run.branch, sealed));
    }
  }
}
