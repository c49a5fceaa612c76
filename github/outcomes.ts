import type { Outcome, Wait } from '../forge/model/roles.js';
import { markdownCode } from '../forge/report/escape.js';

const HEADLINES: Record<Outcome, string> = {
  ready: 'ready for review',
  'no-change-needed': 'no change is needed',
  'needs-input': 'stopped with a question',
  blocked: 'blocked',
  'over-budget': 'stopped at its budget',
  cancelled: 'cancelled',
  failed: 'failed',
};

export function headlineOf({ outcome, awaits }: { outcome: Outcome; awaits?: Wait }): string {
  return awaits === undefined ? HEADLINES[outcome] : 'waiting for approval';
}

/** A stop's reason says what to mend. This adds how a run is started again on GitHub. */
export function nextStep(label: string, awaits?: Wait): string {
  const relabel = `take the ${markdownCode(label)} label off the issue and put it back`;
  if (awaits === undefined) return `**Next:** To start the run again, ${relabel}. Finished stages are kept.`;
  return `**Next:** Give that command with \`--no-continue --push\`, in a clone that has the branch and the operator's \`FORGEGATE_SECRET\`. Then ${relabel}.`;
}
