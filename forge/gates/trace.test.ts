import { BUGGY_PROJECT, checked, commit, FIXED_SOURCE, repositoryWith, testFile } from '../../test/support/project.js';
import { FOLDER, SPEC, TASKS } from '../../test/support/runs.js';
import { judged } from '../../test/support/trace.js';

const body = '() => assert.equal(double(3), 6)';

async function traced(change: Record<string, string>, base: Record<string, string> = {}, flags = ['--strict']) {
  const dir = repositoryWith({ ...BUGGY_PROJECT, 'src/double.js': FIXED_SOURCE, ...base });
  commit(dir, { [`${FOLDER}/spec.md`]: SPEC, [`${FOLDER}/tasks.md`]: TASKS, ...change });
  return checked(dir, '--gate', 'trace', ...flags);
}
const withTests = (...lines: string[]) => ({ 'test/new.test.js': testFile(...lines) });

test.each([
  ['a bare tag', [`test('AC-1 doubles', ${body});`]],
  ["a tag with the run's number", [`test('doubles (AC-7.1)', ${body});`]],
  ['a tag in an identifier', [`test('test_ac_1_2_and_3', ${body});`]],
  ['a tag on its group', [`describe('AC-1', () => { test('doubles', ${body}); });`]],
  ['a comment directly above', ['// Covers AC-1,', '// and more.', `test('doubles', ${body});`]],
  [
    'a comment above a computed title',
    ['for (const n of [3]) {', '  /* AC-1 */', `  test('doubles ' + n, ${body});`, '}'],
  ],
])('%s links a test', async (_, lines) => {
  const { code, verdict } = await traced(withTests(...lines));
  expect(code).toBe(0);
  expect(verdict.evidence.criteria).toMatchObject([{ id: 'AC-1', tests: [{ after: 'passed' }] }]);
});

test('verified_by links a test that the change leaves alone', async () => {
  const { code, verdict } = await traced({
    [`${FOLDER}/tasks.md`]: '## T-1 Multiply\n\ncovers: AC-1\nverified_by: `doubles two`\n',
  });
  expect([code, verdict.evidence.criteria[0]?.tests[0]?.title]).toEqual([0, 'doubles two']);
});

test.each([
  ['a loose comment', ['// AC-1', '', `test('doubles', ${body});`]],
  ['a commented-out test above a real one', [`// test('AC-1 doubles', ${body});`, `test('other', ${body});`]],
  ['a reminder', ['// TODO: AC-1', `test('other', ${body});`]],
  ['a comment that trails other code', ['const x = 1; // AC-1', `test('other', ${body});`]],
  ['a test that is never reached', [`if (false) test('AC-1 doubles', ${body});`, `test('other', ${body});`]],
  ['an empty group', ["describe('AC-1', () => {});", `test('other', ${body});`]],
  ['a longer number', [`test('AC-10 doubles', ${body});`]],
])('%s proves nothing', async (_, lines) => {
  const { code, finding } = await traced(withTests(...lines));
  expect(code).toBe(1);
  expect(finding('trace/no-test')).toMatchObject({
    path: `${FOLDER}/spec.md`,
    line: 1,
    fix: expect.stringContaining('AC-7.1'),
  });
});

test.each(['skip', 'todo'])('a %s test fails the trace, even beside one that passes', async (kind) => {
  const { errors, finding } = await traced(
    withTests(`test.${kind}('AC-1 doubles', ${body});`, `test('AC-1 too', ${body});`),
  );
  expect(errors).toEqual(['trace/test-not-passed']);
  expect(finding('trace/test-not-passed')).toMatchObject({
    path: 'test/new.test.js',
    message: expect.stringContaining('was skipped'),
  });
});

test("an older spec's bare tag does not count, even when its file is edited", async () => {
  const old = `test('AC-1 from an older spec', ${body});`;
  const { errors } = await traced(withTests(old, `test('untagged', ${body});`), withTests(old));
  expect(errors).toEqual(['trace/no-test']);
});

test('nor does the tag of an earlier run on the same issue', async () => {
  const { errors } = await traced(
    {},
    { ...withTests(`test('AC-7.1 old', ${body});`), '.forge/runs/7-first-try/spec.md': SPEC },
  );
  expect(errors).toEqual(['trace/no-test']);
});

test('the trace is total in both directions', async () => {
  const { errors } = await traced({
    ...withTests(`test('AC-1 AC-2 AC-9 doubles', ${body});`),
    [`${FOLDER}/spec.md`]: `${SPEC}- AC-2: THE SYSTEM SHALL be kind.\n`,
    [`${FOLDER}/tasks.md`]: `${TASKS}- T-2: Tidy up\n- T-3: Dream (AC-5)\n`,
  });
  expect(errors).toEqual(['trace/no-task', 'trace/loose-task', 'trace/unknown-criterion', 'trace/unknown-criterion']);
});

test('a spec with no criteria is no pass', async () => {
  expect((await traced({ [`${FOLDER}/spec.md`]: 'Do it well.\n', [`${FOLDER}/tasks.md`]: '' })).errors).toEqual([
    'trace/no-criteria',
  ]);
});

test('the policy can demand one-to-one', async () => {
  const tests = withTests(`test('AC-1 a', ${body});`, `test('AC-1 b', ${body});`);
  expect((await traced(tests, { '.github/forge.yml': 'trace: { oneToOne: true }\n' })).errors).toEqual([
    'trace/not-one-to-one',
  ]);
});

test('without strict, an incomplete trace warns', async () => {
  expect(await traced({}, {}, [])).toMatchObject({ code: 0, warnings: ['trace/no-test'] });
});

describe('hand-written specs', () => {
  const own = (spec: string, tasks = TASKS, folder = FOLDER) => ({
    [`${folder}/spec.md`]: spec,
    [`${folder}/tasks.md`]: tasks,
  });
  const tagged = withTests(`test('AC-1 doubles', ${body});`);
  const cases = [{ name: 'AC-1 doubles', file: 'test/new.test.js' }];

  test.each([
    ['- AC-2 Users SHALL log in', ['trace/not-ears', 'trace/no-task', 'trace/no-test']],
    ['- AC-2a: WHEN a THE SYSTEM SHALL b.', ['trace/unreadable-spec']],
    ['\n| AC-2 | WHEN a THE SYSTEM SHALL b |', ['trace/unreadable-spec']],
  ])('%p is not dropped in silence', async (line, rules) => {
    expect((await judged({}, { ...own(SPEC + line), ...tagged }, cases)).rules).toEqual(rules);
  });

  test('verified_by must name a test that ran', async () => {
    const head = { ...own(SPEC, `${TASKS}  verified_by: \`gone\`\n`), ...tagged };
    expect((await judged({}, head, cases)).rules).toEqual(['trace/unknown-test']);
  });

  test('one bare tag does not prove two specs', async () => {
    const head = { ...own(SPEC), ...own(SPEC, TASKS, '.forge/runs/8-other'), ...tagged };
    expect((await judged({}, head, cases)).proven).toEqual([]);
  });

  test('a merged criterion keeps its older test until its own words change', async () => {
    const base = { ...own(SPEC), ...tagged };
    expect((await judged(base, { ...base, ...own(`# A title\n\n${SPEC}`) }, cases)).rules).toEqual([]);
    expect((await judged(base, { ...base, ...own(SPEC.replace('twice', 'thrice')) }, cases)).rules).toEqual([
      'trace/no-test',
    ]);
  });
});
