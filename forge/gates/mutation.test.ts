import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { checkMutation, DELETIONS_ONLY } from '../../test/support/mutation.js';
import {
  BUGGY_PROJECT,
  checked,
  commit,
  FIXED_SOURCE,
  git,
  manifest,
  repositoryWith,
  testFile,
} from '../../test/support/project.js';
import { tempDir } from '../../test/support/temp.js';
import type { MutantFact, MutationFacts } from '../facts/mutation/facts.js';
import { mutation } from './mutation.js';

const CLAMP = {
  'src/clamp.js': 'export function clamp(n) {\n  if (n > 9) return 9;\n  return n;\n}\n',
  'test/clamp.test.js': testFile(
    "import { clamp } from '../src/clamp.js';",
    "test('keeps', () => assert.equal(clamp(1), 1));",
  ),
};

describe('on a project', () => {
  test('blocks the statement of a new module that no test needs', async () => {
    expect(
      await checkMutation({ 'package.json': manifest('node --test'), 'src/double.js': FIXED_SOURCE }, CLAMP),
    ).toMatchObject({
      code: 1,
      summary: '6 mutants: 1 killed, 1 survived, 4 not reached',
      found: ['untested-change src/clamp.js 2 - return 9;'],
    });
  });

  test('a declared refactor may rewrite an untested statement, and may not add one', async () => {
    const dir = repositoryWith({ 'package.json': manifest('node --test'), 'src/double.js': FIXED_SOURCE, ...CLAMP });
    const refactor = (body: string) => {
      commit(dir, { 'src/clamp.js': CLAMP['src/clamp.js'].replace('return 9;', body) });
      git(dir, 'commit', '--amend', '--message', 'refactor: clamp');
      return checked(dir, '--gate', 'mutation', '--strict');
    };
    expect((await refactor('return Math.min(n, 9);')).errors).toEqual([]);
    expect((await refactor('{ alarm(n); return 9; }')).errors).toEqual(['mutation/untested-change']);
  });

  test('tells a file that no test loads from one that they load a copy of', async () => {
    const source = 'export const double = (n) => n * 2;\n';
    const base = {
      ...BUGGY_PROJECT,
      'test/two.test.js': BUGGY_PROJECT['test/two.test.js'].replace('../src', '../dist'),
      'dist/double.js': source,
    };
    const tool = { 'tool/package.json': manifest('true'), 'tool/a.js': 'launch();\n' };
    const { found } = await checkMutation(base, { 'src/double.js': source, ...tool });
    expect(found).toEqual(['untested-change tool/a.js 1 - launch();', 'not-loaded src/double.js']);
  });

  test('what a test leaves behind kills nothing, and its links are not followed', async () => {
    const outside = tempDir({ 'double.js': 'mine' });
    const litter = testFile(
      "import fs from 'node:fs';",
      "test('litters', () => { fs.mkdirSync('made'); fs.rmSync('src', { recursive: true });",
      `fs.symlinkSync(${JSON.stringify(outside)}, 'src'); });`,
    );
    const base = { ...BUGGY_PROJECT, 'test/two.test.js': litter };
    const { found } = await checkMutation(base, { 'src/double.js': 'export const double = (n) => n * 2;\n' });
    expect(found).toEqual(['untested-change src/double.js 1 - n * 2\n1 + undefined']);
    expect(readFileSync(join(outside, 'double.js'), 'utf8')).toBe('mine');
  });

  test('has nothing to try in a refactor or in excluded code, and says so', async () => {
    const policy = DELETIONS_ONLY.replace('\n', '\n  exclude: [src/old/**]\n');
    const result = await checkMutation(
      { ...BUGGY_PROJECT, '.github/forge.yml': policy },
      {
        'src/double.js': 'export function double(x) {\n  return x + 2;\n}\n',
        'scripts/a.js': 'go();',
        'src/old/b.js': 'go();',
        'src/c.rb': 'go',
      },
    );
    expect(result).toMatchObject({ code: 0, status: 'skip' });
    expect(result.notChecked).toEqual(
      expect.arrayContaining([
        'Not mutated, as excluded: scripts/a.js, src/old/b.js.',
        expect.stringContaining('src/c.rb'),
      ]),
    );
  });
});

describe('the judgement', () => {
  const mutant = (outcome: MutantFact['outcome'], rest: Partial<MutantFact> = {}): MutantFact => ({
    ...{ path: 'a.js', line: 3, owner: 'f', before: 'go();', after: '', decisive: true, outcome },
    ...rest,
  });
  const judge = (mutants: MutantFact[], rest: Partial<MutationFacts> = {}) =>
    mutation({ provenByReplay: false, seconds: 60, mutants, loading: new Map(), excluded: [], unread: [], ...rest });
  const rules = (...args: Parameters<typeof judge>): string[] => judge(...args).problems.map(({ rule }) => rule);

  test.each(['untried', 'doubtful', 'unviable'] as const)('a deletion that is %s is no pass', (outcome) => {
    expect(rules([mutant('killed'), mutant(outcome)])).toEqual(['mutation/unfinished']);
  });

  test('says which notes it did not reach, with no finding', () => {
    expect(judge([mutant('killed'), mutant('untried', { decisive: false, line: 7 })])).toEqual({
      summary: '2 mutants: 1 killed, 1 not reached',
      problems: [],
      notChecked: ['1 mutant outside the sample or the time box, at a.js:7.'],
    });
  });

  test('a survivor counts for nothing until its file is known to be loaded or unused', () => {
    expect(rules([mutant('survived')], { loading: new Map([['a.js', 'unknown']]) })).toEqual(['mutation/unfinished']);
  });

  test('many functions of one file make one finding', () => {
    const survivors = ['f', 'g', 'h', 'i'].map((owner) => mutant('survived', { owner }));
    expect([rules(survivors.slice(1)).length, rules(survivors).length]).toEqual([3, 1]);
  });

  test('a waiver lapses with the code, and not with how far the time went', () => {
    const identity = (second: MutantFact): unknown => {
      const { message, content } = judge([mutant('survived'), second]).problems[0] ?? {};
      return [message, content];
    };
    expect(identity(mutant('untried', { line: 9 }))).toEqual(identity(mutant('survived')));
    expect(identity(mutant('survived', { before: 'stop();' }))).not.toEqual(identity(mutant('survived')));
  });
});
