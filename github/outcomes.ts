import type { Outcome, Stop } from '../forge/model/roles.js';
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

const BEFORE_RETRY: Record<Stop, string> = {
  'no-change-needed': 'Close the issue if you agree. If not, say what is still wrong in its description',
  'needs-input': "Answer in the issue's description",
  blocked: 'Clear what blocks the run',
  'over-budget': "Raise the run's limits or narrow the issue",
  cancelled: 'Check that the work is still wanted',
  failed: 'Mend the cause',
};

export function nextStep(stop: Stop, label: string): string {
  const retry = `then take the ${markdownCode(label)} label off the issue and put it on again`;
  return `**Next:** ${BEFORE_RETRY[stop]}, ${retry}. Finished stages are kept.`;
}
