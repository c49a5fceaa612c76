import { generateKeyPairSync } from 'node:crypto';
import * as fc from 'fast-check';
import { redact, secretValues } from './secrets.js';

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
