import Bottleneck from 'bottleneck';
import type { Logger } from 'pino';
import { ProbotOctokit } from 'probot';

const REQUEST_TIMEOUT_MS = 30_000;
const RATE_LIMIT_RETRIES = 2;

/**
 * Probot's Octokit, with three changes. A request that hangs is given up. A rate limit is waited out, but not for
 * ever. And writes are not spaced seconds apart, which would only delay a run's ending: the status comment already
 * gathers its edits.
 */
export function createOctokitClass(apiUrl: string, log: Logger): typeof ProbotOctokit {
  const unspaced = new Bottleneck.Group({ maxConcurrent: 1 });
  const onLimit = (seconds: number, _request: unknown, _octokit: unknown, retries: number): boolean => {
    log.warn({ seconds }, "Hit GitHub's rate limit");
    return retries < RATE_LIMIT_RETRIES;
  };
  const fetchWithTimeout: typeof fetch = (url, init) =>
    fetch(url, { ...init, signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS) });

  return ProbotOctokit.defaults((options: object) => ({
    ...options,
    baseUrl: apiUrl,
    log,
    request: { fetch: fetchWithTimeout },
    throttle: { write: unspaced, notifications: unspaced, onRateLimit: onLimit, onSecondaryRateLimit: onLimit },
  }));
}
