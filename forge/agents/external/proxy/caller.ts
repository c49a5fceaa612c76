import type { IncomingHttpHeaders, ServerResponse } from 'node:http';
import { APICallError } from 'ai';
import type { Player, Usage } from '../../../model/usage.js';
import type { Assignment } from '../../engine.js';
import { usageOf, worstCost } from '../../meter.js';
import type { Model } from '../../model.js';
import { patience } from '../../patience.js';
import { isUnbilled } from '../../unbilled.js';
import type { Api, Counts } from './apis.js';
import { Refusal, type Screened } from './screen.js';
import { type Endpoint, hideKey, passOn, send } from './upstream.js';

export type ServedModel = Model & { endpoint: Endpoint };

/** The model cannot be had, and no other request would change that. */
export class Unreachable extends Error {}

/** Claude Code asks for 128,000, and an answer that breaks off is charged all that it might have used. */
const MOST_OUTPUT_TOKENS = 32_000;
const LEAST_OUTPUT_TOKENS = 2048;
/** The request itself is at fault. A program can mend that, for one by shortening its conversation. */
const MENDABLE = [400, 413, 422];
/** All the providers answer with JSON that holds an `error` object. */
const PROVIDER_ERROR = /^\s*\{.*"error"\s*:\s*\{/s;

export interface Payer {
  model: ServedModel;
  player: Player;
  assignment: Pick<Assignment, 'allowance' | 'pause' | 'onEvent'>;
  onSpent(usage: Usage): void;
}

export interface Call extends Screened {
  api: Api;
  headers: IncomingHttpHeaders;
  /** Aborts when the program is no longer listening. */
  signal: AbortSignal;
}

interface Failure {
  error: unknown;
  status?: number;
  headers: Record<string, string>;
  text: string;
  mayBeBilled: boolean;
}

/** Makes one model call for a program: reserved before each attempt, and settled before the program's next. */
export async function callModel(payer: Payer, call: Call, to: ServerResponse): Promise<void> {
  const { model, player, assignment } = payer;
  const tryAgain = patience(model.retries, { pause: assignment.pause, signal: call.signal });
  const wanted = Math.min(call.outputTokens ?? model.maxOutputTokens ?? MOST_OUTPUT_TOKENS, MOST_OUTPUT_TOKENS);
  for (;;) {
    call.signal.throwIfAborted();
    const reservation = await assignment.allowance.reserve({
      player,
      inputTokens: call.inputTokens,
      outputTokens: wanted,
      leastOutputTokens: Math.min(wanted, LEAST_OUTPUT_TOKENS),
      worstCost: (input, output) => worstCost(model, input, output),
    });
    if (call.signal.aborted) return reservation.release();
    const began = Date.now();
    const settle = async (counts: Counts): Promise<void> => {
      const usage = usageOf(model, { ...counts, output: counts.output || reservation.outputTokens }, call.inputTokens);
      await reservation.settle(usage);
      payer.onSpent(usage);
      assignment.onEvent({ type: 'model-step', player, usage, ms: Date.now() - began });
    };

    const answer = await attempt(model.endpoint, call, reservation.outputTokens);
    if (answer instanceof Response) {
      const { counts, final, broken } = await passOn(call.api, model.endpoint, answer, to);
      await settle(final ? counts : { ...counts, output: undefined });
      if (broken && !final) throw new Refusal(502, `The answer of ${model.name} broke off.`);
      to.end();
      return;
    }
    await (answer.mayBeBilled ? settle({}) : reservation.release());
    call.signal.throwIfAborted();
    const { status, headers, text } = answer;
    const why = model.explain(answer.error);
    const isBroke = /insufficient_quota|credit balance/i.test(text);
    if (status !== undefined && MENDABLE.includes(status) && !isBroke) {
      to.writeHead(status, { 'content-type': 'application/json' }).end(text);
      throw new Refusal(status, why);
    }
    const mayPass = status === undefined || status >= 500 || [408, 409, 429].includes(status);
    if (isBroke || !mayPass || !(await tryAgain({ isRateLimit: status === 429, headers, why }))) {
      throw new Unreachable(why);
    }
  }
}

async function attempt(endpoint: Endpoint, call: Call, outputTokens: number): Promise<Response | Failure> {
  const { api, headers, signal } = call;
  const body = api.limit(call.body, outputTokens, endpoint.provider);
  let answer: Response;
  try {
    answer = await send(endpoint, { path: api.path, body, headers, signal });
  } catch (error) {
    const code = (error as { cause?: { code?: unknown } } | undefined)?.cause?.code;
    return { error, headers: {}, text: '', mayBeBilled: !isUnbilled({ networkCode: String(code) }) };
  }
  if (answer.ok) return answer;
  const { status } = answer;
  const text = hideKey(await answer.text().catch(() => ''), endpoint);
  return {
    error: new APICallError({
      message: text,
      url: '',
      requestBodyValues: undefined,
      statusCode: status,
      responseBody: text,
    }),
    status,
    headers: Object.fromEntries(answer.headers),
    text,
    mayBeBilled: !isUnbilled({ status, isFromProvider: PROVIDER_ERROR.test(text) }),
  };
}
