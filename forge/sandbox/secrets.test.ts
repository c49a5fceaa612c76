import { createHash, generateKeyPairSync } from 'node:crypto';
import * as fc from 'fast-check';
import { clip, lastLines } from '../model/words.js';
import { keepEnds } from './output.js';
import { redact, redactValues, secretValues } from './secrets.js';

const filler = (length: number): string => 'a1B2'.repeat(length).slice(0, length);
const pem = generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' }).toString().trim();

test.each([
  ['an installation token', `ghs_${filler(36)}`],
  ['an installation token that is a JWT', `ghs_1234_${filler(30)}.${filler(300)}.${filler(80)}-_x`],
  ['a personal token', `github_pat_${filler(82)}`],
  ['an Anthropic key', `sk-ant-api03-${filler(90)}`],
  ['an OpenAI key', `sk-proj-${filler(90)}`],
  ['a Google key', `AIza${filler(35)}`],
  ['an NVIDIA key', `nvapi-${filler(60)}`],
  ['an npm token', `npm_${filler(36)}`],
  ['a private key', pem],
  ['a private key in JSON', JSON.stringify(pem).slice(1, -1)],
])('hides %s that it was never told of', (_name, token) => {
  expect(redact(`got "${token}" here`, [])).toBe('got "[redacted]" here');
});

test("hides a URL's password and keeps the rest", () => {
  expect(redact('postgres://app:p@ss@db.test/x', [])).toBe('postgres://app:[redacted]@db.test/x');
});

test.each([
  'task-runs-the-whole-pipeline-from-start-to-end',
  '{"url":"http://localhost:3000","email":"ada@host.test"}',
  'commit 279333d0a1b2c3d4e5f60718293a4b5c6d7e8f90',
  'ssh://git@host.test/a.git and http://localhost:4873/@scope/name',
])('leaves "%s" alone', (text) => {
  expect(redact(text, [''])).toBe(text);
});

test('hides a known value in JSON and in a URL, and a longer one whole', () => {
  const text = `${JSON.stringify('a"b/c$&')} ${encodeURIComponent('a"b/c$&')} opensesame-twice`;
  expect(redact(text, ['a"b/c$&', 'opensesame', 'opensesame-twice'])).toBe('"[redacted]" [redacted] [redacted]');
});

test('no known value survives, whatever surrounds it', () => {
  fc.assert(
    fc.property(fc.string(), fc.string({ minLength: 11 }), fc.string(), (before, secret, after) => {
      fc.pre(secret.trim() !== '');
      expect(redact(before + secret + after + secret, [secret])).not.toContain(secret);
    }),
  );
});

test("finds an environment's secrets by name and by shape, and no ordinary setting", () => {
  const values = secretValues({
    FORGEGATE_SECRET: 'operator-secret',
    'INPUT_GITHUB-TOKEN': ' action-token\n',
    DATABASE_URL: 'postgres://app:database-password@db.test/x',
    NOTE: `use ghp_${filler(36)}`,
    PRIVATE_KEY_PATH: '/srv/app/key.pem',
    FORGEGATE_MAX_TOKENS: '3000000000',
    FORGEGATE_MODEL: 'anthropic/claude-sonnet-5-5',
    GIT_AUTHOR_NAME: 'Ada Lovelace',
    USE_AUTH: 'true',
  });
  expect(values).toEqual(['operator-secret', 'action-token', 'database-password', `ghp_${filler(36)}`]);
});

const KEY = `k_${createHash('sha512').update('a key').digest('base64')}`;
const base64 = (text: string): string => Buffer.from(text).toString('base64');

test.each([
  ['base64', base64(KEY)],
  ['base64, one byte in', base64(`a${KEY}\n`)],
  ['base64, two bytes in', base64(`u:${KEY}:more`)],
  ['wrapped base64', base64(`${'before '.repeat(9)}${KEY}`).replace(/.{76}/g, '$&\n')],
  ['base64url', Buffer.from(`???${KEY}`).toString('base64url')],
  ['hex', Buffer.from(KEY).toString('hex')],
  ['a URL with small letters', encodeURIComponent(KEY).replace(/%../g, (code) => code.toLowerCase())],
  ['escaped Markdown', KEY.replace('_', '\\_')],
])('hides a known value in %s', (_form, text) => {
  expect(redactValues(`got ${text} here`, [KEY])).toBe('got [redacted] here');
  expect(redactValues(`got ${text} here`, ['another-secret'])).toBe(`got ${text} here`);
});

test('wherever a text is cut, little of a secret is left', () => {
  const shows = (text: string, length: number): boolean =>
    [...KEY].some((_, at) => at + length <= KEY.length && text.includes(KEY.slice(at, at + length)));
  for (let keep = 8; keep < KEY.length; keep += 1) {
    expect(shows(clip(`key ${KEY}`, keep + 4), 6)).toBe(true);
    expect(shows(redact(clip(`key ${KEY}`, keep + 4), [KEY]), 6)).toBe(false);
    expect(shows(redact(keepEnds(`${KEY} and ${KEY}`, 2 * keep), [KEY]), 6)).toBe(false);
    expect(shows(redact(lastLines(`${KEY} ${'.'.repeat(3999 - keep)}`), [KEY]), 16)).toBe(false);
  }
});

test('a part of a secret is no reason to refuse a file', () => {
  const text = `Keys look like ${KEY.slice(0, 20)}…`;
  expect(redactValues(text, [KEY])).toBe(text);
});

test.each([
  [`https://${filler(40)}@host.test/a.git`, 'https://[redacted]@host.test/a.git'],
  [`https://${filler(40)}:x-oauth-basic@host.test`, 'https://[redacted]:[redacted]@host.test'],
  [`https://host.test/?a=1&access_token=${filler(24)}&b=2`, 'https://host.test/?a=1&access_token=[redacted]&b=2'],
  [`Authorization: Bearer ${filler(24)}`, 'Authorization: Bearer [redacted]'],
  [`sent ${base64(`x-access-token:ghs_${filler(36)}`)}`, 'sent [redacted]'],
  [`key%20sk-ant-${filler(40)}`, 'key%20[redacted]'],
  [`"key\\nAIza${filler(35)}"`, '"key\\n[redacted]"'],
  [`\u001b[31mnpm_${filler(36)}`, '\u001b[31m[redacted]'],
  [`ghp\\_${filler(36)}`, '[redacted]'],
  [clip(`use ghp_${filler(36)}`, 30), 'use [redacted]…'],
])('hides the credential in %s', (text, hidden) => {
  expect(redact(text, [])).toBe(hidden);
  expect(redact(hidden, [])).toBe(hidden);
});

test.each([
  'https://host.test/?key=name and Authorization: Bearer YOUR_ACCESS_TOKEN_HERE',
  'https://hooks.host.test/services/ is the address',
  `integrity sha512-${createHash('sha512').update('a package').digest('base64')}`,
  'a key starts with sk-ant-api03- and npm_config_regi…',
])('leaves "%s" alone, though it knows similar secrets', (text) => {
  expect(redact(text, [`sk-ant-api03-${filler(90)}`, `https://hooks.host.test/services/${filler(24)}`])).toBe(text);
});
