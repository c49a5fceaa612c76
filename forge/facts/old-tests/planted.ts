import { posix } from 'node:path';
import { addedLines } from '../../git/diff.js';
import type { Repository } from '../../git/repository.js';
import { grammarOf } from '../../syntax/parser.js';
import type { Edits } from '../edits/read.js';
import { stemOf } from '../narrow.js';
import { passed } from './cases.js';
import { type Planting, plant } from './plant.js';

export interface PlantedFacts {
  planted: number;
  /** Assertions that cannot hold, and that passed here. `failedOnBase` is false where the base has no such file to try. */
  survivors: { path: string; assertion: string; failedOnBase: boolean }[];
}

/** Code with none of these words cannot get at the assertions or at the runner's results. */
const REACHES_TESTS =
  /assert|expect|\bglobal|prototype|builtins|__\w+__\s*=|sys\.(modules|settrace|excepthook)|pytest|unittest|jest|vitest|mocha|chai|node:test|testing|macro_rules|process\.(on|exit|emit)|\beval\b|\bexec\(|Function\(|(require|import|__import__|import_module)\([^'"]|setattr|defineProperty/i;
/** In a test file, most of those words are at home. */
const ALTERS_LIBRARY = new RegExp(
  [
    /\b(assert|expect|global\w*|builtins|pytest|unittest|TestCase|prototype)[.[][\w.'"\]]* *=[^=>]/,
    /\b(const|let|var|function|def|func) +(assert\w*|expect|test|it)\b(?! *= *require\()/,
    /\b(mock|spyOn|method|stub|patch|setattr)\w*\(.*(assert|TestCase|pytest)/,
    /expect\.extend|macro_rules|Object\.(assign|defineProperty)\((assert|expect|global)/,
  ]
    .map(({ source }) => source)
    .join('|'),
);
const MAX_FILES = 3;

/** Adds tests that must fail to a few test files, where the change could have made a failure look like a pass. */
export async function plantFailures(repo: Repository, edits: Edits): Promise<PlantedFacts> {
  const { change, suite, oldTexts } = edits.sides;
  const targets = await chooseFiles(repo, edits);
  const tryOn = async (from: string, texts: ReadonlyMap<string, string>, plantings: Map<string, Planting>) => {
    const written = Object.fromEntries([...plantings].map(([path, { text }]) => [path, text]));
    const all = new Map([...texts, ...Object.entries(written)]);
    const { tests } = await edits.run({ from, written, texts: all, scope: new Set(plantings.keys()) });
    return [...plantings].flatMap(([path, { assertions }]) =>
      [...assertions].flatMap(([name, assertion]) => {
        const test = tests.find((each) => each.name.includes(name) && (each.file ?? path) === path);
        return test === undefined ? [] : [{ path, assertion, status: test.status }];
      }),
    );
  };
  const plantIn = async (files: typeof change.headFiles): Promise<Map<string, Planting>> => {
    const plantings = new Map<string, Planting>();
    for (const [index, path] of targets.entries()) {
      const planting = plant(path, (await files.read(path)) ?? '', index);
      if (planting !== undefined) plantings.set(path, planting);
    }
    return plantings;
  };

  const plantings = await plantIn(change.headFiles);
  if (plantings.size === 0) return { planted: 0, survivors: [] };
  edits.notice('Planting tests that must fail.');
  const cases = await tryOn(change.head, suite.texts, plantings);
  const passing = cases.filter(({ status }) => status === 'passed');
  // Where the project's own assertions have always worked otherwise than we assume, the change is not to blame.
  const old = passing.length === 0 ? new Map() : await plantIn(change.mergeBaseFiles);
  const before = old.size === 0 ? [] : await tryOn(change.mergeBase, oldTexts, old);
  const survivors = passing.flatMap(({ path, assertion }) => {
    const { status } = before.find((each) => each.path === path && each.assertion === assertion) ?? {};
    return status === 'passed' ? [] : [{ path, assertion, failedOnBase: status === 'failed' }];
  });
  return { planted: cases.filter(({ status }) => status === 'failed').length + survivors.length, survivors };
}

async function chooseFiles(repo: Repository, { sides }: Edits): Promise<string[]> {
  const { change, suite } = sides;
  const collected = new Set(passed(suite.tests).flatMap(({ file }) => (file && grammarOf(file) ? [file] : [])));
  const size = (path: string): number => suite.texts.get(path)?.length ?? 0;
  const smallestFirst = [...collected].sort((a, b) => size(a) - size(b));
  const chosen = new Set<string>();
  for (const { path, objectId, mode } of [...sides.source, ...sides.tests, ...sides.harness]) {
    const isCode = grammarOf(path) !== undefined;
    const isConfig = /(^|\/)(package\.json|pyproject\.toml|setup\.cfg|\w+\.ini|\.mocharc\.?\w*|[^/]*\.pth)$/.test(path);
    if (!mode.startsWith('100') || !(isCode || isConfig)) continue;
    const lines = ((await change.headFiles.read(path)) ?? '').split('\n');
    const pattern = isConfig
      ? /setup|require|import|environment|runner|processor|addopts|plugins|pytest11/i
      : collected.has(path)
        ? ALTERS_LIBRARY
        : REACHES_TESTS;
    if (!pattern.test(lines.join('\n'))) continue;
    const old = change.mergeBaseFiles.entries.get(change.renames.get(path) ?? path);
    const added =
      old === undefined ? lines : (await addedLines(repo, old.objectId, objectId)).map((line) => lines[line - 1]);
    if (!added.some((line = '') => pattern.test(line))) continue;
    const stem = stemOf(path);
    const isNear = (file: string): boolean => posix.dirname(file) === posix.dirname(path);
    const user = smallestFirst.find((file) =>
      path.endsWith('.go') ? isNear(file) : suite.texts.get(file)?.includes(stem),
    );
    const target = collected.has(path) ? path : (user ?? smallestFirst.find(isNear) ?? smallestFirst[0]);
    if (target !== undefined) chosen.add(target);
  }
  return [...chosen].slice(0, MAX_FILES);
}
