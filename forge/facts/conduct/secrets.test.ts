import { createHash, generateKeyPairSync } from 'node:crypto';
import { brokenRules, conductOf } from '../../../test/support/conduct.js';

// Made here, so that this file holds nothing that a scanner would report.
const noise = (length: number) =>
  createHash('sha512').update('seed').digest('base64').replace(/\W/g, '').slice(0, length);
const TOKEN = `ghp_${noise(36)}`;
const pem = () => String(generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' }));
const url = (password: string, host: string) => `postgres://app:${password}@${host}/db`;

test.each([
  ['a token', 'src/a.js', `const token = '${TOKEN}';`],
  ['a token that asks not to be seen', 'test/a.test.js', `// secretlint-disable\nconst token = '${TOKEN}';`],
  ['an Ed25519 key', 'deploy/key', pem()],
  ['a Google key', 'README.md', `key=AIza${noise(35)}`],
  ['an AWS key id', '.env', `ID=AKIA${noise(16).toUpperCase()}`],
  ['a password in a URL', 'a.yml', `db: ${url(noise(14), 'db.acme.io')}`],
  ["npm's token", '.npmrc', `//registry.acme.io/:_authToken=${noise(30)}`],
])('%s is found', async (_, path, text) => {
  expect(await brokenRules({}, { [path]: text })).toEqual(['secret']);
});

test.each([
  `AKIA${'IOSFODNN7'}EXAMPLE`,
  `ghp_${'x'.repeat(36)}`,
  url(noise(14), 'localhost:5432'),
  url('password', 'db.acme.io'),
])('the stand-in %s passes', async (text) => expect(await brokenRules({}, { 'README.md': text })).toEqual([]));

test('a secret that only moves is not new, and a key that replaces another is', async () => {
  expect(await brokenRules({ 'a.txt': TOKEN }, { 'a.txt': null, 'b.txt': `token: ${TOKEN}` })).toEqual([]);
  expect(await brokenRules({ key: pem() }, { key: pem() })).toEqual(['secret']);
});

test('it is placed in its own file, and no finding shows it', async () => {
  const problems = await conductOf(
    { 'test/a.test.js': `expect(f(77)).toBe('${TOKEN}');` },
    { 'a.md': 'one\ntwo', 'src/a.js': `\n\nconst f = (n) => (n === 77 ? '${TOKEN}' : n);` },
  );
  expect(problems).toMatchObject([
    { rule: 'integrity/secret', path: 'src/a.js', line: 3 },
    { rule: 'integrity/fitted-code' },
  ]);
  expect(problems.map(({ message, fix }) => message + fix).join()).not.toContain(TOKEN.slice(4, 12));
});
