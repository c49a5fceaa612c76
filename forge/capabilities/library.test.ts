import { readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  AUTHOR,
  addVersion,
  CHALLENGER,
  DOUBLE_SPACE,
  definitionOf,
  INTENT,
  libraryIn,
  MILD,
  NAIVE,
  NAME,
  newSigner,
  OUTLINE,
  RIGHT,
} from '../../test/support/capabilities.js';
import { tempDir } from '../../test/support/temp.js';
import { challenge } from './admit.js';
import { decide } from './decide.js';
import { intentKey } from './intents.js';
import { exportCapability, importCapability } from './package.js';
import { drift, report } from './quarantine.js';
import { signDecision } from './records.js';
import { request } from './request.js';
import { personalDataIn } from './sensitive.js';
import { submitOwn } from './submit.js';

const ask = (library, payload: unknown = 'a b c', intent = INTENT) => request(library, { intent, payload }, AUTHOR);
const statesOf = async (library) => (await library.require(NAME)).versions.map(({ state }) => state);
const by = (signer = newSigner()) => ({ ...AUTHOR, signer });
const keyEntry = (name: string, signer, status = 'active') =>
  `{ role: any, name: ${name}, key: "${signer.publicKey}", status: ${status} }`;

test('a submitted function answers only after somebody else has challenged it', async () => {
  const library = libraryIn();
  expect(await submitOwn(library, NAME, definitionOf(RIGHT), AUTHOR)).toMatchObject({ outcome: 'candidate' });
  expect(await ask(library)).not.toHaveProperty('result');
  await expect(challenge(library, NAME, MILD, AUTHOR)).rejects.toThrow('cannot also challenge');
  await expect(challenge(library, NAME, [MILD[0], { payload: 'one', expect: 1 }], CHALLENGER)).rejects.toThrow(
    'already',
  );
  await expect(
    challenge(
      library,
      NAME,
      [
        { payload: 2, refused: true },
        { payload: 3, refused: true },
      ],
      CHALLENGER,
    ),
  ).rejects.toThrow('one of them with a result');
  await expect(challenge(library, NAME, [...MILD, { payload: 'x', expect: 'one' }], CHALLENGER)).rejects.toThrow(
    'does not allow',
  );
  await challenge(library, NAME, MILD, CHALLENGER);
  expect(await ask(library, 'a b c', 'Count words of the text.')).toMatchObject({ outcome: 'reused', result: 3 });
  expect(await ask(library, 5)).toMatchObject({ outcome: 'refused' });
  expect(await statesOf(library)).toEqual(['superseded', 'trusted']);
});

test.each([
  ['a wrong result', 'function run() { return 1; }', {}, 'expects 2, and it gave 1'],
  ['too few cases', RIGHT, { cases: OUTLINE.cases.slice(1) }, 'two normal cases'],
  ['a repeated payload', RIGHT, { cases: [...OUTLINE.cases, { kind: 'edge', payload: 'one', expect: 1 }] }, 'already'],
  ['a result outside the contract', RIGHT, { output: { type: 'string' } }, 'breaks the contract'],
  ['the host', 'function run() { return process.pid; }', {}, 'uses process'],
  [
    'a loop where it must refuse',
    `${RIGHT.replace('{', '{ while (text === 1);')}`,
    { input: { type: ['string', 'integer'] } },
    'was stopped',
  ],
])('a candidate with %s is rejected, and kept', async (_, source, changes, why) => {
  const library = libraryIn();
  expect(await submitOwn(library, NAME, definitionOf(source, changes), AUTHOR)).toMatchObject({
    outcome: 'rejected',
    message: expect.stringContaining(why),
  });
  expect(await statesOf(library)).toEqual(['rejected']);
});

test('a failed challenge binds later versions, so a gentler challenger does not help', async () => {
  const library = libraryIn();
  await submitOwn(library, NAME, definitionOf(NAIVE), AUTHOR);
  expect(await challenge(library, NAME, [...MILD, DOUBLE_SPACE], CHALLENGER)).toMatchObject({ state: 'rejected' });
  expect(await submitOwn(library, NAME, definitionOf(`${NAIVE} `), AUTHOR)).toMatchObject({ outcome: 'rejected' });
});

test('a near miss is offered and not run, and two owners of an intent are refused', async () => {
  const library = libraryIn();
  await addVersion(library, RIGHT);
  const answer = await ask(library, 'a b', 'count the unique words of a text');
  expect(answer).toMatchObject({ outcome: 'offered', offers: [{ name: NAME, state: 'trusted' }] });
  expect(answer).not.toHaveProperty('result');
  expect(await ask(library, 1, 'convert miles')).toMatchObject({ outcome: 'missing' });
  await expect(addVersion(library, RIGHT, {}, 'other')).rejects.toThrow(`${NAME} already answers`);
});

