import type { LanguageModelUsage } from 'ai';
import { NO_USAGE, type Usage } from '../model/usage.js';
import type { Model } from './model.js';

/** Code takes three to four characters a token. The low end errs towards stopping early. */
const CHARACTERS_PER_TOKEN = 3;

/**
 * What one model call used. A count that the endpoint leaves out, or gives as zero, is estimated from the text, so
 * that the token cap still holds. The cost of such a step is unknown.
 */
export function meterStep(model: Model, reported: LanguageModelUsage, sent: unknown, received: unknown): Usage {
  if (model.scripted) return NO_USAGE;
  const input = count(reported.inputTokens);
  const output = count(reported.outputTokens);
  const cacheRead = Math.min(count(reported.inputTokenDetails.cacheReadTokens), input);
  const cacheWrite = Math.min(count(reported.inputTokenDetails.cacheWriteTokens), input - cacheRead);
  return {
    inputTokens: input || estimate(sent),
    cachedTokens: cacheRead,
    outputTokens: output || estimate(received),
    cost: input > 0 && output > 0 ? model.price({ input, cacheRead, cacheWrite, output }) : null,
  };
}

/** The highest price of so many tokens. Some providers charge more for a token that they write to the cache. */
export function worstCost(model: Model, input: number, output: number): number | null {
  const [plain = null, cached = null] = [0, input].map((cacheWrite) =>
    model.price({ input, cacheRead: 0, cacheWrite, output }),
  );
  return plain === null || cached === null ? null : Math.max(plain, cached);
}

function count(reported: number | undefined): number {
  return reported !== undefined && Number.isFinite(reported) && reported > 0 ? Math.ceil(reported) : 0;
}

function estimate(content: unknown): number {
  return Math.ceil(JSON.stringify(content).length / CHARACTERS_PER_TOKEN);
}
