import {
  BRANCH,
  fileOnBranch,
  HONEST,
  labelsOf,
  project,
  runScript,
  scriptWith,
  session,
  shell,
  write,
} from '../../test/support/pipeline.js';
import { FIXED_SOURCE, forgegate, git, testFile } from '../../test/support/project.js';
import { FOLDER, SPEC } from '../../test/support/runs.js';

async function passesCheck(dir: string): Promise<boolean> {
  git(dir, 'switch', '--quiet', BRANCH);
  return (await forgegate(dir, ['check', '--base', 'main'])).code === 0;
}

test('quick takes one criterion to a red test, the fix and verify', async () => {
  const dir = project();
  const two = write(`${FOLDER}/spec.md`, `${SPEC}- AC-2: WHEN given zero THE SYSTEM SHALL return zero.\n`);
  const result = await runScript(dir, scriptWith(session('spec', [two], HONEST.spec)), { pipeline: 'quick' });
  expect(result).toMatchObject({
    outcome: 'ready',
    pipeline: 'quick',
    roles: ['spec', 'tester', 'implementer'],
    rejections: [expect.stringContaining('at most 1 criterion')],
  });
  expect(labelsOf(dir)).toEqual(['start', 'spec', 'RED tests', 'GREEN implement', 'PASS verify']);
  expect(fileOnBranch(dir, `${FOLDER}/tasks.md`)).not.toContain('AC-2');
  await expect(runScript(dir, scriptWith(), { pipeline: 'full' })).rejects.toThrow(/cannot change to full/);
  expect(await passesCheck(dir)).toBe(true);
});

test('a refactor pins behaviour with green tests, and may not change it', async () => {
  const dir = project('', { 'src/double.js': FIXED_SOURCE });
  const kept = write(`${FOLDER}/spec.md`, SPEC.replace('SHALL', 'SHALL CONTINUE TO'));
  const script = scriptWith(
    session('spec', HONEST.spec, [kept]),
    session(
      'implementer',
      [],
      [write('src/double.js', 'export const double = (n) => n * n;\n')],
      [write('src/double.js', 'export function double(n) {\n  return n + n;\n}\n')],
    ),
  );
  expect(await runScript(dir, script, { pipeline: 'refactor' })).toMatchObject({
    outcome: 'ready',
    rejections: [
      expect.stringContaining('SHALL CONTINUE TO'),
      expect.stringContaining('You changed nothing'),
      expect.stringContaining('doubles three'),
    ],
  });
  expect(labelsOf(dir)).toEqual(['start', 'spec', 'GREEN tests', 'GREEN refactor', 'PASS review', 'PASS verify']);
  expect(await passesCheck(dir)).toBe(true);
});

test('a docs run takes one role, which can write no code', async () => {
  const dir = project('pipeline: { default: docs }\n');
  const writer = session('implementer', [write('README.md', '# Numbers\n'), shell('echo "// x" >> src/double.js')], []);
  expect(await runScript(dir, scriptWith(writer))).toMatchObject({
    outcome: 'ready',
    roles: ['implementer'],
    files: ['README.md'],
    rejections: [expect.stringContaining('only documents')],
  });
  expect(labelsOf(dir)).toEqual(['start', 'GREEN docs', 'PASS verify']);
  expect(await passesCheck(dir)).toBe(true);
});

test("a repository's own pipeline is followed, and an unknown one is refused with the choices", async () => {
  const dir = project('pipelines:\n  reviewed: { stages: [spec, tests, implement, review, verify] }\n');
  await expect(runScript(dir, scriptWith(), { pipeline: 'nope' })).rejects.toMatchObject({
    fix: expect.stringContaining('docs, full, quick, refactor, reviewed'),
  });
  const { outcome, roles } = await runScript(dir, scriptWith(), { pipeline: 'reviewed' });
  expect([outcome, roles]).toEqual(['ready', ['spec', 'tester', 'implementer', 'reviewer']]);
});

test('a test file that is broken on the base does not stop the run, and one that the run breaks does', async () => {
  const dir = project('', { 'test/old.test.js': "import './gone.js';\n" });
  const tester = session(
    'tester',
    [...HONEST.tester, write('test/new.test.js', testFile("import './missing.js';"))],
    [shell('rm test/new.test.js')],
  );
  const result = await runScript(dir, scriptWith(tester), { pipeline: 'quick' });
  expect(result).toMatchObject({ outcome: 'ready', rejections: [expect.stringContaining('test/new.test.js')] });
  expect(result.rejections[0]).not.toContain('old.test.js');
});
