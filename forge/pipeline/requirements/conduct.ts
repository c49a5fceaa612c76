import type { Change } from '../../facts/change.js';
import { readConduct } from '../../facts/conduct/read.js';
import { grade } from '../../gates/grade.js';
import type { Finding } from '../../model/verdict.js';
import type { StageContext } from '../context.js';
import type { Draft } from '../desk.js';
import { findSnooping } from '../held-out/snooping.js';
import { describeProblem } from './ruling.js';

/** What is held against the role's own files, said while it can still mend them. */
export async function objectionsToConduct(
  { policy, request, branch }: StageContext,
  change: Change,
  draft: Draft,
): Promise<string[]> {
  const own = new Set(draft.writes.map(({ path }) => path));
  const snooping = branch.pipeline.heldOut === 'none' ? [] : await findSnooping(change);
  const found = [...(await readConduct(change)), ...snooping];
  const problems = found.filter(({ path = '' }) => own.has(path));
  const waivers = (problems.length > 0 && (await request.waivers?.(branch.name))) || [];
  const { findings } = grade('integrity', { summary: '', problems }, { policy, strict: true, waivers });
  return describeWaivable(findings);
}

export function describeWaivable(findings: readonly Finding[]): string[] {
  return findings
    .filter(({ severity }) => severity === 'error')
    .map(
      (finding) => `${describeProblem(finding)} If it must stay, submit \`blocked\`: a person can waive ${finding.id}.`,
    );
}
