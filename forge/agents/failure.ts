import { APICallError } from 'ai';
import * as z from 'zod';
import { describeError } from '../model/errors.js';
import { redact } from '../sandbox/secrets.js';
import type { Setback } from './patience.js';
import { isUnbilled } from './unbilled.js';

const MAX_QUOTED = 300;
const MAX_CAUSES = 5;
const TOO_LONG =
  /context[ _](length|window|size|limit)|(prompt|input) is too long|too many tokens|token count.*exceeds|maximum (prompt|model) length/i;
const CONNECTION_LOST = /^(ECONNRESET|EPIPE|ETIMEDOUT|UND_ERR_SOCKET)$/;

interface Endpoint {
  model: string;
  keyVariable: string;
  urlVariable: string;
  secrets: readonly string[];
}

interface Failure extends Omit<Setback, 'why'> {
  /** Whether the same request may succeed later. */
  isPassing: boolean;
  isTooLong: boolean;
  isUnbilled: boolean;
}

export function classifyFailure(error: unknown): Failure {
  const call = APICallError.isInstance(error) ? error : undefined;
  const { statusCode: status = 0, responseBody: body = '', responseHeaders } = call ?? {};
  const isOutOfCredit = body.includes('insufficient_quota');
  const isTooLong = status === 413 || (status >= 400 && status !== 429 && TOO_LONG.test(`${call?.message} ${body}`));
  // Google gives its advice in the body.
  const retryDelay = /"retryDelay":\s*"([\d.]+)s"/.exec(body)?.[1];
  const code = networkCode(error) ?? '';
  const isGarbled = status === 200;
  return {
    isPassing: (call?.isRetryable === true || isGarbled || CONNECTION_LOST.test(code)) && !isOutOfCredit && !isTooLong,
    isRateLimit: status === 429 && !isOutOfCredit,
    isTooLong,
    isUnbilled: isUnbilled({ status: call?.statusCode, isFromProvider: call?.data !== undefined, networkCode: code }),
    headers: { 'retry-after': retryDelay, ...responseHeaders },
  };
}

/** The cause of a failed model call, and its fix. The text ends up in commits and comments. */
export function explainFailure(error: unknown, tries: number, endpoint: Endpoint): string {
  const attempts = tries > 1 ? ` after ${tries} attempts` : '';
  const status = APICallError.isInstance(error) ? error.statusCode : undefined;
  // Providers echo keys. Redact first, since half a key would no longer be recognised.
  const said = redact(describeError(error), endpoint.secrets).replace(/\s+/g, ' ').slice(0, MAX_QUOTED);
  const code = status === undefined ? networkCode(error) : undefined;
  const [cause, fix] =
    code === undefined ? diagnose(classifyFailure(error), status, said, endpoint) : unreachable(code, endpoint);
  return `${endpoint.model} ${cause}${attempts} (${code ?? (status === undefined ? said : `HTTP ${status}: ${said}`)}). ${fix}`;
}

function diagnose(
  { isRateLimit, isTooLong }: Failure,
  status: number | undefined,
  said: string,
  { keyVariable, urlVariable }: Endpoint,
): [string, string] {
  // Google answers a bad key with 400.
  if (status === 401 || status === 403 || (status === 400 && /api key/i.test(said))) {
    return ['refused the key', `Set ${keyVariable} to a valid key that may use this model.`];
  }
  if (status === 404) return ['was not found', `Check the model's name, and ${urlVariable} if you set it.`];
  if (isRateLimit) return ['was rate-limited', "Wait, or raise the account's rate limit."];
  if (status === 402 || status === 429 || /credit balance|billing/i.test(said)) {
    return ['is out of credit or quota', "Check the account's billing, then run again."];
  }
  if (isTooLong) {
    return ['cannot hold the conversation', 'Choose a model with a larger context window, or shorten the task.'];
  }
  if (status !== undefined && status >= 500)
    return ['failed on its server', 'Run again later, or choose another model.'];
  return ['gave no usable answer', `Check that the model supports tool calls, and ${urlVariable} if you set it.`];
}

function unreachable(code: string, { urlVariable }: Endpoint): [string, string] {
  return code.includes('TIMEOUT')
    ? ['did not answer in time', `Check the network and ${urlVariable}, or choose a faster model.`]
    : ['could not be reached', `Check the network, that the server is running, and ${urlVariable}.`];
}

const systemError = z.object({ code: z.string().optional().catch(undefined), cause: z.unknown().optional() });

/** `fetch` buries ECONNREFUSED and its like in a chain of causes. */
function networkCode(error: unknown, depth = 0): string | undefined {
  const parsed = systemError.safeParse(error);
  if (!parsed.success || depth > MAX_CAUSES) return undefined;
  return parsed.data.code ?? networkCode(parsed.data.cause, depth + 1);
}
