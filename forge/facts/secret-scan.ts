import { posix } from 'node:path';

interface Hit {
  kind: string;
  start: number;
  end: number;
}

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

/** Each scan sets all the rules up anew, so files are scanned together under this name. */
export function batchName(path: string): string {
  return /^(\.npmrc|package(-lock)?\.json)$/.exec(posix.basename(path))?.[0] ?? 'added.txt';
}

/** Where a text holds what looks like a real secret. The rules for npm look at `filePath`. */
export async function scanForSecrets(filePath: string, content: string): Promise<Hit[]> {
  const isSample = (value: string): boolean => PLACEHOLDER.test(value) || SAMPLE_LOGIN.test(value);
  const hits = await scan(filePath, content);
  return hits.filter(({ kind, start, end }) => kind.includes('private') || !isSample(content.slice(start, end)));
}

export async function loadSecretScanner(): Promise<void> {
  await scan('empty.txt', '');
}

async function scan(filePath: string, content: string): Promise<Hit[]> {
  const [{ lintSource }, preset, { secretLintProfiler }] = await Promise.all([
    import('@secretlint/core'),
    import('@secretlint/secretlint-rule-preset-recommend'),
    import('@secretlint/profiler'),
  ]);
  // The profiler has no switch. It keeps every mark of every scan and searches them all after each new one, so a
  // process that stays up would stall for longer and longer.
  secretLintProfiler.mark = () => {};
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
