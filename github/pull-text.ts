import { clip } from '../forge/model/words.js';
import { redactDeep } from '../forge/pipeline/redact-deep.js';
import type { RunResult } from '../forge/pipeline/types.js';
import { verdictMarkdown } from '../forge/report/markdown.js';
import { headlineOf, nextStep } from './outcomes.js';
import { inertTitle, quote } from './text.js';

const BODY_LIMIT = 65_536;
/** GitHub allows 256 characters; the rest is room for a prefix. */
const TITLE_LIMIT = 240;

export interface Proposal {
  issue: number;
  /** The issue's title. */
  title: string;
  label: string;
  result: RunResult;
}

export function pullText(proposal: Proposal, secrets: readonly string[]): { title: string; body: string } {
  const { issue, title, label, result } = redactDeep(proposal, secrets);
  const { outcome, reason, verdict } = result;
  const opening = [`Closes #${issue}`];
  if (outcome !== 'ready') {
    opening.push(`### Not ready to merge: ${headlineOf(result)}`, quote(reason), nextStep(label, result.awaits));
  }
  const evidence =
    verdict === undefined
      ? 'The run stopped before verify, so no gate has judged this change.'
      : verdictMarkdown(verdict);
  const whole = [...opening, evidence].join('\n\n');
  const short = [...opening, "The evidence does not fit here. It is in the run's `verify.md`."].join('\n\n');
  return {
    title: clip(inertTitle(title), TITLE_LIMIT) || `Resolve issue ${issue}`,
    body: whole.length <= BODY_LIMIT ? whole : short,
  };
}
