import type { Stage } from '../../model/roles.js';
import { requireDesign, requireSpec } from './documents.js';
import { requireGreen } from './green.js';
import { requireRedTests } from './red-tests.js';
import { requireProvenFindings } from './review.js';
import type { Requirement } from './ruling.js';

export type AgentStage = Exclude<Stage, 'verify'>;

/** What the controller requires of each stage. None of it rests on what the role says that it did. */
export const REQUIREMENTS: Record<AgentStage, Requirement> = {
  spec: requireSpec,
  design: requireDesign,
  tests: requireRedTests,
  implement: requireGreen,
  review: requireProvenFindings,
};