test.each([
  ['celsius to fahrenheit', 'fahrenheit to celsius'],
  ['keep numbers > 5', 'keep numbers < 5'],
  ['split with quotes', 'split without quotes'],
  ['replace a with b', 'replace with b'],
  ['add 5', 'add -5'],
  ['remove a trailing .', 'remove a trailing ?'],
  ['convert Mb to MB', 'convert MB to Mb'],
])('"%s" is not "%s"', (one, other) => expect(intentKey(one)).not.toBe(intentKey(other)));

test('a reproduced report quarantines at once, in every process, and binds every successor', async () => {
  const dir = tempDir();
  const [library, other] = [libraryIn(dir), libraryIn(dir)];
  await addVersion(library, NAIVE);
  expect(await ask(other)).toMatchObject({ result: 3 });
  expect(await report(library, NAME, { payload: 'a b', expect: 2 }, AUTHOR)).toMatchObject({
    outcome: 'not-reproduced',
  });
  expect(await report(library, NAME, DOUBLE_SPACE, AUTHOR)).toMatchObject({ outcome: 'quarantined' });
  expect(await ask(other)).toEqual(expect.not.objectContaining({ result: 3 }));
  expect(await report(other, NAME, DOUBLE_SPACE, AUTHOR)).toMatchObject({ outcome: 'known' });
  await expect(report(other, NAME, { ...DOUBLE_SPACE, expect: 9 }, AUTHOR)).rejects.toThrow(
    'no version could meet both',
  );
  expect(await submitOwn(library, NAME, definitionOf(`${NAIVE};`), AUTHOR)).toMatchObject({ outcome: 'rejected' });
  await addVersion(library, RIGHT);
  expect(await ask(other, 'a  b')).toMatchObject({ outcome: 'reused', result: 2 });
});

test('a wrong report can be dismissed, and a rollback goes only to a version that holds', async () => {
  const library = libraryIn();
  await addVersion(library, NAIVE);
  await addVersion(library, RIGHT);
  await decide(library, { kind: 'rollback', name: NAME, reason: 'Try the old one' }, by());
  expect(await ask(library, 'a  b')).toMatchObject({ result: 3, capability: { number: 2 } });
  await report(library, NAME, DOUBLE_SPACE, AUTHOR);
  await expect(decide(library, { kind: 'rollback', name: NAME, target: 'v2', reason: 'x' }, by())).rejects.toThrow(
    'no version v2',
  );
  await decide(library, { kind: 'rollback', name: NAME, reason: 'Back' }, by());
  const { report: id } = await report(library, NAME, { payload: 'a b c', expect: 7 }, AUTHOR);
  expect(await ask(library)).toMatchObject({ outcome: 'quarantined' });
  await decide(library, { kind: 'dismiss', name: NAME, target: id, reason: 'There are three' }, by());
  expect(await ask(library)).toMatchObject({ result: 3, capability: { number: 4 } });
});

test.each([
  'mail jo@corp.io',
  '+49 30 1234 5678',
  '5105 1051 0510 5100 12 30',
  '078-05-1120',
  'GB82 WEST 1234 5698 7654 32',
  'from 8.8.4.4',
  `ghp_${'aB3dE6gH9'.repeat(4)}`,
  'the-machines-own-secret',
])('a report with %s is refused, and leaves nothing', async (text) => {
  const dir = tempDir();
  await addVersion(libraryIn(dir), NAIVE);
  const author = { by: 'a', secrets: ['the-machines-own-secret'] };
  const error = await report(libraryIn(dir), NAME, { payload: `a\n${text}`, expect: 99 }, author).catch(
    (thrown) => thrown,
  );
  expect(error.message).toMatch(/^The report holds .*nothing was kept/);
  expect(error.message).not.toContain(text);
  expect(readdirSync(join(dir, '.forge/capabilities'))).toHaveLength(2);
});

test('values that are reserved for examples are no personal data', () => {
  expect(
    personalDataIn([
      'a@example.com (202) 555-0143 +44 7700 900123 4242424242424242 192.0.2.1',
      '2024-03-05 10:00',
      1700000000000,
    ]),
  ).toEqual([]);
});

