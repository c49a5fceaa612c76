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
  if (reply === undefined || input === 0) return { usage: usageOf(model, { output }, reserved.input), isAssumed: true };
  const { inputTokenDetails, raw } = reply.usage;
  const written =
    inputTokenDetails.cacheWriteTokens || rawUsage.safeParse(raw).data?.prompt_tokens_details.cache_write_tokens;
  const counts = { input, cacheRead: count(inputTokenDetails.cacheReadTokens), cacheWrite: count(written), output };
  return { usage: usageOf(model, counts, reserved.input), isAssumed: !hasOutput };
}

/** Prices a call's tokens. Input that was not reported counts as all that was reserved, at the highest price. */
export function usageOf(
  model: Model,
  counts: { input?: number; cacheRead?: number; cacheWrite?: number; output: number },
  reservedInput: number,
): Usage {
  const { input, output } = counts;
  if (!input) {
    const cost = worstCost(model, reservedInput, output);
    return { inputTokens: reservedInput, cachedTokens: 0, outputTokens: output, cost };
  }
  const cacheRead = Math.min(counts.cacheRead ?? 0, input);
  const cacheWrite = Math.min(counts.cacheWrite ?? 0, input - cacheRead);
  const cost = model.price({ input, cacheRead, cacheWrite, output });
  return { inputTokens: input, cachedTokens: cacheRead, outputTokens: output, cost };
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
