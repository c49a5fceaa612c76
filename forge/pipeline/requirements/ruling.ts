import type { StageStep } from '../../ledger/statement.js';
import type { Problem } from '../../model/problem.js';
import { clip } from '../../model/words.js';
import type { StageContext } from '../context.js';
import type { Draft } from '../desk.js';

/** With no objection, the stage is sealed with what was `seen`. */
export interface Ruling {
  objections: string[];
  seen: Pick<StageStep, 'result' | 'tests' | 'findings' | 'heldOut'>;
  /** What to seal, when that is not the draft as the role wrote it. */
  sealed?: Draft;
}

export type Requirement = (context: StageContext, draft: Draft) => Promise<Ruling>;

const MOST_OBJECTIONS = 12;

export const NO_TESTS = { red: [], green: [] };

export function describeProblem({ message, fix, detail, path }: Problem): string {
  return `${path === undefined ? '' : `${path}: `}${message} ${fix}${detail ? `\n${clip(detail, 2000)}` : ''}`;
}

export function listObjections(objections: readonly string[]): string {
  const more = objections.length > MOST_OBJECTIONS ? [`And ${objections.length - MOST_OBJECTIONS} more.`] : [];
  return [...objections.slice(0, MOST_OBJECTIONS), ...more].map((objection) => `- ${objection}`).join('\n');
}
