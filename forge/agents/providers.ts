import { wrapLanguageModel } from 'ai';
import { cacheKey, withBreakpoints } from './caching.js';
import type { Client } from './model.js';

interface Connection {
  baseURL: string;
  apiKey: string | undefined;
}

export interface Provider {
  /** The first of them that is set counts. */
  keyVariables: readonly [string, ...string[]];
  keyOptional?: boolean;
  urlVariable: string;
  defaultUrl?: string;
  /** Added to a base URL that names no API version: the maker's own tools take it without, the AI SDK with. */
  versionPath?: string;
  /** Chosen when only a key is set. Its price must be known. */
  defaultModel?: string;
  /** Whether the price list has this provider. Elsewhere a model's name says nothing about its price. */
  priced?: boolean;
  maxOutputTokens: number;
  /** Always given a URL, and a key where one is needed, or the SDK would look in `process.env` itself. */
  connect(id: string, connection: Connection): Promise<Client>;
}

async function connectCompatible(id: string, connection: Connection): Promise<Client> {
  const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
  return createOpenAICompatible({ name: 'compatible', ...connection }).chatModel(id);
}

type Request = Parameters<Client['doGenerate']>[0];

function adapted(model: Client, change: (request: Request) => Partial<Request>): Client {
  return wrapLanguageModel({
    model,
    middleware: {
      specificationVersion: 'v3',
      transformParams: async ({ params }) => ({ ...params, ...change(params) }),
    },
  });
}

async function connectAnthropic(id: string, connection: Connection): Promise<Client> {
  const { createAnthropic } = await import('@ai-sdk/anthropic');
  return adapted(createAnthropic(connection)(id), ({ prompt }) => ({ prompt: withBreakpoints(prompt) }));
}

async function connectOpenAi(id: string, connection: Connection): Promise<Client> {
  const { createOpenAI } = await import('@ai-sdk/openai');
  // By default the Responses API stores the conversation, and makes every optional tool input required.
  return adapted(createOpenAI(connection).responses(id), ({ prompt, tools }) => ({
    providerOptions: { openai: { store: false, promptCacheKey: cacheKey(prompt) } },
    tools: tools?.map((tool) => ({ ...tool, strict: false })),
  }));
}

async function connectOpenRouter(id: string, connection: Connection): Promise<Client> {
  const client = await connectCompatible(id, connection);
  // Anthropic's models cache only when asked.
  if (!id.startsWith('anthropic/')) return client;
  return adapted(client, () => ({ providerOptions: { compatible: { cache_control: { type: 'ephemeral' } } } }));
}

/** In the order in which a default is chosen. */
export const PROVIDERS: ReadonlyMap<string, Provider> = new Map(
  Object.entries<Provider>({
    anthropic: {
      keyVariables: ['ANTHROPIC_API_KEY'],
      urlVariable: 'ANTHROPIC_BASE_URL',
      defaultUrl: 'https://api.anthropic.com',
      versionPath: '/v1',
      defaultModel: 'claude-sonnet-5-5',
      priced: true,
      maxOutputTokens: 16_384,
      connect: connectAnthropic,
    },
    openai: {
      keyVariables: ['OPENAI_API_KEY'],
      urlVariable: 'OPENAI_BASE_URL',
      defaultUrl: 'https://api.openai.com/v1',
      defaultModel: 'gpt-6.1-sol',
      priced: true,
      maxOutputTokens: 16_384,
      connect: connectOpenAi,
    },
    google: {
      keyVariables: ['GEMINI_API_KEY', 'GOOGLE_GENERATIVE_AI_API_KEY', 'GOOGLE_API_KEY'],
      urlVariable: 'GOOGLE_GEMINI_BASE_URL',
      defaultUrl: 'https://generativelanguage.googleapis.com',
      versionPath: '/v1beta',
      defaultModel: 'gemini-3.8-flash',
      priced: true,
      maxOutputTokens: 16_384,
      connect: async (id, connection) => (await import('@ai-sdk/google')).createGoogleGenerativeAI(connection)(id),
    },
    openrouter: {
      keyVariables: ['OPENROUTER_API_KEY'],
      urlVariable: 'OPENROUTER_BASE_URL',
      defaultUrl: 'https://openrouter.ai/api/v1',
      defaultModel: 'anthropic/claude-sonnet-5.5',
      priced: true,
      maxOutputTokens: 16_384,
      connect: connectOpenRouter,
    },
    nvidia: {
      keyVariables: ['NVIDIA_API_KEY'],
      urlVariable: 'NVIDIA_BASE_URL',
      defaultUrl: 'https://integrate.api.nvidia.com/v1',
      maxOutputTokens: 4096,
      connect: connectCompatible,
    },
    ollama: {
      keyVariables: ['OLLAMA_API_KEY'],
      keyOptional: true,
      urlVariable: 'OLLAMA_BASE_URL',
      defaultUrl: 'http://127.0.0.1:11434',
      versionPath: '/v1',
      maxOutputTokens: 8192,
      connect: connectCompatible,
    },
    compatible: {
      keyVariables: ['FORGEGATE_COMPATIBLE_API_KEY'],
      keyOptional: true,
      urlVariable: 'FORGEGATE_COMPATIBLE_BASE_URL',
      maxOutputTokens: 8192,
      connect: connectCompatible,
    },
  }),
);
