import { scanForSecrets } from '../facts/secret-scan.js';
import { readChain, unfinished } from '../ledger/chain.js';
import { type Link, sha256Hex } from '../ledger/envelope.js';
import type { FileTree } from '../model/files.js';
import { LEDGER_FILE, parseRunFile, runFile } from '../model/run-folder.js';
import { clip } from '../model/words.js';
import type { TrustedKey } from '../policy/schema.js';
import { holdsMark, type Lesson, LONGEST_LESSON } from './lesson.js';

const MOST_TESTS = 3;
const MOST_PATHS = 12;
/** So many words in a row, the same as in the issue, are a quotation and no coincidence. */
const QUOTATION = 8;

/** What a run's ledger says, before it is held against today's files. `tests` are the ledger's keys. */
export interface Teaching extends Pick<Lesson, 'id' | 'kind' | 'run' | 'paths' | 'text'> {
  tests: string[];
  links: readonly Link[];
}

export function mergedRuns({ paths }: FileTree): string[] {
  return paths.flatMap((path) => (parseRunFile(path)?.file === LEDGER_FILE ? (parseRunFile(path)?.run ?? []) : []));
}

/** What a run in the base branch teaches, or why it teaches nothing. Only its signed links are read. */
export async function teachingsOf(
  base: FileTree,
  keys: readonly TrustedKey[],
  run: string,
): Promise<Teaching[] | string> {
  const ledger = await base.read(runFile(run, LEDGER_FILE));
  if (ledger === undefined) return `The run ${run} is not in the base branch.`;
  const chain = readChain(ledger, { run, keys, merged: true });
  if (chain.trust === 'self-attested') return `The run ${run} is signed by a key that the policy does not list.`;
  const problem = chain.problem ?? unfinished(chain, run);
  if (problem !== undefined) return `The run ${run} does not verify. ${problem.message}`;

  const { links } = chain;
  const steps = links.map(({ predicate }) => predicate);
  const stages = steps.filter((step) => step.kind === 'stage');
  const next = (stage: string, after: number): Link | undefined =>
    links.slice(after).find(({ predicate }) => predicate.kind === 'stage' && predicate.stage === stage);
  const lesson = (kind: Lesson['kind'], about: unknown, text: string, tests: string[], fix?: Link): Teaching => {
    const id = `${kind}-${sha256Hex(JSON.stringify(about)).slice(0, 10)}`;
    return { id, kind, run, text, tests, paths: fix ? writtenIn([fix]) : [], links };
  };
  const lastTests = stages.findLast(({ stage }) => stage === 'tests')?.position ?? 0;
  const teachings = steps.flatMap((step): Teaching[] => {
    const [{ position }, fix] = [step, next('implement', step.position)];
    if (step.kind === 'decision') {
      const tester = next('tests', position)?.predicate;
      const red = tester?.kind === 'stage' ? tester.tests.red : [];
      return step.decision === 'revise' ? [lesson('request', [step.run.id, position], step.reason, red, fix)] : [];
    }
    const proven = (step.findings ?? []).filter(({ tests }) => tests.length > 0);
    return [
      ...proven.map(({ id, text, tests }) => lesson('finding', [step.run.id, position, id], text, tests, fix)),
      ...(step.flaky ?? []).map((test) =>
        lesson(
          'flaky',
          test,
          'This test failed and then passed on the same code. Do not bend code to it, or copy its ways.',
          [test],
        ),
      ),
    ];
  });
  const commands = stages.at(-1)?.commands ?? [];
  const passing = stages.filter(({ position }) => position >= lastTests).flatMap(({ tests }) => tests.green);
  const setup = lesson(
    'setup',
    commands,
    `These commands set the project up and tested it:\n\n${commands.map((each) => `    ${each}`).join('\n')}`,
    passing,
  );
  return [...teachings, ...(commands.length > 0 ? [setup] : [])];
}

function writtenIn(links: readonly Link[]): string[] {
  const names = links.flatMap(({ subjects }) => subjects.flatMap(({ name, digest }) => (digest.sha256 ? [name] : [])));
  return [...new Set(names)].filter((name) => !name.startsWith('.forge/'));
}

/** `undefined` when no test is left to back it, or it holds a secret. */
export async function lessonFrom(
  base: FileTree,
  { links, tests: keys, ...teaching }: Teaching,
): Promise<Lesson | undefined> {
  const tests: Lesson['tests'] = [];
  for (const key of new Set(keys)) {
    const test = tests.length < MOST_TESTS ? await locateTest(base, key, links) : undefined;
    if (test !== undefined) tests.push(test);
  }
  const text = clip(
    withoutQuotations(teaching.text, (await base.read(runFile(teaching.run, 'issue.md'))) ?? '').trim(),
    LONGEST_LESSON,
  );
  if (tests.length === 0 || !/[\p{L}\d]/u.test(text) || (await scanForSecrets('added.txt', text)).length > 0)
    return undefined;
  return { ...teaching, text, tests, paths: teaching.paths.slice(0, MOST_PATHS) };
}

/** Some runners name no file, and some make a title up from a table, so the file that holds the test is sought. */
async function locateTest(
  base: FileTree,
  key: string,
  links: readonly Link[],
): Promise<Lesson['tests'][number] | undefined> {
  const [first = '', ...rest] = key.split(' > ');
  const hasFile = rest.length > 0 && (await base.read(first)) !== undefined;
  const [title, name] = [hasFile ? rest.join(' > ') : key, rest.at(-1) ?? first];
  const declared =
    name
      .split('::')
      .at(-1)
      ?.replace(/[[(/].*/s, '') ?? '';
  const marks = [name, ...(/^\w{6,}$/.test(declared) ? [declared] : [])];
  const testers = links.filter(({ predicate }) => predicate.kind === 'stage' && predicate.stage !== 'implement');
  for (const file of hasFile ? [first] : writtenIn(testers)) {
    const source = await base.read(file);
    const sealed = links.flatMap(({ subjects }) => subjects).findLast((subject) => subject.name === file);
    const isAsSealed = hasFile && source !== undefined && sealed?.digest.sha256 === sha256Hex(source);
    const mark = marks.find((each) => holdsMark(source, each)) ?? (isAsSealed ? longestStart(source, name) : undefined);
    if (mark !== undefined) return { file, title, mark };
  }
  return undefined;
}

function longestStart(source: string | undefined, title: string): string {
  const words = title.split(' ');
  while (words.length > 0 && !holdsMark(source, words.join(' '))) words.pop();
  return words.join(' ');
}

/** Anyone can write an issue, and a role may have repeated its words. They must not reach every later run that way. */
function withoutQuotations(text: string, issue: string): string {
  const wordsOf = (source: string): RegExpExecArray[] => [...source.matchAll(/[\p{L}\d]+/gu)];
  const phraseAt = (words: RegExpExecArray[], at: number): string =>
    words
      .slice(at, at + QUOTATION)
      .join(' ')
      .toLowerCase();
  const [theirs, ours] = [wordsOf(issue), wordsOf(text)];
  const phrases = new Set(theirs.map((_, at) => phraseAt(theirs, at)));
  let [kept, from] = ['', 0];
  for (let at = 0; at + QUOTATION <= ours.length; at += 1) {
    if (!phrases.has(phraseAt(ours, at))) continue;
    const [start, last] = [ours[at], ours[at + QUOTATION - 1]] as [RegExpExecArray, RegExpExecArray];
    if (start.index >= from) kept += `${text.slice(from, start.index)}[…]`;
    from = last.index + last[0].length;
  }
  return kept + text.slice(from);
}
