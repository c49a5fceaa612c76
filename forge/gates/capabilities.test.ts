import { rmSync } from 'node:fs';
import { join } from 'node:path';
import {
  AUTHOR,
  addVersion,
  DOUBLE_SPACE,
  libraryIn,
  NAIVE,
  NAME,
  newSigner,
  RIGHT,
} from '../../test/support/capabilities.js';
import { BUGGY_PROJECT, commit, forgegate, git, repositoryWith } from '../../test/support/project.js';
import { decide } from '../capabilities/decide.js';
import { report } from '../capabilities/quarantine.js';

async function judged(dir: string, ...flags: string[]) {
  const { stdout } = await forgegate(dir, ['check', '--strict', '--json', ...flags]);
  const { verdict, gates } = JSON.parse(stdout);
  return {
    verdict,
    summary: gates[0].summary,
    rules: gates.flatMap(({ findings }) => findings.map(({ rule }) => rule)),
  };
}

test('check proves the capabilities that a change touches, and refuses one that only claims to be proven', async () => {
  const dir = repositoryWith(BUGGY_PROJECT);
  const library = libraryIn(dir);
  const { definition } = await addVersion(library, RIGHT);
  expect(await judged(dir)).toEqual({ verdict: 'pass', summary: '2 capability versions proven; 1 passed', rules: [] });
  const claim = { kind: 'version', by: 'a', challenger: 'b', origin: 'engine' } as const;
  await library.append(NAME, (placement) => ({
    ...placement,
    ...claim,
    definition: { ...definition, source: ['function run() { return 1; }'] },
  }));
  expect(await judged(dir, '--gate', 'done')).toMatchObject({ verdict: 'fail', rules: ['done/capability-unproven'] });
});

test('a quarantine cannot be deleted or dismissed unseen, and binds a branch that began before it', async () => {
  const dir = repositoryWith(BUGGY_PROJECT);
  const library = libraryIn(dir);
  git(dir, 'switch', '--quiet', 'main');
  await addVersion(library, NAIVE);
  git(dir, 'branch', 'earlier', commit(dir, {}));
  await report(library, NAME, DOUBLE_SPACE, AUTHOR);
  commit(dir, {});
  rmSync(join(dir, '.forge/capabilities', (await library.require(NAME)).quarantines[0].file));
  expect(await judged(dir, '--gate', 'done')).toMatchObject({ verdict: 'fail', rules: ['done/capability-history'] });
  git(dir, 'restore', '.');
  await decide(library, { kind: 'dismiss', name: NAME, reason: 'No' }, { ...AUTHOR, signer: newSigner() });
  expect(await judged(dir, '--gate', 'done')).toMatchObject({ verdict: 'fail', rules: ['done/capability-history'] });
  git(dir, 'clean', '--force');
  git(dir, 'switch', '--quiet', 'earlier');
  await addVersion(library, `${NAIVE};`);
  expect(await judged(dir, '--gate', 'done')).toMatchObject({ verdict: 'fail', rules: ['done/capability-unproven'] });
});

test('with no usual base, an uncommitted edit of the policy still approves nothing', async () => {
  const dir = repositoryWith({ '.github/forge.yml': 'capabilities: { approvers: [ada] }' });
  git(dir, 'branch', '--move', 'main', 'trunk');
  rmSync(join(dir, '.github/forge.yml'));
  await addVersion(libraryIn(dir), RIGHT);
  expect((await forgegate(dir, ['capabilities', 'run', NAME])).stderr).toContain('waits for a person');
});

test('a change cannot name its own approver', async () => {
  const signer = newSigner();
  const dir = repositoryWith({ ...BUGGY_PROJECT, '.github/forge.yml': 'capabilities: { approvers: [ada] }' });
  const own = `keys: [{ role: any, name: ada, key: "${signer.publicKey}" }]\ncapabilities: { approvers: [ada] }`;
  git(dir, 'switch', '--quiet', '--create', 'change');
  await addVersion(libraryIn(dir, own), RIGHT);
  await decide(libraryIn(dir, own), { kind: 'approve', name: NAME, reason: 'Mine' }, { ...AUTHOR, signer });
  commit(dir, { '.github/forge.yml': own });
  expect(await judged(dir, '--gate', 'done')).toMatchObject({
    verdict: 'fail',
    rules: ['done/capability-unproven', 'done/capability-in-review'],
  });
  expect(await forgegate(dir, ['capabilities', 'run', NAME, '--payload', '"a"'])).toMatchObject({
    code: 1,
    stdout: '',
  });
});
