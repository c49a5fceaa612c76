import {
  BUGGY_PROJECT,
  checked,
  commit,
  FIXED_SOURCE,
  git,
  moveBase,
  repositoryWith,
  testFile,
} from '../../test/support/project.js';
import { FOLDER, HONEST_STEPS, type Planned, POLICY, sealRun } from '../../test/support/runs.js';

const BASE = { ...BUGGY_PROJECT, ...POLICY };
const provenance = (dir: string) => checked(dir, '--gate', 'provenance');

test("people's commits pass, and are named", async () => {
  const dir = repositoryWith(BASE);
  commit(dir, { 'src/double.js': FIXED_SOURCE });
  const { code, verdict } = await provenance(dir);
  expect([code, verdict.gates[0]?.summary]).toEqual([0, '1 commit: 1 by Contributor (as named, unproven)']);
});

test.each(['reviewer@forgegate.invalid', 'Reviewer@Forgegate.INVALID', 'review-bot@example.invalid'])(
  'a commit that only claims %s fails, with no run and no strictness',
  async (email) => {
    const dir = repositoryWith({
      ...BUGGY_PROJECT,
      '.github/forge.yml': 'identities:\n  reviewer: { name: Bot, email: review-bot@example.invalid }\n',
    });
    commit(dir, { 'README.md': 'Reviewed.\n' }, '--author', `Forge Reviewer <${email}>`);
    const { code, finding } = await provenance(dir);
    expect(code).toBe(1);
    expect(finding('provenance/unproven-role')).toMatchObject({
      message: expect.stringContaining("reviewer's e-mail"),
      fix: expect.stringContaining('--reset-author'),
    });
  },
);

test('a claim on top of a real run fails too', async () => {
  const dir = await sealRun(repositoryWith(BASE));
  commit(dir, { 'src/extra.js': '' }, '--author', 'Forge Implementer <implementer@forgegate.invalid>');
  expect((await provenance(dir)).errors).toEqual(['provenance/unproven-role']);
});

test("a sealed commit under another role's name fails", async () => {
  const dir = await sealRun(repositoryWith(BASE));
  git(dir, 'commit', '--amend', '--no-edit', '--author', 'Forge Reviewer <reviewer@forgegate.invalid>');
  expect((await provenance(dir)).errors).toEqual(['provenance/wrong-author']);
});

test.each<[string, number, string, RegExp]>([
  [
    'the implementer touching a test',
    3,
    'test/three.test.js',
    /is a test or fixture, and the implementer role may write only source/,
  ],
  ['the implementer touching the harness', 3, 'package.json', /harness/],
  ['the implementer touching the spec', 3, `${FOLDER}/spec.md`, /record/],
  ['the tester touching source', 2, 'src/double.js', /is source/],
  ['the reviewer editing an old test', 4, 'test/two.test.js', /an existing test file/],
])('%s fails, though it is signed', async (_, index, path, message) => {
  const [stage, result, files] = HONEST_STEPS[index] as Planned;
  const steps = HONEST_STEPS.with(index, [stage, result, { ...files, [path]: testFile() }]);
  const { code, errors, finding } = await provenance(await sealRun(repositoryWith(BASE), { steps }));
  expect([code, errors]).toEqual([1, ['provenance/out-of-scope']]);
  expect(finding('provenance/out-of-scope')).toMatchObject({ path, message: expect.stringMatching(message) });
});

describe('protected paths', () => {
  const policy = `${POLICY['.github/forge.yml']}provenance:\n  protected: [{ paths: [/src/], authors: [Maintainer] }]\n`;
  const listed = ['--author', 'Maintainer <1+maintainer@users.noreply.github.com>'];
  const project = () => repositoryWith({ ...BUGGY_PROJECT, '.github/forge.yml': policy });

  test('take proven roles and listed people, and the split is printed', async () => {
    const dir = await sealRun(project());
    commit(dir, { 'src/a.js': '' }, ...listed);
    commit(dir, { 'README.md': '' });
    moveBase(dir, { 'src/b.js': '' });
    git(dir, 'merge', 'main');
    const { code, verdict } = await provenance(dir);
    expect([code, verdict.gates[0]?.summary]).toEqual([
      0,
      expect.stringContaining('2 commits on protected paths: 1 by proven roles, 1 by listed people, 0 by others'),
    ]);
  });

  test('refuse anyone else, as an author, a co-author or inside a merge, until that is waived', async () => {
    const dir = project();
    commit(dir, { 'src/a.js': '' });
    commit(dir, { 'src/b.js': '' }, ...listed, '--message', 'Co-authored-by: Bot <bot@example.invalid>');
    moveBase(dir, { 'src/base.js': '' });
    git(dir, 'merge', '--no-commit', 'main');
    commit(dir, { 'src/c.js': '' });
    const { code, verdict } = await provenance(dir);
    const findings = verdict.gates[0]?.findings ?? [];
    expect([code, findings.map(({ path }) => path)]).toEqual([1, ['src/a.js', 'src/b.js', 'src/c.js']]);
    expect((await checked(dir, '--gate', 'provenance', ...findings.flatMap(({ id }) => ['--waive', id]))).code).toBe(0);
  });
});
