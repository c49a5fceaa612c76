import type { IncomingHttpHeaders, ServerResponse } from 'node:http';
import { redactValues, secretValues } from '../../../sandbox/secrets.js';
import type { Model } from '../../model.js';
import type { Api, Counts, Json } from './apis.js';
import { parseJson } from './screen.js';

export type Endpoint = NonNullable<Model['endpoint']>;

/** These say which dialect the body is in. Others could choose another account or price. */
const PASSED_HEADERS =
  /^(anthropic-(version|beta)|openai-beta|user-agent|originator|x-app|x-openai-internal-codex-.*)$/;
const MOST_ANSWER_CHARACTERS = 64 * 1024 * 1024;

export interface Outgoing {
  path: string;
  body: Json;
  /** The program's own. */
  headers: IncomingHttpHeaders;
  signal: AbortSignal;
}

/** The only place where the real key is used. Nothing of the address comes from the program. */
export function send({ provider, baseURL, apiKey }: Endpoint, outgoing: Outgoing): Promise<Response> {
  const passed = Object.entries(outgoing.headers).filter(([name]) => PASSED_HEADERS.test(name));
  const headers = new Headers(passed.map(([name, value]): [string, string] => [name, String(value)]));
  headers.set('content-type', 'application/json');
  if (apiKey !== undefined && provider === 'anthropic') headers.set('x-api-key', apiKey);
  else if (apiKey !== undefined) headers.set('authorization', `Bearer ${apiKey}`);
  return fetch(`${baseURL}${provider === 'google' ? '/openai' : ''}${outgoing.path}`, {
    method: 'POST',
    headers,
    body: JSON.stringify(outgoing.body),
    // A redirect would take the key to another host.
    redirect: 'manual',
    signal: outgoing.signal,
  });
}

/** A placeholder such as `ollama` is no secret, and hiding it would mangle the code that a model writes. */
export function hideKey(text: string, { apiKey }: Endpoint): string {
  return redactValues(text, secretValues({ API_KEY: apiKey }));
}

/** Hands an answer to the program as it comes, and leaves `to` open. Gives the counts, unless it broke off first. */
export async function passOn(
  api: Api,
  endpoint: Endpoint,
  answer: Response,
  to: ServerResponse,
): Promise<{ counts: Counts; final: boolean; broken: boolean }> {
  const isStream = answer.headers.get('content-type')?.includes('text/event-stream') ?? false;
  const seen = { counts: {} as Counts, final: false, broken: false };
  const take = (text: string): void => {
    const events = isStream ? text.split('\n').filter((line) => line.startsWith('data:')) : [text];
    seen.final ||= events.some((line) => /^data: ?\[DONE\]\s*$/.test(line));
    for (const event of events.filter((data) => data.includes('"usage"'))) {
      const { final, ...counts } = api.count(parseJson(isStream ? event.slice('data:'.length) : event), isStream) ?? {};
      seen.final ||= final ?? false;
      // A stream's last counts may leave out, or give as zero, what its first ones gave.
      for (const [name, count] of Object.entries(counts) as [keyof Counts, number | undefined][]) {
        seen.counts[name] = Math.max(seen.counts[name] ?? 0, count ?? 0);
      }
    }
    to.write(hideKey(text, endpoint));
  };

  to.writeHead(200, { 'content-type': isStream ? 'text/event-stream' : 'application/json' });
  const decoder = new TextDecoder();
  let [held, length] = ['', 0];
  try {
    for await (const chunk of answer.body ?? []) {
      const text = decoder.decode(chunk, { stream: true });
      length += text.length;
      if (length > MOST_ANSWER_CHARACTERS) return { ...seen, broken: true };
      // Whole lines only, so that a key cannot slip through in two halves.
      const end = isStream ? text.lastIndexOf('\n') + 1 : 0;
      if (end > 0) take(held + text.slice(0, end));
      held = end > 0 ? text.slice(end) : held + text;
    }
  } catch {
    return { ...seen, broken: true };
  }
  take(held);
  return seen;
}
