import { APICallError, RetryError } from 'ai';
import * as z from 'zod';
import { describeError } from '../model/errors.js';
import { redact } from '../sandbox/secrets.js';

const MAX_QUOTED = 300;
const MAX_CAUSES = 5;

interface Endpoint {
  model: string;
  keyVariable: string;
  urlVariable: string;
  secrets: readonly string[];
}

/** The cause of a failed model call, and its fix. The text ends up in commits and comments. */
export function explainFailure(failure: unknown, endpoint: Endpoint): string {
  const error = RetryError.isInstance(failure) ? failure.lastError : failure;
  const attempts = RetryError.isInstance(failure) ? ` after ${failure.errors.length} attempts` : '';
  const status = APICallError.isInstance(error) ? error.statusCode : undefined;
  // Providers echo keys. Redact first, since half a key would no longer be recognised.
  const said = redact(describeError(error), endpoint.secrets).replace(/\s+/g, ' ').slice(0, MAX_QUOTED);
  const code = status === undefined ? networkCode(error) : undefined;
  const [cause, fix] = code === undefined ? diagnose(status, said, endpoint) : unreachable(code, endpoint);
  return `${endpoint.model} ${cause}${attempts} (${code ?? (status === undefined ? said : `HTTP ${status}: ${said}`)}). ${fix}`;
}

function diagnose(status: number | undefined, said: string, { keyVariable, urlVariable }: Endpoint): [string, string] {
  // Google answers a bad key with 400.
  if (status === 401 || status === 403 || (status === 400 && /api key/i.test(said))) {
    return ['refused the key', `Set ${keyVariable} to a valid key that may use this model.`];
  }
  if (status === 404) return ['was not found', `Check the model's name, and ${urlVariable} if you set it.`];
  if (status === 402 || /credit balance|billing/i.test(said)) {
    return ['is out of credit or quota', "Check the account's billing, then run again."];
  }
  if (status === 429) return ['was rate-limited', "Run again later, or raise the account's rate limit."];
  if (status !== undefined && status >= 500)
    return ['failed on its server', 'Run again later, or choose another model.'];
  if (status === 413 || /context (length|window)|too long|too many tokens/i.test(said)) {
    return ['cannot hold the conversation', 'Choose a model with a larger context window, or split the task.'];
  }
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
