import * as z from 'zod';
import { APPROVALS, type Role, STAGES, type Stage, type StageResult } from '../model/roles.js';

const CHANGES = ['behaviour', 'refactor', 'docs'] as const;

/** The stages without which a kind of change would carry no proof, and those that it may add. */
const STAGES_OF: Record<(typeof CHANGES)[number], { needed: Stage[]; optional: Stage[] }> = {
  behaviour: { needed: ['spec', 'tests', 'implement', 'verify'], optional: ['design', 'review'] },
  refactor: { needed: ['spec', 'tests', 'implement', 'verify'], optional: ['design', 'review'] },
  docs: { needed: ['implement', 'verify'], optional: [] },
};

/** A pipeline as it is written in YAML, and as a run's first link records it. */
export const pipelineSchema = z
  .strictObject({
    change: z.enum(CHANGES).default('behaviour'),
    stages: z.array(z.enum(STAGES)),
    /** The most criteria that the spec may have. */
    criteria: z.number().int().min(1).optional(),
    heldOut: z.enum(['none', 'asked', 'required']).default('none'),
    approve: z.array(z.enum(APPROVALS)).default([]),
  })
  .superRefine(({ change, stages, heldOut, approve }, context) => {
    const refuse = (key: string, message: string): void => context.addIssue({ code: 'custom', path: [key], message });
    const { needed, optional } = STAGES_OF[change];
    const expected = STAGES.filter(
      (stage) => needed.includes(stage) || (optional.includes(stage) && stages.includes(stage)),
    );
    if (stages.join() !== expected.join()) {
      const more = optional.length > 0 ? `; ${optional.join(' and ')} are optional` : '';
      refuse('stages', `expected [${expected.join(', ')}] for \`change: ${change}\`${more}`);
    }
    if (heldOut !== 'none' && change !== 'behaviour') refuse('heldOut', 'needs `change: behaviour`');
    if (approve.includes('spec') && !stages.includes('spec')) refuse('approve', 'there is no spec stage to approve');
  });

export type Pipeline = z.infer<typeof pipelineSchema>;

/** What a ledger follows when its first link records no pipeline and names `full`. */
export const UNRECORDED_PIPELINE: Pipeline = { change: 'behaviour', stages: [...STAGES], heldOut: 'none', approve: [] };

export const ROLE_OF = {
  spec: 'spec',
  design: 'architect',
  tests: 'tester',
  implement: 'implementer',
  review: 'reviewer',
  verify: 'verifier',
} as const satisfies Record<Stage, Role>;

/** The stage that follows one that is sealed with `result`, or `undefined` when the pipeline allows no such result. */
export function stageAfter(pipeline: Pipeline, stage: Stage, result: StageResult): Stage | 'end' | undefined {
  if (stage === 'review' && result === 'red') return 'implement';
  if (stage === 'verify' && result === 'fail') return 'verify';
  const passing: Record<Stage, StageResult> = {
    spec: 'done',
    design: 'done',
    tests: pipeline.change === 'refactor' ? 'green' : 'red',
    implement: 'green',
    review: 'pass',
    verify: 'pass',
  };
  return result === passing[stage] ? (pipeline.stages[pipeline.stages.indexOf(stage) + 1] ?? 'end') : undefined;
}
