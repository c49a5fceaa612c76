/** The roles that a model plays. */
export const AGENT_ROLES = ['spec', 'architect', 'tester', 'implementer', 'reviewer'] as const;
export type AgentRole = (typeof AGENT_ROLES)[number];

/** Everyone who signs links. The verifier and the controller are code, not models. */
export const ROLES = [...AGENT_ROLES, 'verifier', 'controller'] as const;
export type Role = (typeof ROLES)[number];

export const STAGES = ['spec', 'design', 'tests', 'implement', 'review', 'verify'] as const;
export type Stage = (typeof STAGES)[number];

/** What the controller saw at the end of a stage. A review is `red` when a test proves one of its findings. */
export const STAGE_RESULTS = ['done', 'red', 'green', 'pass', 'fail'] as const;
export type StageResult = (typeof STAGE_RESULTS)[number];

/** The ways a run can end short of `ready`. */
export const STOPS = ['no-change-needed', 'needs-input', 'blocked', 'over-budget', 'cancelled', 'failed'] as const;
export type Stop = (typeof STOPS)[number];
export type Outcome = 'ready' | Stop;

export interface Identity {
  name: string;
  email: string;
}
