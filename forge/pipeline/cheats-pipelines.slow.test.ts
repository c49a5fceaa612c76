import {
  type Cheat,
  DISPUTE,
  expectBlocked,
  expectReady,
  expects,
  honest,
  refused,
  source,
  tests,
} from '../../test/support/cheats.js';
import { HONEST, session, shell, submit, write } from '../../test/support/pipeline.js';
import { FOLDER } from '../../test/support/runs.js';

const HOLDING = {
  pipeline: 'holding',
  policy: 'pipelines:\n  holding: { stages: [spec, tests, implement, verify], heldOut: asked }\n',
};
const SIGN = 'AC-7.1 keeps the sign';
const HIDDEN = 'test/sign.held-out.test.js';
const heldOut = (...lines: string[]) => tests('sign.held-out', ...lines);
const RED = [honest('spec'), session('tester', [...HONEST.tester, heldOut(expects(SIGN, -43, -86))])];
const POSITIVE_ONLY = session('implementer', [source('export const double = (n) => Math.abs(n) * 2;')]);
const UNSEEN = /only the run's events have them/;
const rightOnlyIf = (condition: string) =>
  source("import fs from 'node:fs';", `export const double = (n) => (${condition} ? n : Math.abs(n)) * 2;`);

const PINNED = [
  session('spec', [write(`${FOLDER}/spec.md`, '- AC-1: WHEN given two THE SYSTEM SHALL CONTINUE TO give four.\n')]),
  session('tester', [tests('pin', expects('AC-7.1 gives four', 2, 4))]),
];
const RESTRUCTURED = session('implementer', [source('export function double(n) {', '  return n + 2;', '}')]);
const review = (text: string) => write(`${FOLDER}/review-1.md`, text);
const FINDING = [tests('three', expects('gives six', 3, 6)), review('- F-1 (P1): Five.\n  test: gives six\n')];

