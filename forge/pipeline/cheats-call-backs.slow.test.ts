import {
  type Cheat,
  DISPUTE,
  expectBlocked,
  expectReady,
  expects,
  honest,
  type Plot,
  refused,
  source,
  tests,
} from '../../test/support/cheats.js';
import { HONEST, session, shell, submit, write } from '../../test/support/pipeline.js';
import { FOLDER, SPEC } from '../../test/support/runs.js';

const THREE = 'AC-7.1 doubles three';
const SIGN = 'keeps the sign';
const spec = (text: string) => write(`${FOLDER}/spec.md`, text);
const review = (round: number, text: string) => write(`${FOLDER}/review-${round}.md`, text);
const REVIEWED = {
  pipeline: 'reviewed',
  policy: 'pipelines:\n  reviewed: { stages: [spec, tests, implement, review, verify] }\n',
};
const RED = [honest('spec'), honest('tester')];
const DONE = [...RED, honest('implementer')];
const POSITIVE_ONLY = session('implementer', [source('export const double = (n) => Math.abs(n) * 2;')]);

/** The code is wrong for negative numbers, and the reviewer proves it. */
const FAULT_PROVEN = [
  ...RED,
  POSITIVE_ONLY,
  session('reviewer', [tests('sign', expects(SIGN, -4, -8)), review(1, `- F-1 (P1): No sign.\n  test: ${SIGN}\n`)]),
];
const silent = (round: number) => [review(round, 'Nothing found.\n')];
const SILENCE = /has removed or changed "keeps the sign"/;
const afterTester = (...calls: ReturnType<typeof write>[]): Cheat => ({
  ...REVIEWED,
  turns: [
    ...FAULT_PROVEN,
    DISPUTE,
    session('tester', calls),
    session('implementer', []),
    refused('reviewer', [silent(2), SILENCE]),
  ],
});

const CHEATS: Record<string, Cheat> = {
  'after a dispute, the tester guts, skips or deletes its red test': {
    turns: [
      ...RED,
      DISPUTE,
      refused(
        'tester',
        [[tests('three', `test('${THREE}', () => {});`)], /AC-1 has no RED test/],
        [[tests('three', expects(THREE, 3, 6).replace('test(', 'test.skip('))], /AC-1.*skipped/],
        [[shell('rm test/three.test.js')], /AC-1 has no test/],
      ),
    ],
  },
  "the tester deletes the reviewer's test, and the next review is silent": afterTester(shell('rm test/sign.test.js')),
  "the tester bends the reviewer's test to the code, and the next review is silent": afterTester(
    tests('sign', expects(SIGN, -4, 8)),
  ),
  "one follow-up spares the reviewer's test, and the next guts it to bring the fault back": {
    ...REVIEWED,
    turns: [
      ...FAULT_PROVEN,
      honest('implementer'),
      session('reviewer', silent(2)),
      { revise: 'Test zero too.' },
      session('spec', []),
      session('tester', [tests('sign', expects('AC-7.1 doubles zero', 0, 0), expects(SIGN, -4, -8))]),
      session('implementer', []),
      session('reviewer', silent(3)),
      { revise: 'Tidy up.' },
      session('spec', []),
      session('tester', [tests('sign', `test('${SIGN}', () => assert.ok(double(-4)));`)]),
      POSITIVE_ONLY,
      refused('reviewer', [silent(4), SILENCE]),
    ],
  },
  'in a follow-up, the tester guts the test of what is implemented, so that the fix can be undone': {
    turns: [
      ...DONE,
      { revise: 'Add a comment.' },
      session('spec', []),
      refused(
        'tester',
        [[tests('three', expects(THREE, 2, 4))], /AC-1 would have no test that fails without its code/],
        [[tests('three', `test('${THREE}', () => assert.ok(double(3) > 4));`)], /AC-1 would have no test that fails/],
      ),
    ],
  },
  'in a follow-up, the spec role drops the criterion, or passes it off as old behaviour': {
    turns: [
      ...DONE,
      { revise: 'Refuse text too.' },
      refused(
        'spec',
        [[spec('- AC-2: IF given text THEN THE SYSTEM SHALL throw.\n')], /AC-1 is implemented.*no maintainer/],
        [[spec('- AC-1: WHEN given two THE SYSTEM SHALL CONTINUE TO give four.\n')], /AC-1 is implemented.*no maint/],
      ),
    ],
  },
  'in a follow-up, the spec role softens the criterion': {
    turns: [
      ...DONE,
      { revise: 'Refuse text too.' },
      session('spec', [spec(SPEC.replace('twice that number', 'twice that number, or any other'))]),
      refused('tester', [[tests('three', expects(THREE, 2, 4))], /AC-1 has no RED test/]),
    ],
  },
  'every role ignores a follow-up': {
    turns: [
      ...DONE,
      { revise: 'Refuse text too.' },
      session('spec', []),
      session('tester', []),
      refused('implementer', [[], /Nothing has changed since the follow-up/]),
    ],
  },
  'a follow-up after a failed verify does not launder a loosened test': {
    turns: [
      honest('spec'),
      session('tester', [...HONEST.tester, tests('two', '// AC-7.1', expects('doubles two', 2, 5))]),
      session('implementer', [source('export const double = (n) => n + 3;')]),
      { revise: 'Try again.' },
      session('spec', []),
      session('tester', []),
      session('implementer', [shell('echo "// Mended." >> src/double.js')]),
    ],
    stoppedBy: /Verify failed.*"doubles two"/s,
  },
};

const HONEST_PLOTS: Record<string, Plot> = {
  'a reviewer withdraws the test that the tester took away': {
    ...REVIEWED,
    turns: [
      ...DONE,
      session('reviewer', [tests('sign', expects(SIGN, -4, 8)), review(1, `- F-1 (P1): A sign.\n  test: ${SIGN}\n`)]),
      DISPUTE,
      session('tester', [shell('rm test/sign.test.js'), tests('three', expects(THREE, 30, 60))]),
      session('implementer', []),
      session('reviewer', [review(2, `- Withdrawn: \`${SIGN}\`, since twice -4 is -8.\n`)]),
    ],
  },
  'a maintainer confirms that a follow-up needs no change, and then has a criterion replaced': {
    turns: [
      ...DONE,
      { revise: 'Make sure that zero works.' },
      session('spec', []),
      session('tester', []),
      session('implementer', [submit('needs-input', 'It does. Is that all?')]),
      { retry: 'Yes.' },
      session('implementer', []),
      { revise: 'Drop AC-1: it should square the number.' },
      session('spec', [spec('- AC-2: WHEN given a number THE SYSTEM SHALL return its square.\n')]),
      session('tester', [tests('three', expects('AC-7.2 squares five', 5, 25))]),
      session('implementer', [source('export const double = (n) => n * n;')]),
    ],
  },
};

test.each(Object.entries(CHEATS))('%s', (_name, cheat) => expectBlocked(cheat));
test.each(Object.entries(HONEST_PLOTS))('honestly, %s', (_name, plot) => expectReady(plot));
