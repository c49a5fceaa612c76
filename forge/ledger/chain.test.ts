import { createPublicKey, verify } from 'node:crypto';
import fc from 'fast-check';
import { BUGGY_PROJECT, repositoryWith } from '../../test/support/project.js';
import { KEYRING, ledgerOf, POLICY, RUN, SECRET, sealRun } from '../../test/support/runs.js';
import { ROLES } from '../model/roles.js';
import { parsePolicy } from '../policy/load.js';
import { type ChainContext, readChain, unfinished } from './chain.js';
import { preAuthEncoding } from './envelope.js';
import { operatorKeyring } from './keys.js';

const { keys } = parsePolicy(POLICY['.github/forge.yml']);
const repository = { host: 'github.com', id: '1' };
let lines: string[];
beforeAll(async () => {
  lines = ledgerOf(await sealRun(repositoryWith(BUGGY_PROJECT), { repository }));
});

const read = (from: string[], context: Partial<ChainContext> = {}) =>
  readChain(`${from.join('\n')}\n`, { run: RUN, keys, repository, merged: false, ...context });
const passes = (from: string[]) => read(from).trust === 'verified' && unfinished(read(from), RUN) === undefined;

test("the signed bytes match DSSE's test vector", () => {
  expect(preAuthEncoding('http://example.com/HelloWorld', Buffer.from('hello world')).toString()).toBe(
    'DSSEv1 29 http://example.com/HelloWorld 11 hello world',
  );
});

test('a line is an in-toto statement that the listed key has signed', () => {
  const { payloadType, payload, signatures } = JSON.parse(lines[0] as string);
  const body = Buffer.from(payload, 'base64');
  const key = createPublicKey(
    `-----BEGIN PUBLIC KEY-----\n${keys.find(({ role }) => role === 'spec')?.key}\n-----END PUBLIC KEY-----\n`,
  );
  expect(verify(null, preAuthEncoding(payloadType, body), key, Buffer.from(signatures[0].sig, 'base64'))).toBe(true);
  expect(JSON.parse(body.toString())).toMatchObject({
    _type: 'https://in-toto.io/Statement/v1',
    subject: [{ name: `.forge/runs/${RUN}/spec.md` }],
    predicate: { version: 1, position: 1, previous: null, role: 'spec' },
  });
});

test('each role has its own key, and a secret gives the same keys in every release', () => {
  expect(new Set(ROLES.map((role) => KEYRING.signer(role).publicKey)).size).toBe(ROLES.length);
  expect(operatorKeyring(`${SECRET}\n`).signer('verifier').publicKey).toBe(
    'MCowBQYDK2VwAyEAETOXUbOeTQNy3RTCE15lxGfNQedBx67ah1ewPfLmmwg=',
  );
  expect(() => operatorKeyring('short')).toThrow(/at least 32/);
});

test('no change of one character leaves a chain passing', () => {
  expect(passes(lines)).toBe(true);
  const place = fc.oneof(fc.nat(), fc.integer({ min: -200, max: -1 }));
  const edit = fc.property(fc.nat(lines.length - 1), place, fc.integer({ min: 32, max: 126 }), (row, at, code) => {
    const line = [...(lines[row] as string)];
    const [before, after] = [line.at(at % line.length), String.fromCharCode(code)];
    // These only switch to base64's other alphabet, which DSSE allows.
    fc.pre(before !== after && !['+-', '/_'].includes(`${before}${after}`));
    return !passes(lines.with(row, line.with(at % line.length, after).join('')));
  });
  fc.assert(edit, { seed: 1, numRuns: 300 });
});

test('no other selection or order of the links passes', () => {
  const selection = fc.property(fc.array(fc.nat(lines.length - 1), { maxLength: 8 }), (picks) => {
    fc.pre(picks.join() !== [...lines.keys()].join());
    return !passes(picks.map((pick) => lines[pick] as string));
  });
  fc.assert(selection, {
    seed: 1,
    numRuns: 100,
    examples: [[[0, 1, 2, 3, 4]], [[0, 1, 2, 3, 4, 5, 5]], [[0, 1, 2, 3, 5]]],
  });
});

test('the URL-safe alphabet is accepted', () => {
  const urlSafe = (text: string) => text.replaceAll('+', '-').replaceAll('/', '_');
  const respelled = lines.map((line) =>
    JSON.stringify(JSON.parse(line), (key, value) => (key === 'payload' || key === 'sig' ? urlSafe(value) : value)),
  );
  expect(respelled).not.toEqual(lines);
  expect(passes(respelled)).toBe(true);
});

test('a run of another repository is refused', () => {
  expect(read(lines, { repository: { host: 'github.com', id: '2' } }).problem?.rule).toBe('attestation/foreign-run');
});

test("one role's key cannot sign for another", () => {
  const swapped = keys.map((key) => ({ ...key, role: key.role === 'verifier' ? ('spec' as const) : key.role }));
  expect(read(lines, { keys: swapped }).problem).toMatchObject({ rule: 'attestation/untrusted-key', line: 6 });
});

test.each([
  ['retired', false, 'refused'],
  ['retired', true, 'verified'],
  ['revoked', true, 'refused'],
] as const)('a %s key, merged %p: %s', (status, merged, trust) => {
  expect(read(lines, { keys: keys.map((key) => ({ ...key, status })), merged }).trust).toBe(trust);
});
