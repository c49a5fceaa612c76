import { lintSource } from '@secretlint/core';
import { secretLintProfiler } from '@secretlint/profiler';
import { rules as preset } from '@secretlint/secretlint-rule-preset-recommend';
import type { Notebook } from '../notebook.js';
import type { Text } from '../site/scripts.js';

export interface Key {
  kind: string;
  value: string;
  /** Meant for browsers: it names a project, and grants nothing by itself. */
  isPublic: boolean;
}

/** What secretlint misses, or cannot tell apart. */
const KNOWN: [kind: string, isPublic: boolean, pattern: RegExp][] = [
  ['Stripe publishable key', true, /\bpk_(?:live|test)_[A-Za-z\d]{20,300}/g],
  ['Supabase publishable key', true, /\bsb_publishable_[\w-]{20,100}/g],
  ['Mapbox public token', true, /\bpk\.eyJ[\w-]{20,600}\.[\w-]{10,100}/g],
  ['PostHog project key', true, /\bphc_[A-Za-z\d]{30,100}/g],
  ['Sentry DSN', true, /https:\/\/[a-f\d]{32}@[\w.-]{1,100}sentry\.io\/\d+/g],
  ['Stripe secret key', false, /\b[sr]k_(?:live|test)_[A-Za-z\d]{20,300}/g],
  ['Stripe webhook secret', false, /\bwhsec_[A-Za-z\d]{24,100}/g],
  ['Supabase secret key', false, /\bsb_secret_[\w-]{20,100}|\bsbp_[a-f\d]{40}/g],
  ['Mapbox secret token', false, /\bsk\.eyJ[\w-]{20,600}\.[\w-]{10,100}/g],
  ['Anthropic key', false, /\bsk-ant-[a-z]{3,6}\d\d-[\w-]{40,300}/g],
  ['OpenAI key', false, /\bsk-(?:proj|svcacct|admin)-[\w-]{40,300}/g],
  ['OpenRouter key', false, /\bsk-or-v1-[a-f\d]{64}/g],
  ['Groq key', false, /\bgsk_[A-Za-z\d]{48,60}/g],
  ['Resend key', false, /\bre_[A-Za-z\d]{8}_[A-Za-z\d]{24}\b/g],
  ['Google OAuth secret', false, /\bGOCSPX-[\w-]{28}/g],
  ['AWS access key', false, /(?<!Credential=|KeyId=|[\w+/])AKIA[A-Z2-7\d]{16}\b/g],
  [
    'private key',
    false,
    /(?<=-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----(?:\s|\\[nr]){0,10})[A-Za-z\d+/]{60}(?:[A-Za-z\d+/=\s]|\\[nr]){0,5000}/g,
  ],
];
const JWT = /\beyJ[\w-]{8,500}\.(eyJ[\w-]{8,2000})\.[\w-]{20,700}/g;
const GOOGLE = /\bAIza[\w-]{35}(?![\w-])/g;
const [GEMINI, UNPLACED] = ['Gemini key', 'Google browser key'];
export const FIREBASE = 'Firebase key';
const CALLS_GEMINI = /generativelanguage\.googleapis|GoogleGen(erative)?AI/;
/** In JSON inside a script, an escape such as \u0022 or \n ends in a letter or digit, and would hide where a key begins. */
const ESCAPE = /\\(u00[0-7][\da-f]|x[0-7][\da-f]|[nrt])|%(22|27|3D|20)/gi;
const PLACEHOLDER =
  /EXAMPLE|[xX*]{8}|0{16}|\$\{|\{\{|<[\w-]+>|your[_-]|:\/\/[^/@]*(:(pass(word|wd)?\d*|pwd|secret|bar|b|test)@|@(localhost|127\.0\.0\.1|([\w.-]+\.)?example\.\w+|[\w-]+)(?![\w.-]))/i;
// Without its filter, a `secretlint-disable` comment in the page cannot switch the search off.
const RULES = preset
  .filter(({ meta }) => !meta.id.endsWith('filter-comments'))
  .map((rule) => ({ id: rule.meta.id, rule }));
/** Each search sets all the rules up anew, so small texts are searched together. */
const BATCH_CHARACTERS = 1_000_000;

// The profiler has no switch, and its work grows with the square of the number of searches.
secretLintProfiler.mark = () => {};

export function claimsOf(token: string): Record<string, unknown> {
  try {
    return Object(JSON.parse(Buffer.from(token.split('.')[1] ?? '', 'base64url').toString()));
  } catch {
    return {};
  }
}

function ownKeysIn(text: string): Key[] {
  const known = KNOWN.flatMap(([kind, isPublic, pattern]) =>
    (text.match(pattern) ?? []).map((value) => ({ kind, isPublic, value })),
  );
  const tokens = (text.match(JWT) ?? []).flatMap((value): Key[] => {
    const { role } = claimsOf(value);
    return role === 'anon' || role === 'service_role'
      ? [{ kind: `Supabase ${role} key`, isPublic: role === 'anon', value }]
      : [];
  });
  // One form serves Firebase and Maps, where it is public, and Gemini, where whoever has it spends your money.
  const google = [...text.matchAll(GOOGLE)].map(({ 0: value, index }): Key => {
    const [label, near] = [
      text.slice(Math.max(0, index - 40), index),
      text.slice(Math.max(0, index - 300), index + 300),
    ];
    if (/(gemini|gen_?ai|_ai_)\w*\W{1,6}$|generativelanguage\S*$/i.test(label))
      return { kind: GEMINI, isPublic: false, value };
    return {
      kind: /authDomain|firebase/i.test(near) ? FIREBASE : /maps/i.test(near) ? 'Google Maps key' : UNPLACED,
      isPublic: true,
      value,
    };
  });
  return [...known, ...tokens, ...google];
}

async function lintedKeysIn(content: string): Promise<Key[]> {
  const { messages } = await lintSource({
    source: { filePath: 'text.txt', content, ext: '.txt', contentType: 'text' },
    options: { config: { rules: RULES }, noPhysicFilePath: true },
  });
  return messages.map(({ ruleId, range }) => ({
    kind: `${ruleId.replace(/.*secretlint-rule-/, '')} secret`,
    isPublic: false,
    value: content.slice(...range),
  }));
}

function masked({ value }: Pick<Key, 'value'>): string {
  const start = /^(?:[A-Za-z]{2,8}[_-]){1,2}|^[a-z+]+:\/\/|^(?:AKIA|AIza|eyJ)/.exec(value)?.[0] ?? '';
  return value.length < 24 ? '••••' : `${start}••••${value.includes('://') ? '' : value.slice(-4)}`;
}

/** Finds keys, and remembers each so that it can be kept out of everything that is shown. */
export class KeyFinder {
  readonly keys = new Map<string, Key & { where: string }>();
  readonly #hidden: Set<string>;
  readonly #searched = new Map<string, string>();
  #callsGemini = false;
  readonly #notebook: Notebook;

  constructor(notebook: Notebook, hidden: readonly string[]) {
    this.#notebook = notebook;
    this.#hidden = new Set(hidden.flatMap((value) => value.split(/[\s;=]+/)).filter(({ length }) => length >= 8));
  }

  async search(given: readonly Text[]): Promise<void> {
    const texts: Text[] = [];
    for (const { where, text } of given) {
      if (this.#searched.get(where) !== text) texts.push({ where, text: text.replace(ESCAPE, ' ') });
      this.#searched.set(where, text);
    }
    let [batch, size]: [Text[], number] = [[], 0];
    for (const [index, each] of texts.entries()) {
      batch.push(each);
      size += each.text.length;
      if (size < BATCH_CHARACTERS && index < texts.length - 1) continue;
      const linted = await lintedKeysIn(batch.map(({ text }) => text).join('\n\n'));
      for (const text of batch) this.#note(text, linted);
      [batch, size] = [[], 0];
    }
    // The key and the library that sends it are often in different files.
    this.#callsGemini ||= texts.some(({ text }) => CALLS_GEMINI.test(text));
    for (const key of this.#callsGemini ? [...this.keys.values()].filter(({ kind }) => kind === UNPLACED) : []) {
      this.keys.set(key.value, { ...key, kind: GEMINI, isPublic: false });
      this.#reportLeak({ ...key, kind: GEMINI }, key.where);
    }
  }

  #reportLeak(key: Key, where: string): void {
    this.#notebook.found('security/leaked-key', `${key.kind} ${masked(key)}: ${where}`, key.value);
  }

  #note({ where, text }: Text, linted: readonly Key[]): void {
    const own = ownKeysIn(text);
    const others = linted.filter(
      ({ value }) => text.includes(value) && !own.some((key) => value.includes(key.value) || key.value.includes(value)),
    );
    for (const key of [...own, ...others]) {
      if (PLACEHOLDER.test(key.value.slice(0, 120)) && !/private|^Supabase (anon|service)/.test(key.kind)) continue;
      const known = this.keys.get(key.value);
      if (known === undefined || (known.isPublic && key.kind !== UNPLACED))
        this.keys.set(key.value, { ...key, where: known?.where ?? where });
      this.#hidden.add(key.value);
      const line = text.slice(0, text.indexOf(key.value)).split('\n').length;
      if (!key.isPublic) this.#reportLeak(key, `${where}, line ${line}`);
    }
  }

  secrets(): string[] {
    return [...this.#hidden];
  }

  /** The text is searched too, since a check that was cut short may not have met its keys elsewhere. */
  mask(text: string): string {
    return [...this.secrets(), ...ownKeysIn(text.replace(ESCAPE, ' ')).map(({ value }) => value)].reduce(
      (shown, value) => shown.replaceAll(value, () => masked({ value })),
      text,
    );
  }
}
