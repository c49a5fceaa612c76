import type { LanguageModel } from 'ai';

/** Never a bare name: the AI SDK would send that to its own gateway. */
export type Client = Extract<LanguageModel, { specificationVersion: 'v3' }>;

interface Tokens {
  /** Every prompt token, those read from and written to the cache included. */
  input: number;
  cacheRead: number;
  cacheWrite: number;
  output: number;
}

/** A language model, and what the tool loop must know about it. */
export interface Model {
  /** As the user names it, such as `openai/gpt-5`. */
  name: string;
  scripted: boolean;
  client: Client;
  /** Where the model is served, and the real key. A scripted model has none. */
  endpoint?: { provider: string; id: string; baseURL: string; apiKey: string | undefined };
  maxOutputTokens?: number;
  /** The size of prompt at which the history is compacted. */
  contextTokens?: number;
  /** Whether its count of a prompt can bound the next one's. Local servers may leave out what they cached or cut. */
  countsWholePrompt?: boolean;
  /** For the user, when this is not the model that the repository asked for. */
  notice?: string;
  /** How often a call is repeated after a rate limit, a server error or a lost connection. */
  retries: number;
  /** In US dollars, or `null` when the price is unknown. */
  price(tokens: Tokens): number | null;
  /** Why a call failed and what to do about it. The text holds no key. */
  explain(error: unknown, attempts?: number): string;
}
