import { BUGGY_PROJECT, checked, commit, git, repositoryWith } from '../../test/support/project.js';
import { HONEST_STEPS, type Planned, POLICY, sealRun } from '../../test/support/runs.js';
import { writeFiles } from '../../test/support/temp.js';

const provenance = (dir: string, ...flags: string[]) => checked(dir, '--gate', 'provenance', ...flags);
const project = (settings: string, files = {}) =>
  repositoryWith({ ...BUGGY_PROJECT, ...files, '.github/forge.yml': `${POLICY['.github/forge.yml']}${settings}\n` });
const withFiles = (index: number, more: Record<string, string>) => {
  const [stage, result, files] = HONEST_STEPS[index] as Planned;
  return HONEST_STEPS.with(index, [stage, result, { ...files, ...more }]);
};

test("a denied path blocks however it is changed, by the base's policy, until that very change is waived", async () => {
  const dir = project('pathRules: { deny: [{ paths: [db], text: Applied already. }] }', {
    'db/1': 'one',
    'db/2': 'two',
  });
  git(dir, 'mv', 'db/1', 'src/1');
  git(dir, 'rm', 'db/2');
  commit(dir, { 'DB./3': 'three', '.github/forge.yml': '' });
  const { code, verdict } = await provenance(dir);
  const findings = verdict.gates[0]?.findings ?? [];
  expect([code, findings.map(({ path, message }) => `${path} ${message}`)]).toEqual([
    1,
    [
      'DB./3 The change adds this file, which the policy denies: Applied already.',
      expect.stringMatching(/^db\/1 The change deletes/),
      expect.stringMatching(/^db\/2 The change deletes/),
    ],
  ]);
  const waivers = findings.flatMap(({ id }) => ['--waive', id]);
  expect((await provenance(dir, ...waivers)).code).toBe(0);
  writeFiles(dir, { 'DB./3': 'other' });
  expect((await provenance(dir, ...waivers)).errors).toEqual(['provenance/denied-path']);
});

test('uncommitted work is held to the rules, and what they require is shown as not checked', async () => {
  const dir = project('pathRules: { deny: [{ paths: [db], text: No. }], require: [{ paths: [src], text: Log it. }] }');
  writeFiles(dir, { 'db/1': '', 'src/a.js': '' });
  const { errors, verdict } = await provenance(dir);
  expect(errors).toEqual(['provenance/denied-path']);
  expect(verdict.evidence.notChecked).toContainEqual(expect.stringContaining('"Log it."'));
});

test("a rule for a role binds that role's sealed commit, and no person", async () => {
  const dir = await sealRun(project('pathRules: { deny: [{ paths: [src], text: No., roles: [implementer] }] }'));
  commit(dir, { 'src/mine.js': '' });
  expect((await provenance(dir)).verdict.gates[0]?.findings).toMatchObject([
    { rule: 'provenance/denied-path', path: 'src/double.js', message: expect.stringContaining('implementer role') },
  ]);
});

test.each<[string, Planned[], string[]]>([
  ['with its trigger', withFiles(3, { 'package.json': '{}', 'yarn.lock': '' }), []],
  ['without its trigger', withFiles(3, { 'yarn.lock': '' }), ['provenance/out-of-scope']],
  ['as a fixture from new code', withFiles(3, { 'golden/a': '' }), ['provenance/regenerated-fixture']],
  ['as a fixture from the old code', withFiles(2, { 'golden/a': '' }), []],
  ["as code in the tester's commit", withFiles(2, { 'gen/a.js': '' }), ['provenance/out-of-scope']],
  ['as a protected lockfile', withFiles(3, { 'package.json': '{}', 'go.sum': '' }), ['provenance/out-of-scope']],
])('a regenerated file, %s', async (_, steps, errors) => {
  const settings = `
roles: { implementer: { scope: { add: [package.json] } } }
provenance: { protected: [{ paths: [go.sum] }] }
regenerate:
  - { command: a, paths: [yarn.lock, go.sum], when: [package.json] }
  - { command: b, paths: [golden] }
  - { command: c, paths: [gen], source: true }`;
  expect((await provenance(await sealRun(project(settings), { steps }))).errors).toEqual(errors);
});

test('a policy that names a prompt file which is not there is reported', async () => {
  const dir = repositoryWith(BUGGY_PROJECT);
  commit(dir, { '.github/forge.yml': 'roles: { spec: { prompt: { file: lost.md } } }' });
  const { verdict } = await checked(dir, '--gate', 'integrity');
  expect(verdict.gates[0]?.findings.map(({ message }) => message)).toContainEqual(
    expect.stringContaining('`lost.md`, which is missing or a link'),
  );
});
