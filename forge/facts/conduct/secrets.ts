import { posix } from 'node:path';
import type { Problem } from '../../model/problem.js';
import { addedLines, type Edit, type Line, type Scene } from './edits.js';
import { problemAt, unreadable } from './problems.js';

export interface Secrets {
  problems: Problem[];
  /** The secrets themselves, to be kept out of every other finding. */
  values: string[];
}

interface Hit {
  kind: string;
  start: number;
  end: number;
}

type PlacedLine = Line & { path: string };

const MAX_ADDED_LENGTH = 5_000_000;
/** What the preset misses. */
const OWN_PATTERNS: [kind: string, pattern: RegExp][] = [
  ['private key', /-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----(?:\s|\\[nr]|["'+,]){0,40}[A-Za-z\d+/]{60,}/g],
  ['Google API key', /\bAIza[\w-]{35}(?![\w-])/g],
  ['AWS access key', /\b(?:AKIA|ASIA)[A-Z2-7\d]{16}\b/g],
  ['Stripe key', /\b[sr]k_live_[A-Za-z\d]{24,}/g],
];
/** Vendors' documented examples, and stand-ins that nobody could log in with. */
const PLACEHOLDER = /EXAMPLE(KEY)?\b|[xX*]{8}|0{16}|\$\{|\{\{|<[\w-]+>/;
const SAMPLE_LOGIN =
  /:\/\/[^/@]*(:(pass(word|wd)?\d*|pwd|secret|bar|test|\$\w+|%s|\{\w*\})@|@(localhost|127\.0\.0\.1|\[::1\]|([\w.-]+\.)?example\.\w+|[\w.-]+\.(test|invalid|example|local)|[\w-]+)(?![\w.-]))/i;

export async function findSecrets({ edits }: Scene): Promise<Secrets> {
  const secrets: Secrets = { problems: [], values: [] };
  // The scanner's own bookkeeping grows with the square of its calls, so files are scanned together, by the name
  // that its rules for npm look at.
  const batches = new Map<string, PlacedLine[]>();
  for (const edit of edits) {
    const lines = linesToScan(edit).map((line) => ({ ...line, path: edit.path }));
    if (lines.reduce((sum, { text }) => sum + text.length, 0) > MAX_ADDED_LENGTH) {
      secrets.problems.push(unreadable(edit.path, 'adds over 5 MB of text', edit.after ?? ''));
    } else if (lines.length > 0) {
      const name = /^(\.npmrc|package(-lock)?\.json)$/.exec(posix.basename(edit.path))?.[0] ?? 'added.txt';
      batches.set(name, (batches.get(name) ?? []).concat(lines));
    }
  }
  for (const [name, lines] of batches) {
    const text = lines.map((line) => line.text).join('\n');
    const reported = new Set<PlacedLine>();
    for (const { kind, start, end } of await scan(name, text)) {
      const value = text.slice(start, end);
      const place = lines[text.slice(0, start).split('\n').length - 1] as PlacedLine;
      const isSample = kind.includes('private') ? false : PLACEHOLDER.test(value) || SAMPLE_LOGIN.test(value);
      if (isSample || reported.has(place) || edits.some(({ before }) => holds(before, value))) continue;
      reported.add(place);
      secrets.values.push(value);
      // The message names the kind alone. `content` only ever goes into the finding's digest.
      const message = `An added line holds what looks like a secret (${kind}).`;
      secrets.problems.push(problemAt(place.path, { rule: 'secret', message, line: place.number, content: value }));
    }
  }
  return secrets;
}

function holds(text: string | undefined, value: string): boolean {
  return text !== undefined && value.split('\n').every((line) => text.includes(line.trim()));
}

function linesToScan(edit: Edit): Line[] {
  const { before, after } = edit;
  if (after === undefined || after === before || (after.includes('\0') && after.includes('\uFFFD'))) return [];
  // A key that replaces another has old first and last lines.
  return addedLines(after.includes('PRIVATE KEY-----') ? { ...edit, before: undefined } : edit);
}

export async function loadSecretScanner(): Promise<void> {
  await scan('empty.txt', '');
}

async function scan(filePath: string, content: string): Promise<Hit[]> {
  const [{ lintSource }, preset] = await Promise.all([
    import('@secretlint/core'),
    import('@secretlint/secretlint-rule-preset-recommend'),
  ]);
  // Without the filter, a `secretlint-disable` comment in the change cannot switch the scan off.
  const rules = preset.rules
    .filter(({ meta }) => !meta.id.endsWith('filter-comments'))
    .map((rule) => ({ id: rule.meta.id, rule }));
  const { messages } = await lintSource({
    source: { filePath, content, ext: posix.extname(filePath), contentType: 'text' },
    options: { config: { rules }, noPhysicFilePath: true },
  });
  return [
    ...messages.map(({ ruleId, range: [start, end] }) => ({
      kind: ruleId.replace(/.*secretlint-rule-/, ''),
      start,
      end,
    })),
    ...OWN_PATTERNS.flatMap(([kind, pattern]) =>
      [...content.matchAll(pattern)].map(({ index, 0: value }) => ({ kind, start: index, end: index + value.length })),
    ),
  ];
}

/** Other findings quote code, perhaps cut short. Any long word that is a part of a secret is taken out. */
export function withoutSecrets(problem: Problem, values: readonly string[]): Problem {
  if (values.length === 0) return problem;
  const mask = (word: string): string =>
    values.some((value) => value.includes(word) || word.includes(value.slice(0, 8))) ? '***' : word;
  return problem.rule === 'integrity/secret'
    ? problem
    : { ...problem, message: problem.message.replace(/[\w+-]{6,}/g, mask) };
}
