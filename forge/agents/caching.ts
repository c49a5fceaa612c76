import { createHash } from 'node:crypto';
import type { Client } from './model.js';

type Prompt = Parameters<Client['doGenerate']>[0]['prompt'];

/**
 * Anthropic caches up to a marked message, and allows four marks. They go after the instructions (and so the tools),
 * which runs share; after the brief, which outlives a compaction; at the end; and where the last request ended,
 * since the search for a cached prefix looks back only twenty blocks.
 */
export function withBreakpoints(prompt: Prompt): Prompt {
  const roles = prompt.map(({ role }) => role);
  const marked = [roles.indexOf('system'), roles.indexOf('user'), roles.lastIndexOf('assistant') - 1, roles.length - 1];
  const anthropic = { cacheControl: { type: 'ephemeral' } };
  return prompt.map((message, index) =>
    marked.includes(index) ? { ...message, providerOptions: { ...message.providerOptions, anthropic } } : message,
  );
}

/** OpenAI sends requests with one key to one cache. The instructions and the brief stay the same all through a stage. */
export function cacheKey(prompt: Prompt): string {
  const opening = JSON.stringify(prompt.slice(0, 2));
  return `forgegate-${createHash('sha256').update(opening).digest('hex').slice(0, 32)}`;
}