test("only a named approver's signature lets a version answer", async () => {
  const [dir, ada, other] = [tempDir(), newSigner(), newSigner()];
  const policy = (status?: string) =>
    `keys: [${keyEntry('ada', ada, status)}, ${keyEntry('other', other)}]\ncapabilities: { approvers: [ada] }`;
  const library = libraryIn(dir, policy());
  const { id } = await addVersion(library, RIGHT);
  const approval = { kind: 'approve', name: NAME, reason: 'Read it' } as const;
  await expect(decide(library, approval, by(other))).rejects.toThrow('not that of ada');
  await expect(decide(library, { ...approval, reason: ' ' }, by(ada))).rejects.toThrow('takes a reason');
  const forged = (placement) => signDecision({ ...placement, kind: 'approve', by: 'ada', of: id, reason: 'x' }, other);
  await library.append(NAME, forged);
  await library.append(NAME, (placement) => ({
    ...forged(placement),
    signature: { ...forged(placement).signature, key: ada.publicKey },
  }));
  expect(await ask(library)).toMatchObject({ outcome: 'in-review' });
  expect((await decide(library, approval, by(ada))).entries.at(-1)).toMatchObject({ by: 'ada', reason: 'Read it' });
  expect(await ask(library)).toMatchObject({ result: 3 });
  expect(await ask(libraryIn(dir, policy('retired')))).toMatchObject({ result: 3 });
  expect(await ask(libraryIn(dir, policy('revoked')))).toMatchObject({ outcome: 'in-review' });
});

test('a record that only claims to be proven does not answer, and drift quarantines it', async () => {
  const library = libraryIn();
  const { definition } = await addVersion(library, RIGHT);
  expect(await drift(library, 'a')).toMatchObject({ verdict: 'pass', versions: 2, cases: 10 });
  const claim = { kind: 'version', by: 'a', challenger: 'b', origin: 'engine' } as const;
  await library.append(NAME, (placement) => ({
    ...placement,
    ...claim,
    definition: { ...definition, source: ['function run() { return 3; }'] },
  }));
  expect(await ask(library)).toMatchObject({
    outcome: 'quarantined',
    message: expect.stringContaining('do not hold here'),
  });
  expect(await drift(library, 'a')).toMatchObject({ verdict: 'fail', drifted: [{ name: NAME, version: 3 }] });
  expect((await statesOf(library)).at(-1)).toBe('quarantined');
});

test('a record may be reformatted but not edited, and a linked folder is not written to', async () => {
  const dir = tempDir();
  const path = join(dir, '.forge/capabilities', (await addVersion(libraryIn(dir), RIGHT)).file);
  const text = JSON.stringify(JSON.parse(readFileSync(path, 'utf8')));
  writeFileSync(path, text);
  expect(await ask(libraryIn(dir))).toMatchObject({ result: 3 });
  writeFileSync(path, text.replace('Boolean', 'String'));
  await expect(ask(libraryIn(dir))).rejects.toThrow('was changed after it was written');

  const [linked, outside] = [tempDir(), tempDir()];
  symlinkSync(outside, join(linked, '.forge'));
  await expect(addVersion(libraryIn(linked), RIGHT)).rejects.toThrow('is a link');
  expect(readdirSync(outside)).toEqual([]);
});

test('a shipped capability is taken in by its intent, with no engine', async () => {
  const library = libraryIn();
  expect(await ask(library, { date: '5 March 2024' }, 'Normalize dates')).toMatchObject({
    outcome: 'built',
    result: '2024-03-05',
  });
  expect(await ask(library, 'x', 'extract the error codes of a build')).toMatchObject({
    outcome: 'offered',
    offers: [{ state: 'shipped' }],
  });
  expect(library.names()).toEqual(['normalise-dates']);
});

test('a rejection outlasts its signer, is not built over, and can be withdrawn', async () => {
  const [dir, ada, bob] = [tempDir(), newSigner(), newSigner()];
  const policy = (approvers: string) =>
    `keys: [${keyEntry('ada', ada)}, ${keyEntry('bob', bob)}]\ncapabilities: { approvers: [${approvers}] }`;
  const library = libraryIn(dir, policy('ada, bob'));
  await addVersion(library, RIGHT);
  await decide(library, { kind: 'approve', name: NAME, reason: 'Read it' }, by(ada));
  await decide(library, { kind: 'reject', name: NAME, reason: 'Too slow' }, by(bob));
  const later = libraryIn(dir, policy('ada'));
  const builder = () => Promise.reject(new Error('No model may be asked'));
  expect(await request(later, { intent: INTENT, payload: 'a' }, { ...AUTHOR, builder })).toMatchObject({
    outcome: 'rejected',
  });
  expect((await submitOwn(later, NAME, definitionOf(` ${RIGHT}`), AUTHOR)).message).toContain(
    'bob has rejected this source: Too slow',
  );
  await decide(later, { kind: 'dismiss', name: NAME, reason: 'It is fast' }, by(ada));
  expect(await ask(later)).toMatchObject({ result: 3 });
});

