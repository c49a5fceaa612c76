import type { StageStep } from '../../ledger/statement.js';
import type { Problem } from '../../model/problem.js';
import { clip } from '../../model/words.js';

/** With no objection, the stage is sealed with what was `seen`. */
export interface Ruling {
  objections: string[];
  seen: Pick<StageStep, 'result' | 'tests' | 'findings'>;
}

export const NO_TESTS = { red: [], green: [] };

export function describeProblem({ message, fix, detail, path }: Problem): string {
  return `${path === undefined ? '' : `${path}: `}${message} ${fix}${detail ? `\n${clip(detail, 2000)}` : ''}`;
}
