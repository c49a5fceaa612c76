import * as z from 'zod';
import { clip } from '../../../model/words.js';
import type { Api, Json } from './apis.js';

/** A request that is not passed on. The program is told why, and may try another. */
export class Refusal extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export interface Screened {
  body: Json;
  /** The fields that were left out. */
  dropped: string[];
  /** No fewer than the provider will count. */
  inputTokens: number;
  /** The output limit that the program asked for. */
  outputTokens: number | undefined;
}

const LIMIT_FIELDS = ['max_tokens', 'max_completion_tokens', 'max_output_tokens'];
const CONTENT_FIELDS = ['messages', 'system', 'input', 'instructions', 'tools', 'cache_control', 'context_management'];
/** Schemas and a tool call's arguments are the program's own data, in which `type` means nothing to the provider. */
const OPAQUE = ['input_schema', 'input_examples', 'parameters', 'output_schema', 'format', 'input', 'arguments'];
const OPAQUE_SETTINGS = ['action', 'operation', 'caller', 'trigger', 'keep', 'clear_at_least', 'output_config'];
const MOST_DEPTH = 32;
/** What a provider adds around a request, such as its own prompt for tools. */
const FRAMING_TOKENS = 2000;
/** A plain picture is small in bytes, and is counted by its area. */
const IMAGE_TOKENS = 6000;

const jsonObject = z.record(z.string(), z.unknown());
const outputLimit = z.int().positive().nullish();

/** Takes what a program sent, and gives what the provider may see: the operator's model, and no way out. */
export function screen(api: Api, text: string, modelId: string): Screened {
  const asked = jsonObject.safeParse(parseJson(text)).data;
  if (asked === undefined) throw new Refusal(400, 'The body is not a JSON object.');
  const refused = api.refusedFields.find((field) => Boolean(asked[field]));
  if (refused !== undefined) throw notAllowed(`The field ${refused}`);
  if ((asked.n ?? 1) !== 1) throw notAllowed('More than one choice');
  if (((asked.reasoning as Json | null)?.mode ?? 'standard') !== 'standard') throw notAllowed('That mode of reasoning');
  const limit = outputLimit.safeParse(LIMIT_FIELDS.map((field) => asked[field]).find((value) => value != null));
  if (!limit.success) throw new Refusal(400, 'The output limit is not a positive whole number.');
  // An item with an id alone stands for one that the provider has stored.
  if (Array.isArray(asked.input) && asked.input.some((item) => item?.type == null && item?.role == null)) {
    throw notAllowed('A reference to a stored item');
  }
  // Only Anthropic's API lets the program's own tools go without a type.
  if (api.name !== 'messages' && Array.isArray(asked.tools) && asked.tools.some((tool) => tool?.type == null)) {
    throw notAllowed('A tool without a type');
  }

  const images = CONTENT_FIELDS.reduce((sum, field) => sum + inspect(api, asked[field], 0), 0);
  const kept = Object.entries(asked).filter(([field]) => api.fields.includes(field));
  const body = { ...Object.fromEntries(kept), model: modelId };
  return {
    body,
    dropped: Object.keys(asked).filter((field) => !['model', 'n', ...LIMIT_FIELDS, ...api.fields].includes(field)),
    // No tokenizer makes more than one token of a byte.
    inputTokens: Buffer.byteLength(JSON.stringify(body)) + FRAMING_TOKENS + images * IMAGE_TOKENS,
    outputTokens: limit.data ?? undefined,
  };
}

/** `undefined` for all but an object's text. Most lines of output are not JSON, and an exception is slow. */
export function parseJson(text: string): unknown {
  if (!text.trimStart().startsWith('{')) return undefined;
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Counts the images. It goes through everything, since tools can also be declared in the middle of a conversation. */
function inspect(api: Api, value: unknown, depth: number): number {
  if (typeof value !== 'object' || value === null) return 0;
  if (depth > MOST_DEPTH) throw new Refusal(400, 'The body is nested too deeply.');
  const node = value as Json;
  const { type } = node;
  if (type != null && !(typeof type === 'string' && api.types.test(type))) {
    throw notAllowed(`The type ${clip(JSON.stringify(type), 80)}`);
  }
  if (node.file_id != null || node.audio != null) throw notAllowed('A stored file');
  if (type === 'tool_search' && node.execution !== 'client') throw notAllowed("The provider's own tool search");
  if (type === 'base64' && !String(node.media_type).startsWith('image/')) throw notAllowed('A binary document');
  const addresses = Object.entries(node).flatMap(([key, text]) =>
    /ur[li]$/i.test(key) && typeof text === 'string' ? [text] : [],
  );
  if (addresses.some((address) => !address.startsWith('data:image/'))) throw notAllowed('An address to fetch');
  // A cache that lasts an hour costs more than the price that we meter.
  if (type === 'ephemeral') node.ttl = undefined;
  return Object.entries(node)
    .filter(([key]) => !OPAQUE.includes(key) && !OPAQUE_SETTINGS.includes(key))
    .reduce((sum, [, child]) => sum + inspect(api, child, depth + 1), type === 'base64' ? 1 : addresses.length);
}

function notAllowed(what: string): Refusal {
  return new Refusal(400, `${what} is not allowed: it would reach beyond the model, or could not be metered.`);
}
