import * as z from 'zod';
import type { Script } from '../../forge/agents/scripted.js';

export type Reply = Script['sessions'][number]['replies'][number];

export interface MockUsage {
  /** The cached tokens included. */
  input: number;
  cached: number;
  output: number;
}

/** What a request says, whatever its format. */
export interface Prompt {
  model: string;
  system: string;
  tools: string[];
  hasAssistantTurn: boolean;
  /** The tool results in the conversation so far, oldest first. */
  results: string[];
}

interface Answer {
  id: string;
  model: string;
  reply: Reply;
  usage: MockUsage | undefined;
  cutOff: boolean;
}

/** One provider's HTTP API. `read` throws for a request that the real one would refuse. */
export interface Wire {
  name: 'anthropic' | 'openai' | 'google' | 'compatible';
  path: RegExp;
  keyHeader: string;
  read(body: unknown, path: string): Prompt;
  answer(answer: Answer): unknown;
  error(status: number, message: string): unknown;
}

const named = z.looseObject({ name: z.string() });
const texts = z.array(z.looseObject({ text: z.string() }));
const joined = (parts: z.infer<typeof texts>): string => parts.map(({ text }) => text).join('');

function requireAnswered(calls: unknown[], results: unknown[]): void {
  if (JSON.stringify(calls) !== JSON.stringify(results)) throw new Error('Each tool call needs exactly one result.');
}

function openAiError(status: number, message: string): unknown {
  return { error: { message, type: status < 500 ? 'invalid_request_error' : 'server_error', param: null, code: null } };
}

const anthropic: Wire = {
  name: 'anthropic',
  path: /^\/v1\/messages$/,
  keyHeader: 'x-api-key',
  read(body) {
    const message = z.object({ role: z.string(), content: z.array(z.looseObject({ type: z.string() })).min(1) });
    const { model, system, tools, messages } = z
      .object({
        model: z.string(),
        max_tokens: z.int(),
        system: texts,
        tools: z.array(named),
        messages: z.array(message),
      })
      .parse(body);
    const blocks = (type: string) => messages.flatMap(({ content }) => content).filter((block) => block.type === type);
    requireAnswered(
      blocks('tool_use').map(({ id }) => id),
      blocks('tool_result').map(({ tool_use_id }) => tool_use_id),
    );
    return {
      model,
      system: joined(system),
      tools: tools.map(({ name }) => name),
      hasAssistantTurn: messages.some(({ role }) => role === 'assistant'),
      results: blocks('tool_result').map(({ content }) => String(content)),
    };
  },
  answer: ({ id, model, reply, usage = { input: 0, cached: 0, output: 0 }, cutOff }) => ({
    id: `msg_${id}`,
    type: 'message',
    role: 'assistant',
    model,
    content: [
      ...(reply.text ? [{ type: 'text', text: reply.text }] : []),
      ...reply.calls.map(({ tool, input }, n) => ({ type: 'tool_use', id: `toolu_${id}_${n}`, name: tool, input })),
    ],
    stop_reason: cutOff ? 'max_tokens' : reply.calls.length > 0 ? 'tool_use' : 'end_turn',
    // Alone among the four, Anthropic leaves cached tokens out of its input count.
    usage: {
      input_tokens: usage.input - usage.cached,
      cache_read_input_tokens: usage.cached,
      output_tokens: usage.output,
    },
  }),
  error: (status, message) => ({
    type: 'error',
    error: { type: status < 500 ? 'invalid_request_error' : 'api_error', message },
  }),
};

const openai: Wire = {
  name: 'openai',
  path: /^\/v1\/responses$/,
  keyHeader: 'authorization',
  read(body) {
    const { model, tools, input } = z
      .object({ model: z.string(), tools: z.array(named), input: z.array(z.looseObject({})) })
      .parse(body);
    const items = (type: string) => input.filter((item) => item.type === type);
    requireAnswered(
      items('function_call').map(({ call_id }) => call_id),
      items('function_call_output').map(({ call_id }) => call_id),
    );
    return {
      model,
      system: z.string().parse(input.find(({ role }) => role === 'system' || role === 'developer')?.content),
      tools: tools.map(({ name }) => name),
      hasAssistantTurn: input.some(({ role, type }) => role === 'assistant' || type === 'function_call'),
      results: items('function_call_output').map(({ output }) => String(output)),
    };
  },
  answer: ({ id, model, reply, usage, cutOff }) => ({
    id: `resp_${id}`,
    object: 'response',
    created_at: 0,
    model,
    status: cutOff ? 'incomplete' : 'completed',
    incomplete_details: cutOff ? { reason: 'max_output_tokens' } : null,
    output: [
      ...(reply.text
        ? [
            {
              type: 'message',
              id: `msg_${id}`,
              role: 'assistant',
              content: [{ type: 'output_text', text: reply.text, annotations: [] }],
            },
          ]
        : []),
      ...reply.calls.map(({ tool, input }, n) => ({
        type: 'function_call',
        id: `fc_${id}_${n}`,
        call_id: `call_${id}_${n}`,
        name: tool,
        arguments: JSON.stringify(input),
        status: 'completed',
      })),
    ],
    usage: usage && {
      input_tokens: usage.input,
      input_tokens_details: { cached_tokens: usage.cached },
      output_tokens: usage.output,
    },
  }),
  error: openAiError,
};

