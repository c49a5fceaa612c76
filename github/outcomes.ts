import type { Outcome } from '../forge/model/roles.js';
import { markdownCode } from '../forge/report/escape.js';

export const HEADLINES: Record<Outcome, string> = {
  ready: 'ready for review',
  'no-change-needed': 'no change is needed',
  'needs-input': 'stopped with a question',
  blocked: 'blocked',
  'over-budget': 'stopped at its budget',
  cancelled: 'cancelled',
  failed: 'failed',
};

/** A stop's reason says what to mend. This adds how a run is started again on GitHub. */
export function nextStep(label: string): string {
  return `**Next:** To start the run again, take the ${markdownCode(label)} label off the issue and put it back. Finished stages are kept.`;
}
