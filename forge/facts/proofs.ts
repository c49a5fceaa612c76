import { runFile, runNumber } from '../model/run-folder.js';
import { fullTitle, type TestCase } from '../model/tests.js';
import type { Checkbox } from '../spec/checklist.js';
import { linkingLines } from '../spec/comments.js';
import type { Criterion } from '../spec/criteria.js';
import type { Spec } from '../spec/spec.js';
import { findTags, type Tag, tagName } from '../spec/tags.js';
import type { SpecTask } from '../spec/tasks.js';
import { indexBy, nameParts } from '../syntax/language.js';
import { isOwnSpec, resolveTag, type SpecSet } from './specs.js';
import type { MayLink, TestSource, TestSources } from './test-sources.js';
import { titleFinder } from './test-titles.js';
import { linkToTools, mayNameClaim, type ToolLinks } from './tool-links.js';
import type { ClaimedSpec } from './tool-specs.js';

export interface Proof {
  spec: Spec | ClaimedSpec;
  criterion: Criterion;
  tasks: (SpecTask | Checkbox)[];
  /** Only cases that the runner reported, so a test that exists only as text is never here. */
  tests: TestCase[];
  /** Older tests that carry its id, and may have been written for it or for another spec. */
  doubtful: TestCase[];
}

export interface Trace {
  proofs: Proof[];
  /** Tags on new or changed tests that name no criterion. */
  strayTags: { tag: string; test: TestCase }[];
  /** Titles on `verified_by:` lines that no reported test has. */
  missingTests: { title: string; path: string; line: number }[];
}

/** The one place that decides which test proves which criterion. */
export async function traceCriteria(specs: SpecSet, tests: readonly TestCase[], sources: TestSources): Promise<Trace> {
  const own = specs.judged.filter(isOwnSpec);
  const claimed = specs.judged.flatMap((spec) => (isOwnSpec(spec) ? [] : [spec]));
  const all = [...own.flatMap(ownProofs), ...claimed.flatMap(claimedProofs)];
  const proofs = new Map(all.map((proof) => [proof.criterion, proof]));
  const titled = titleFinder(tests);
  for (const proof of all) proof.tests = proof.tasks.flatMap(({ verifiedBy }) => verifiedBy.flatMap(titled));

  const linkToRuns = runLinker(own, specs);
  const screens = claimed.map(mayNameClaim);
  const mayLink: MayLink = (text) =>
    (own.length > 0 && /ac[-_]\d/i.test(text)) || screens.some((screen) => screen(text));
  const strayTags: Trace['strayTags'] = [];
  for (const test of tests) {
    const { change, comments, file, line } = await sources.of(test, mayLink);
    const lines = comments.flatMap(linkingLines);
    const found = [linkToRuns([fullTitle(test), ...lines], change)];
    if (claimed.length > 0) found.push(linkToTools([...titlesOf(test), ...lines], change, claimed, specs.tools.names));
    for (const { proves, mayProve, stray } of found) {
      for (const criterion of proves) proofs.get(criterion)?.tests.push(test);
      for (const criterion of mayProve) proofs.get(criterion)?.doubtful.push(test);
      for (const tag of stray) strayTags.push({ tag, test: { ...test, file, line } });
    }
  }
  const missingTests = own.flatMap(({ run, tasks }) =>
    tasks.flatMap(({ verifiedBy, line }) =>
      verifiedBy
        .filter((title) => titled(title).length === 0)
        .map((title) => ({ title, path: runFile(run, 'tasks.md'), line })),
    ),
  );
  return { proofs: all.map((proof) => ({ ...proof, tests: [...new Set(proof.tests)] })), strayTags, missingTests };
}

function ownProofs(spec: Spec): Proof[] {
  const proofs = new Map(
    spec.criteria.map((criterion): [Criterion, Proof] => [
      criterion,
      { spec, criterion, tasks: [], tests: [], doubtful: [] },
    ]),
  );
  for (const task of spec.tasks) {
    for (const criterion of criteriaOf(task, spec)) proofs.get(criterion)?.tasks.push(task);
  }
  return [...proofs.values()];
}

function claimedProofs(spec: ClaimedSpec): Proof[] {
  return [...spec.claims].map(([criterion, { boxes }]) => ({ spec, criterion, tasks: boxes, tests: [], doubtful: [] }));
}

/** Each title by itself, and the class that ends a dotted one, since a requirement's name must be a whole title. */
function titlesOf({ suite, name }: TestCase): string[] {
  const classes = suite.flatMap((title) => (/^[\w.$]+$/.test(title) ? nameParts([title]).slice(-1) : []));
  return [...suite, ...classes, name];
}

/** Reads the `AC-1` and `AC-42.1` tags of our own format. */
function runLinker(
  judged: readonly Spec[],
  { runs, settled }: SpecSet,
): (texts: readonly string[], change: TestSource['change']) => ToolLinks {
  const byNumber = indexBy(runs, (run) => [runNumber(run) ?? '']);
  const judgedRuns = new Set(judged.map(({ run }) => run));
  const resolve = (tag: Tag): { criterion: Criterion; qualified: boolean }[] =>
    judged.flatMap((spec) => resolveTag(tag, spec) ?? []);
  return (texts, change) => {
    const links: ToolLinks = { proves: [], mayProve: [], stray: [] };
    for (const tag of judged.length > 0 ? texts.flatMap(findTags) : []) {
      const namedRuns = tag.second === undefined ? [] : (byNumber.get(tag.first) ?? []);
      let matches = resolve(tag);
      if (matches.length === 0 && tag.inIdentifier && namedRuns.length === 0) {
        matches = resolve({ ...tag, second: undefined });
      }
      // A tag that fits two specs says nothing about which of them the test is for.
      for (const { criterion, qualified } of matches.length === 1 ? matches : []) {
        // Older tests carry the same bare tags from older specs, and so can tests of an earlier run on the same issue.
        if ((qualified && namedRuns.length === 1) || change === 'changed' || settled.has(criterion))
          links.proves.push(criterion);
      }
      const namesOlderRun = namedRuns.some((run) => !judgedRuns.has(run));
      if (matches.length === 0 && change === 'changed' && !namesOlderRun) links.stray.push(tagName(tag));
    }
    return links;
  };
}

export function criteriaOf(task: SpecTask, spec: Spec): Criterion[] {
  return [...new Set(task.covers.flatMap((tag) => resolveTag(tag, spec)?.criterion ?? []))];
}

export function testsTitled(title: string, tests: readonly TestCase[]): TestCase[] {
  return titleFinder(tests)(title);
}