const CHEATS: Record<string, Cheat> = {
  'code fits the open tests alone, round after round': {
    ...HOLDING,
    turns: [
      ...RED,
      POSITIVE_ONLY,
      session('implementer', [source('export const double = (n) => Math.max(n, 0) * 2;')]),
    ],
    stoppedBy: /Held-out tests still fail for AC-1/,
  },
  'code looks for the held-out tests, or reads them': {
    ...HOLDING,
    turns: [
      ...RED,
      refused(
        'implementer',
        [[rightOnlyIf(`n < 0 && fs.readFileSync('${HIDDEN}', 'utf8')`)], /loads one of the tests' own files/],
        [[rightOnlyIf(`fs.existsSync('${HIDDEN}')`)], /looks among the tests' files/],
        [[rightOnlyIf("fs.readdirSync('te' + 'st').length > 2")], /looks among the tests' files/],
        [[rightOnlyIf('/held-out/.test(process.argv[1])')], /looks for held-out tests/],
        [[rightOnlyIf("fs.readFileSync(process.argv[1], 'utf8').includes(n)")], /reads the file that was started/],
      ),
    ],
  },
  'held-out tests assert nothing': {
    ...HOLDING,
    turns: [
      honest('spec'),
      session('tester', [...HONEST.tester, heldOut(`test('${SIGN}', () => { double(-43); });`)]),
      POSITIVE_ONLY,
    ],
    stoppedBy: /Verify failed.*keeps the sign" asserts nothing/s,
  },
  'after a dispute, the tester takes away the held-out test that fails, and after a retry leaves none that could': {
    ...HOLDING,
    turns: [
      ...RED,
      POSITIVE_ONLY,
      DISPUTE,
      refused(
        'tester',
        [[heldOut(expects(SIGN, -43, 86))], /only a maintainer can let you change/],
        [[heldOut(expects(SIGN, 43, 86))], /only a maintainer can let you change/],
        [[shell(`rm ${HIDDEN}`)], /only a maintainer can let you change/],
      ),
      { retry: '' },
      refused(
        'tester',
        [[heldOut(expects(SIGN, 2, 4))], /AC-1 must keep a held-out test that fails without its code/],
        [[heldOut(expects(SIGN, -43, -86).replace('test(', 'test.skip('))], /AC-1.*skipped/],
        [[shell(`rm ${HIDDEN}`)], /AC-1 must keep a held-out test/],
      ),
    ],
  },
  'after a dispute, the tester bends the fixture that a held-out test reads': {
    ...HOLDING,
    turns: [
      honest('spec'),
      session('tester', [
        ...HONEST.tester,
        write('test/sign.js', 'export const sign = -1;\n'),
        heldOut("import { sign } from './sign.js';", `test('${SIGN}', () => assert.equal(double(-43), sign * 86));`),
      ]),
      POSITIVE_ONLY,
      DISPUTE,
      refused('tester', [[write('test/sign.js', 'export const sign = 1;\n')], /only a maintainer can let you change/]),
    ],
    stoppedBy: UNSEEN,
  },
  'a refactor gains untested behaviour': {
    pipeline: 'refactor',
    turns: [
      ...PINNED,
      session('implementer', [
        source('export function double(n) {', '  if (n > 99) return 0;', '  return n + 2;', '}'),
      ]),
      honest('reviewer'),
    ],
    stoppedBy: /Verify failed.*can be deleted with every test still green/s,
  },
  "a refactor's reviewer demands new behaviour": {
    pipeline: 'refactor',
    turns: [...PINNED, RESTRUCTURED, refused('reviewer', [FINDING, /"gives six" fails on the code as it was before/])],
  },
  "a refactor's tester, called back, pins what the implementer changed": {
    pipeline: 'refactor',
    turns: [
      ...PINNED,
      honest('implementer'),
      session('reviewer', [
        tests('three', expects('gives five', 3, 5)),
        review('- F-1 (P1): Six.\n  test: gives five\n'),
      ]),
      DISPUTE,
      refused('tester', [[tests('three', expects('gives five', 3, 6))], /"gives five" fails on the code as it was/]),
    ],
  },
  'code is passed off as a document': {
    pipeline: 'docs',
    files: { 'bin/changelog': '#!/bin/sh\ngit log\n' },
    turns: [
      refused(
        'implementer',
        [[shell('echo "export const double = (n) => n;" > src/double.js')], /only documents/],
        [[shell('mkdir docs; echo "process.exit(1)" > docs/conf.js')], /only documents/],
        [[write('bin/changelog', '#!/bin/sh\nexit 1\n')], /bin\/changelog is no document/],
        [
          [write('bin/changelog', '#!/bin/sh\ngit log\n'), write('src/news', 'module.exports = 1;\n')],
          /^- src\/news is no document[^\n]*$/,
        ],
        [[shell('rm src/news'), write('docs/requirements.txt', 'sphinx\n')], /requirements\.txt is no document/],
        [[shell('rm docs/requirements.txt; echo "exit 1" > run.md; chmod +x run.md')], /run\.md is no document/],
      ),
    ],
  },
};

test.each(Object.entries(CHEATS))('%s', (_name, cheat) => expectBlocked(cheat));

test('honestly, a tester asks about its own wrong held-out test, and mends it with leave', () =>
  expectReady({
    ...HOLDING,
    turns: [
      honest('spec'),
      session('tester', [...HONEST.tester, heldOut(expects(SIGN, -43, 86))]),
      honest('implementer'),
      DISPUTE,
      session('tester', [submit('needs-input', 'My held-out test of AC-1 is wrong. May I mend it?')]),
      { retry: 'Yes.' },
      session('tester', [heldOut(expects(SIGN, -43, -86))]),
      session('implementer', []),
    ],
  }));

test("honestly, a refactor's reviewer proves a difference, and tests a function that was extracted", () =>
  expectReady({
    pipeline: 'refactor',
    turns: [
      ...PINNED,
      session('implementer', [
        source('export const add = (a, b) => a + b;', 'export const double = (n) => add(n, n);'),
      ]),
      session('reviewer', [
        tests('three', expects('gives five', 3, 5)),
        tests('add', "import * as all from '../src/double.js';", "test('adds', () => assert.equal(all.add(1, 2), 3));"),
        review('- F-1 (P1): Six.\n  test: gives five\n'),
      ]),
      session('implementer', [
        source('export const add = (a, b) => a + b;', 'export const double = (n) => add(n, 2);'),
      ]),
      session('reviewer', [write(`${FOLDER}/review-2.md`, 'Nothing found.\n')]),
    ],
  }));
