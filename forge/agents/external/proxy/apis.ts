import * as z from 'zod';

export type Json = Record<string, unknown>;
export type ApiName = 'messages' | 'responses' | 'chat';

/** What a provider says that a call used. `input` holds the cached tokens too. */
export interface Counts {
  input?: number;
  cacheRead?: number;
  cacheWrite?: number;
  output?: number;
}

/** One wire format: what may be sent in it, and how its answers are metered. */
export interface Api {
  name: ApiName;
  /** Below the base URL. */
  path: string;
  /** The fields that are passed on. Others may change the price, as `service_tier` does, and are left out. */
  fields: readonly string[];
  /** The fields that reach beyond the model, or bring in text that we cannot count. */
  refusedFields: readonly string[];
  /** Every `type` that a tool or a piece of content may have. The provider runs and fetches none of these. */
  types: RegExp;
  /** Sets the output limit, and whatever else metering needs. */
  limit(body: Json, outputTokens: number, provider: string): Json;
  /** Takes a whole answer or one event of a stream. Counts are `final` once no more tokens can follow. */
  count(event: unknown, isStream: boolean): (Counts & { final: boolean }) | undefined;
}

const tokens = z.int().nonnegative().optional().catch(undefined);
const cacheDetails = z.object({ cached_tokens: tokens, cache_write_tokens: tokens }).optional().catch(undefined);

function oneOf(...names: string[]): RegExp {
  return new RegExp(`^(${names.join('|')})$`);
}

const messagesUsage = z.object({
  input_tokens: tokens,
  cache_read_input_tokens: tokens,
  cache_creation_input_tokens: tokens,
  output_tokens: tokens,
});
const messagesEvent = z.object({
  type: z.string().optional(),
  usage: messagesUsage.optional(),
  message: z.object({ usage: messagesUsage }).optional(),
});
const thinkingBudget = z.looseObject({ budget_tokens: z.number() });

const messages: Api = {
  name: 'messages',
  path: '/messages',
  fields: [
    ...['messages', 'system', 'tools', 'tool_choice', 'stream', 'temperature', 'top_p', 'top_k', 'stop_sequences'],
    ...['metadata', 'thinking', 'output_config', 'output_format', 'context_management', 'cache_control'],
  ],
  refusedFields: ['mcp_servers', 'container'],
  types: oneOf(
    ...['text', 'image', 'base64', 'document', 'thinking', 'redacted_thinking', 'ephemeral', 'custom'],
    'tool_(use|result|reference|addition|removal)',
    '(bash|text_editor|memory|clear_thinking|clear_tool_uses)_\\d+',
  ),
  limit(body, outputTokens) {
    const thinking = thinkingBudget.safeParse(body.thinking).data;
    // The API refuses a budget for thinking that is not below the limit.
    const fitted = thinking && { ...thinking, budget_tokens: Math.min(thinking.budget_tokens, outputTokens - 1) };
    return { ...body, max_tokens: outputTokens, ...(fitted && { thinking: fitted }) };
  },
  count(event, isStream) {
    const parsed = messagesEvent.safeParse(event).data;
    const usage = parsed?.usage ?? parsed?.message?.usage;
    if (usage === undefined) return undefined;
    const { input_tokens: plain, cache_read_input_tokens: cacheRead, cache_creation_input_tokens: cacheWrite } = usage;
    return {
      input: plain === undefined ? undefined : plain + (cacheRead ?? 0) + (cacheWrite ?? 0),
      cacheRead,
      cacheWrite,
      output: usage.output_tokens,
      final: !isStream || parsed?.type === 'message_delta',
    };
  },
};

const responsesUsage = z.object({ input_tokens: tokens, input_tokens_details: cacheDetails, output_tokens: tokens });
const responsesEvent = z.object({
  type: z.string().optional(),
  usage: responsesUsage.optional(),
  response: z.object({ usage: responsesUsage }).optional(),
});