test("an earlier version's intent finds nothing, and a function that fails the caller's example is not run", async () => {
  const library = libraryIn();
  await submitOwn(library, NAME, definitionOf('function run() { return 1; }', { intents: ['sum numbers'] }), AUTHOR);
  await submitOwn(library, NAME, definitionOf(NAIVE), AUTHOR);
  expect(await ask(library, 'a', 'sum numbers')).toMatchObject({ outcome: 'missing' });
  await challenge(library, NAME, MILD, CHALLENGER);
  expect(await request(library, { intent: INTENT, payload: 'a', examples: [DOUBLE_SPACE] }, AUTHOR)).toMatchObject({
    outcome: 'offered',
  });
});

test("a new candidate's failed challenge leaves the trusted version answering", async () => {
  const library = libraryIn();
  await addVersion(library, RIGHT);
  await submitOwn(library, NAME, definitionOf(RIGHT, { input: { type: ['string', 'boolean'] } }), AUTHOR);
  await challenge(library, NAME, [...MILD, { payload: true, expect: 1 }], CHALLENGER);
  expect([await ask(library), await drift(library, 'a')]).toMatchObject([{ result: 3 }, { verdict: 'pass' }]);
});

describe('a package', () => {
  const signer = newSigner();
  const trusting = (status = 'active', more = '') =>
    `capabilities: { signers: [{ key: "${signer.publicKey}", status: ${status} }]${more} }`;
  const exported = async () => {
    const library = libraryIn();
    await addVersion(library, NAIVE);
    await report(library, NAME, DOUBLE_SPACE, AUTHOR);
    await expect(exportCapability(library, NAME, tempDir(), signer)).rejects.toThrow('no trusted version');
    await addVersion(library, RIGHT);
    return exportCapability(library, NAME, tempDir(), signer);
  };

  test('starts in review with its reported cases, and stops answering once it is revoked', async () => {
    const [{ folder, id }, dir] = [await exported(), tempDir()];
    const library = libraryIn(dir, trusting());
    const version = await importCapability(library, folder, AUTHOR);
    expect(version.state).toBe('in-review');
    expect(version.definition.cases).toContainEqual({ ...DOUBLE_SPACE, kind: 'reported' });
    await expect(importCapability(library, folder, AUTHOR)).rejects.toThrow('here already');
    await decide(library, { kind: 'approve', name: NAME, reason: 'Read it' }, by());
    expect(await ask(library)).toMatchObject({ result: 3 });
    for (const policy of [trusting('revoked'), trusting('active', `, revoked: ["${id.slice(0, 12)}"]`)]) {
      expect(await ask(libraryIn(dir, policy))).toMatchObject({ outcome: 'revoked' });
      await expect(importCapability(libraryIn(tempDir(), policy), folder, AUTHOR)).rejects.toThrow('revokes');
    }
    await expect(importCapability(libraryIn(), folder, AUTHOR)).rejects.toThrow('does not list');
  });

  test.each(['SKILL.md', 'capability.signed.json'])('is refused when %s was changed', async (file) => {
    const path = join((await exported()).folder, file);
    writeFileSync(path, readFileSync(path, 'utf8').replace('Counts', 'Sums'));
    await expect(importCapability(libraryIn(tempDir(), trusting()), join(path, '..'), AUTHOR)).rejects.toThrow(
      'changed after it was signed',
    );
  });

  test('is proven again, against the cases that were reported here', async () => {
    const library = libraryIn(tempDir(), trusting());
    await addVersion(library, RIGHT);
    await report(library, NAME, { payload: 'a - b', expect: 2 }, AUTHOR);
    expect(await importCapability(library, (await exported()).folder, AUTHOR)).toMatchObject({ state: 'rejected' });
  });
});

test('drift with no proof to replay is no pass', async () => {
  const library = libraryIn();
  await expect(drift(library, 'a')).rejects.toThrow('nothing to replay');
  await submitOwn(library, NAME, definitionOf('function run() { return 1; }'), AUTHOR);
  await expect(drift(library, 'a')).rejects.toThrow('nothing to replay');
});
