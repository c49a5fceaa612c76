import { STOPS } from '../forge/model/roles.js';

/* Apart from the API's schemas, so that a browser needs no validator to know these. */

export const API = '/api/v1';

/** From the least to the most. */
export const ACCESS_ROLES = ['viewer', 'maintainer', 'admin'] as const;
export type AccessRole = (typeof ACCESS_ROLES)[number];

export function isAtLeast(role: AccessRole, least: AccessRole): boolean {
  return ACCESS_ROLES.indexOf(role) >= ACCESS_ROLES.indexOf(least);
}

export const RUN_STATES = ['running', 'waiting', 'interrupted', 'ready', ...STOPS] as const;
export type RunState = (typeof RUN_STATES)[number];

/** The endings after which nothing happens until a person acts. */
export const QUEUED_STATES = ['needs-input', 'blocked', 'over-budget', 'failed'] as const;

export const ACTIONS = ['approve', 'reject', 'retry', 'revise', 'cancel', 'dismiss'] as const;
export type Action = (typeof ACTIONS)[number];

export function needsReason(action: Action): boolean {
  return action === 'reject' || action === 'revise';
}

/** What can be done to a run as the journal knows it. The run's own ledger has the last word. */
export function actionsFor({ state, awaits }: { state: RunState; awaits?: string }, isDismissed: boolean): Action[] {
  if (state === 'running' || state === 'waiting') return ['cancel'];
  if (state === 'interrupted') return ['retry', 'cancel'];
  if (state === 'ready') return ['revise'];
  if (awaits === 'spec' || awaits === 'publish') return ['approve', 'revise', 'reject'];
  const isQueued = QUEUED_STATES.some((queued) => queued === state) && !isDismissed;
  return isQueued ? ['retry', 'revise', 'dismiss'] : ['retry', 'revise'];
}
