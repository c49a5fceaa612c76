import type { IncomingMessage } from 'node:http';
import { RateLimiterMemory, RateLimiterRes } from 'rate-limiter-flexible';
import { Refusal } from './refusal.js';

const TRIES_PER_MINUTE = 20;

export type SignInLimit = (request: IncomingMessage) => Promise<void>;

/** Counts one try by the request's sender, and rejects when that is one too many. */
export function signInLimit(proxies: number): SignInLimit {
  const limiter = new RateLimiterMemory({ points: TRIES_PER_MINUTE, duration: 60 });
  return async (request) => {
    await limiter.consume(senderOf(request, proxies)).catch((refused: unknown) => {
      if (!(refused instanceof RateLimiterRes)) throw refused;
      const seconds = Math.max(Math.ceil(refused.msBeforeNext / 1000), 1);
      throw new Refusal(429, 'There have been too many tries to sign in.', `Wait ${seconds} seconds.`, seconds);
    });
  };
}

/** A sender can put anything at the start of the header. Only what our own proxies have appended counts. */
function senderOf({ headers, socket }: IncomingMessage, proxies: number): string {
  const forwarded =
    proxies > 0
      ? String(headers['x-forwarded-for'] ?? '')
          .split(',')
          .at(-proxies)
          ?.trim()
      : undefined;
  return forwarded || (socket.remoteAddress ?? '');
}
