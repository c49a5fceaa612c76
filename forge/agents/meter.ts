import type { LanguageModelUsage } from 'ai';
import * as z from 'zod';
import { NO_USAGE, type Usage } from '../model/usage.js';
import type { Model } from './model.js';

/** OpenRouter reports this, and the client for compatible servers does not pass it on. */
const rawUsage = z.object({ prompt_tokens_details: z.object({ cache_write_tokens: z.number() }) });

/**
 * What one model call used. Whatever the endpoint leaves out, or gives as zero, is assumed to be all that was
 * reserved, so that every cap still holds. So is a call that got no reply and may have been billed.
 */
export function meterStep(
  model: Model,
  reply: { usage: LanguageModelUsage; content: readonly unknown[] } | undefined,
  reserved: { input: number; output: number },
): { usage: Usage; isAssumed: boolean } {
  if (model.scripted) return { usage: NO_USAGE, isAssumed: false };
  const input = count(reply?.usage.inputTokens);
  const reportedOutput = count(reply?.usage.outputTokens);
  const hasOutput = reportedOutput > 0 || (input > 0 && reply?.content.length === 0);
  const output = hasOutput ? reportedOutput : reserved.output;
  if (reply === undefined || input === 0) {
    const cost = worstCost(model, reserved.input, output);
    return { usage: { inputTokens: reserved.input, cachedTokens: 0, outputTokens: output, cost }, isAssumed: true };
  }
  const { inputTokenDetails, raw } = reply.usage;
  const written =
    inputTokenDetails.cacheWriteTokens || rawUsage.safeParse(raw).data?.prompt_tokens_details.cache_write_tokens;
  const cacheRead = Math.min(count(inputTokenDetails.cacheReadTokens), input);
  const cacheWrite = Math.min(count(written), input - cacheRead);
  const cost = model.price({ input, cacheRead, cacheWrite, output });
  return { usage: { inputTokens: input, cachedTokens: cacheRead, outputTokens: output, cost }, isAssumed: !hasOutput };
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
