import { describeError, ForgeError } from '../forge/model/errors.js';
import { cancelRun, NotNow } from '../forge/pipeline/decisions.js';
import { findRun } from '../forge/pipeline/locate.js';
import type { RunHome } from '../forge/pipeline/types.js';
import { redact } from '../forge/sandbox/secrets.js';
import { type Display, openStatus, withBranchRules } from './host.js';
import type { Cancellation } from './orders.js';
import { reply } from './replies.js';
import { quote } from './text.js';
import { withdrawEvidence } from './unready.js';

/** What the host knows of work on the issue that it has told to stop. */
export interface Stopped {
  queued: number;
  /** Whoever has begun will show the ending. */
  begun: number;
}

/**
 * Seals a cancel on the issue's run, which shuts out whoever works on it, on any machine. False when there was nothing
 * to cancel. Safe to call again.
 */
export async function cancelIssue(
  host: Display & { home: RunHome },
  cancellation: Cancellation,
  { queued, begun }: Stopped = { queued: 0, begun: 0 },
): Promise<boolean> {
  const { issue, label, source, by, reason } = cancellation;
  const { secrets = [] } = host.home;
  const hadWork = queued + begun > 0;
  if (!hadWork && !cancellation.mayHaveRun) return false;
  const answer = async (text: string): Promise<void> => {
    if (source !== undefined) await reply(host, source, text).catch(host.onCommentError);
  };

  let isSealed = false;
  try {
    isSealed = await sealCancel(withBranchRules(host, host.home), cancellation);
  } catch (error) {
    if (!(error instanceof ForgeError)) throw error;
    if (!hadWork) {
      if (source === undefined) throw error;
      await answer(`Nothing was cancelled.\n\n${quote(redact(describeError(error), secrets))}`);
      return false;
    }
  }
  if (!isSealed && !hadWork) {
    await answer('There is nothing to cancel: no run of this issue is under way.');
    return false;
  }
  if (begun === 0) {
    const ending = { outcome: 'cancelled', reason: `Cancelled by ${by}.\n${reason}` } as const;
    const pull = await withdrawEvidence(host, host.home, { issue, label, ...ending });
    await (await openStatus(host, cancellation, secrets)).show({ type: 'ended', ...ending, pull });
  }
  return true;
}

/** A run that has stopped or finished is left as it is: its own ending says more. */
export async function sealCancel(
  home: RunHome,
  { issue, by, reason, source }: Pick<Cancellation, 'issue' | 'by' | 'reason' | 'source'>,
): Promise<boolean> {
  const run = await findRun(home, issue);
  if (run === undefined || run.next.do === 'finish') return false;
  if (run.next.do === 'start') {
    if (run.next.stopped !== 'cancelled') return false;
    // Whoever sealed it may have died before it told the journal, or a worker that opened the run just then undid that.
    await home.bookkeeper?.note?.(run.id, { type: 'run-ended', outcome: 'cancelled', reason: run.reason });
    return source !== undefined;
  }
  const requestId = source && `${source.kind}:${source.id}`;
  try {
    return !(await cancelRun({ ...home, branch: run.branch, by, reason, requestId })).isRepeat;
  } catch (error) {
    if (error instanceof NotNow) return false;
    throw error;
  }
}