const GOOGLE_PATH = /^\/v1beta\/models\/(.+):generateContent$/;

const google: Wire = {
  name: 'google',
  path: GOOGLE_PATH,
  keyHeader: 'x-goog-api-key',
  read(body, path) {
    const part = z.object({
      functionCall: named.optional(),
      functionResponse: named.extend({ response: z.looseObject({}) }).optional(),
    });
    const { systemInstruction, tools, contents } = z
      .object({
        systemInstruction: z.object({ parts: texts }),
        tools: z.array(z.object({ functionDeclarations: z.array(named) })),
        contents: z.array(z.object({ role: z.enum(['user', 'model']), parts: z.array(part).min(1) })),
      })
      .parse(body);
    const parts = contents.flatMap((content) => content.parts);
    const responses = parts.flatMap(({ functionResponse }) => functionResponse ?? []);
    requireAnswered(
      parts.flatMap(({ functionCall }) => functionCall?.name ?? []),
      responses.map(({ name }) => name),
    );
    return {
      model: GOOGLE_PATH.exec(path)?.[1] ?? '',
      system: joined(systemInstruction.parts),
      tools: tools.flatMap(({ functionDeclarations }) => functionDeclarations.map(({ name }) => name)),
      hasAssistantTurn: contents.some(({ role }) => role === 'model'),
      results: responses.map(({ response }) => String(response.content ?? response.error)),
    };
  },
  answer: ({ id, model, reply, usage, cutOff }) => ({
    modelVersion: model,
    candidates: [
      {
        finishReason: cutOff ? 'MAX_TOKENS' : 'STOP',
        content: {
          role: 'model',
          parts: [
            ...(reply.text ? [{ text: reply.text }] : []),
            ...reply.calls.map(({ tool, input }) => ({
              functionCall: { name: tool, args: input },
              thoughtSignature: btoa(id),
            })),
          ],
        },
      },
    ],
    usageMetadata: usage && {
      promptTokenCount: usage.input,
      cachedContentTokenCount: usage.cached,
      candidatesTokenCount: usage.output,
    },
  }),
  error: (code, message) => ({ error: { code, message, status: code < 500 ? 'INVALID_ARGUMENT' : 'UNAVAILABLE' } }),
};

const compatible: Wire = {
  name: 'compatible',
  path: /^\/v1\/chat\/completions$/,
  keyHeader: 'authorization',
  read(body) {
    const message = z.looseObject({ role: z.string(), tool_calls: z.array(z.object({ id: z.string() })).default([]) });
    const { model, tools, messages } = z
      .object({ model: z.string(), tools: z.array(z.object({ function: named })), messages: z.array(message) })
      .parse(body);
    const from = (role: string) => messages.filter((turn) => turn.role === role);
    requireAnswered(
      messages.flatMap(({ tool_calls }) => tool_calls.map(({ id }) => id)),
      from('tool').map(({ tool_call_id }) => tool_call_id),
    );
    return {
      model,
      system: z.string().parse(from('system')[0]?.content),
      tools: tools.map((tool) => tool.function.name),
      hasAssistantTurn: from('assistant').length > 0,
      results: from('tool').map(({ content }) => String(content)),
    };
  },
  answer: ({ id, model, reply, usage, cutOff }) => ({
    id: `chatcmpl-${id}`,
    object: 'chat.completion',
    created: 0,
    model,
    choices: [
      {
        index: 0,
        finish_reason: cutOff ? 'length' : reply.calls.length > 0 ? 'tool_calls' : 'stop',
        message: {
          role: 'assistant',
          content: reply.text ?? null,
          tool_calls: reply.calls.map(({ tool, input }, n) => ({
            id: `call_${id}_${n}`,
            type: 'function',
            function: { name: tool, arguments: JSON.stringify(input) },
          })),
        },
      },
    ],
    usage: usage && {
      prompt_tokens: usage.input,
      prompt_tokens_details: { cached_tokens: usage.cached },
      completion_tokens: usage.output,
    },
  }),
  error: openAiError,
};

export const WIRES: readonly Wire[] = [anthropic, openai, google, compatible];