const responses: Api = {
  name: 'responses',
  path: '/responses',
  fields: [
    ...['input', 'instructions', 'tools', 'tool_choice', 'parallel_tool_calls', 'stream', 'temperature', 'top_p'],
    ...['reasoning', 'text', 'include', 'truncation', 'prompt_cache_key', 'metadata', 'client_metadata', 'store'],
  ],
  refusedFields: ['previous_response_id', 'conversation', 'prompt', 'background'],
  types: oneOf(
    ...['message', '(input|output|summary|reasoning)_text', 'text', 'input_image', 'refusal', 'reasoning'],
    ...['function', 'custom', 'namespace', 'additional_tools', 'local_shell', 'apply_patch', 'tool_search'],
    ...['(function|custom_tool|local_shell|apply_patch)_call(_output)?', 'tool_search_(call|output)'],
  ),
  limit: (body, outputTokens) => ({ ...body, max_output_tokens: outputTokens, store: false }),
  count(event, isStream) {
    const parsed = responsesEvent.safeParse(event).data;
    const usage = parsed?.usage ?? parsed?.response?.usage;
    if (usage === undefined) return undefined;
    return {
      input: usage.input_tokens,
      cacheRead: usage.input_tokens_details?.cached_tokens,
      cacheWrite: usage.input_tokens_details?.cache_write_tokens,
      output: usage.output_tokens,
      final: !isStream || /^response\.(completed|incomplete|failed)$/.test(parsed?.type ?? ''),
    };
  },
};

const chatEvent = z.object({
  choices: z.array(z.object({ finish_reason: z.string().nullish() })).catch([]),
  usage: z.object({
    prompt_tokens: tokens,
    prompt_tokens_details: cacheDetails,
    completion_tokens: tokens,
    total_tokens: tokens,
  }),
});

const chat: Api = {
  name: 'chat',
  path: '/chat/completions',
  fields: [
    ...['messages', 'tools', 'tool_choice', 'parallel_tool_calls', 'stream', 'stream_options', 'temperature', 'top_p'],
    ...['stop', 'seed', 'frequency_penalty', 'presence_penalty', 'response_format', 'reasoning_effort', 'verbosity'],
    'prompt_cache_key',
  ],
  refusedFields: ['web_search_options', 'plugins', 'audio', 'prediction'],
  types: oneOf('text', 'image_url', 'refusal', 'function', 'custom', 'ephemeral', 'reasoning\\.\\w+'),
  limit: (body, outputTokens, provider) => ({
    ...body,
    // OpenAI's reasoning models refuse the old name, and other servers ignore the new one.
    [provider === 'openai' ? 'max_completion_tokens' : 'max_tokens']: outputTokens,
    stream_options: body.stream === true ? { include_usage: true } : undefined,
  }),
  count(event, isStream) {
    const parsed = chatEvent.safeParse(event).data;
    if (parsed === undefined) return undefined;
    const { prompt_tokens: input, prompt_tokens_details: details, completion_tokens, total_tokens } = parsed.usage;
    return {
      input,
      cacheRead: details?.cached_tokens,
      cacheWrite: details?.cache_write_tokens,
      // Google counts thinking in the total alone.
      output: Math.max(completion_tokens ?? 0, (total_tokens ?? 0) - (input ?? 0)),
      final: !isStream || parsed.choices.every((choice) => Boolean(choice.finish_reason)),
    };
  },
};

export const APIS: readonly Api[] = [messages, responses, chat];

const SPOKEN: Readonly<Record<string, readonly ApiName[]>> = {
  anthropic: ['messages'],
  openai: ['responses', 'chat'],
  google: ['chat'],
  nvidia: ['chat'],
};

/** Gateways and local servers differ, so they are taken to speak all. */
export function speaks(provider: string, api: ApiName): boolean {
  return SPOKEN[provider]?.includes(api) ?? true;
}
