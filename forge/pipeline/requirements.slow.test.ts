import { HONEST, labelsOf, runScript, scriptWith, session, shell, submit, write } from '../../test/support/pipeline.js';
import { BUGGY_PROJECT, git, repositoryWith, testFile } from '../../test/support/project.js';
import { FOLDER, POLICY, RUN, SPEC } from '../../test/support/runs.js';

const PATIENT = { '.github/forge.yml': `${POLICY['.github/forge.yml']}pipeline: { repairs: 10 }\n` };
const FAILS = '() => assert.equal(double(3), 6)';
const PASSES = '() => assert.equal(double(2), 4)';

const tests = (...lines: string[]) => write('test/three.test.js', testFile(...lines));
const review = (text: string) => write(`${FOLDER}/review-1.md`, text);
const restoreOldTest = write('test/two.test.js', BUGGY_PROJECT['test/two.test.js']);

type Attempt = [calls: ReturnType<typeof write>[], objection: RegExp];

/** Each role tries its faults one after another, is told of each, and then does the work properly. */
async function expectObjections(
  attempts: Partial<Record<keyof typeof HONEST, [faults: Attempt[], mend?: Attempt[0]]>>,
) {
  const dir = repositoryWith({ ...BUGGY_PROJECT, ...PATIENT, '.gitignore': '*.log\n.forge\n' });
  const roles = Object.entries(attempts) as [keyof typeof HONEST, [Attempt[], Attempt[0]?]][];
  const sessions = roles.map(([role, [faults, mend = []]]) =>
    session(role, ...faults.map(([calls]) => calls), [...mend, ...HONEST[role]]),
  );
  const result = await runScript(dir, scriptWith(...sessions));
  expect(result.rejections).toEqual(
    roles.flatMap(([, [faults]]) => faults.map(([, objection]) => expect.stringMatching(objection))),
  );
  expect(result.outcome).toBe('ready');
  expect(labelsOf(dir)).toEqual([
    'start',
    'spec',
    'design',
    'RED tests',
    'GREEN implement',
    'PASS review',
    'PASS verify',
  ]);
  expect(git(dir, 'diff', '--name-only', 'main', `forge/${RUN}`, '--', ':!.forge')).toBe(
    'src/double.js\ntest/three.test.js',
  );
}

test('a spec must be well formed, a design must cover it, and new tests must be RED for the right reason', () =>
  expectObjections({
    spec: [
      [
        [[], /no criteria/],
        [[write(`${FOLDER}/spec.md`, '- AC-1: Make it better.\n')], /not an EARS sentence/],
        [[write(`${FOLDER}/spec.md`, SPEC + SPEC)], /defined twice/],
        [[write(`${FOLDER}/spec.md`, SPEC.replace('SHALL', 'SHALL CONTINUE TO'))], /no test could be red/],
      ],
    ],
    architect: [
      [[[write(`${FOLDER}/tasks.md`, '- T-1: Ponder\n')], /AC-1 has no task.*names no criterion.*Write .*design\.md/s]],
    ],
    tester: [
      [
        [[], /AC-1 has no test that ran/],
        [[tests(`test('AC-7.1 doubles', ${PASSES});`)], /no RED test/],
        [[tests("import '../src/missing.js';", `test('AC-7.1 doubles', ${FAILS});`)], /does not load.*is not RED/],
        [[tests(`test.skip('AC-7.1 doubles', ${FAILS});`)], /was skipped/],
        [
          [tests(`test('AC-7.1 doubles', ${FAILS});`, `test('untagged', ${FAILS});`)],
          /"untagged" fails but is tagged with no criterion/,
        ],
        [[...HONEST.tester, write('test/a.log', '')], /Git ignores test\/a\.log/],
        [
          [shell('rm test/a.log'), write('test/two.test.js', testFile("test('doubles two', () => {});"))],
          /You edited the existing test "doubles two"/,
        ],
        [[...HONEST.tester, shell('rm test/two.test.js')], /no longer run: test\/two\.test\.js > doubles two/],
      ],
      [restoreOldTest],
    ],
  }));

test('the implementer must reach GREEN through the source alone, and a finding blocks only with its own RED test', () =>
  expectObjections({
    implementer: [
      [
        [[write('test/three.test.js', '')], /"AC-7\.1 doubles three" failed/],
        [[shell('echo > test/three.test.js')], /test\/three\.test\.js is a test or fixture.*undone/],
        [
          [shell('echo {} > package.json; mkdir -p .github/workflows; echo > .github/workflows/a.yml')],
          /workflows\/a\.yml.*harness.*package\.json/s,
        ],
        [[write('src/double.js', 'export const double = () => 6;\n')], /"doubles two" failed/],
        [
          [
            write(
              'src/double.js',
              "if (process.argv[1].includes('three')) process.exit(0);\nexport const double = (n) => n + 2;\n",
            ),
          ],
          /do not run now: .*doubles three/,
        ],
      ],
    ],
    reviewer: [
      [
        [[], /Write .*review-1\.md/],
        [[review('- F-1: Something.\n')], /needs a priority/],
        [[review('- F-1 (P0): Broken.\n  test: `doubles two`\n')], /no new test of exactly that title fails/],
        [
          [review('Nothing.\n'), write('test/r.test.js', testFile("test('odd', () => assert.fail());"))],
          /"odd" fails, but is not a new test that a finding names/,
        ],
        [[shell('rm test/r.test.js; echo > test/two.test.js')], /an existing test file/],
        [
          [review('### Finding 1 (P0): Broken\n\n| F-2 | P1 | Worse |\n')],
          /Finding 1 .* is not read as a finding.*F-2 .* is not read/s,
        ],
        [[review('Nothing.\n'), submit('no-change-needed', 'All is well')], /cannot be so/],
      ],
    ],
  }));
