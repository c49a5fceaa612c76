import type { Octokit } from '@octokit/core';
import { describeError, ForgeError } from '../forge/model/errors.js';

/** One repository, and an Octokit that may act on it. */
export interface RepositoryClient {
  octokit: Octokit;
  owner: string;
  repo: string;
}

/** For requests that create something. A 5xx can follow a write that succeeded, so a blind retry would duplicate it. */
export const NO_RETRY = { request: { retries: 0 } } as const;

/** The HTTP status behind an Octokit error, or behind an error that it caused. Octokit calls no answer a 500. */
export function statusOf(error: unknown): number | undefined {
  if (typeof error !== 'object' || error === null) return undefined;
  if ('status' in error && typeof error.status === 'number') return error.status;
  return 'cause' in error ? statusOf(error.cause) : undefined;
}

export function isRateLimit(error: unknown): boolean {
  return statusOf(error) === 429 || (statusOf(error) === 403 && /rate limit/i.test(describeError(error)));
}

/** Whether the same request could succeed later, with nothing changed. */
export function isTransient(error: unknown): boolean {
  return (statusOf(error) ?? 0) >= 500 || isRateLimit(error);
}

/** `action` completes "Could not ...", and `permission` is the one that it takes. */
export function explainFailure(error: unknown, action: string, permission: string): ForgeError {
  const fix = isTransient(error)
    ? 'GitHub may be busy or down, so try again later.'
    : statusOf(error) === 422
      ? 'Mend what GitHub objects to.'
      : `Check that Forgegate has the permission "${permission}" on this repository.`;
  return new ForgeError(`Could not ${action} (${describeError(error)}).`, fix, { cause: error });
}
