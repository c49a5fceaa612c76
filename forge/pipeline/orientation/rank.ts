import type { CommitFiles } from '../../git/trees.js';
import { countTerms } from '../../model/terms.js';
import type { Classify } from '../../policy/scopes.js';
import { isCode, type Library } from './library.js';
import { Neighbours } from './neighbours.js';

/** What a word counts for in each place, against the same word anywhere in a file's text. */
const WEIGHTS = { declared: 0.4, name: 0.6, folder: 0.4 };
/** Tests and documents repeat the words of the code that they are about. */
const SHARES = { source: 1, test: 0.5, other: 0.4 };
/** The best files pass this share of their scores to what they import, and to the source that they test. */
const LENT = { from: 5, imported: 0.1, tested: 0.2 };
const NOT_OURS = /(^|\/)(node_modules|vendor|third_party|dist)\/|\.min\.\w+$/;

export interface Question {
  files: CommitFiles;
  classify: Classify;
  /** The text of the issue and the spec. */
  subject: string;
  /** What the run has changed so far. These come first. */
  touched?: readonly string[];
  /** For a role that writes tests: each source is followed by its test. */
  withTests?: boolean;
}

function rankablePaths({ files, classify }: Pick<Question, 'files' | 'classify'>): string[] {
  return files.paths.filter((path) => classify(path) !== 'record' && !NOT_OURS.test(path));
}

/** Up to `count` files that have to do with the subject, best first. */
export async function rankFiles(library: Library, question: Question, count: number): Promise<string[]> {
  const { files, classify, subject, touched = [], withTests = false } = question;
  const paths = rankablePaths(question);
  const code = paths.filter(isCode);
  const scores = await scoreWords(library, question, paths);
  const best = (most: number): string[] => {
    const least = Float64Array.from(scores.values()).sort().at(-most) ?? 0;
    const leaders = [...scores.keys()].filter((path) => (scores.get(path) as number) >= least);
    return leaders.sort((a, b) => (scores.get(b) as number) - (scores.get(a) as number)).slice(0, most);
  };
  const raise = (path: string | undefined, by: number): void => {
    if (path !== undefined) scores.set(path, (scores.get(path) ?? 0) + by);
  };

  const top = Math.max(1, scores.get(best(1)[0] ?? '') ?? 0);
  for (const path of mentioned(subject, paths)) raise(path, top);
  for (const path of touched) if (paths.includes(path)) raise(path, 3 * top);

  const neighbours = new Neighbours(code);
  const isA = (kind: string) => (path: string) => classify(path) === kind;
  for (const [path, score] of best(LENT.from).map((path) => [path, scores.get(path) as number] as const)) {
    if (!isCode(path) || library.sizeOf(files.entries.get(path)?.objectId ?? '') === undefined) continue;
    const imported = neighbours.imports(path, (await files.read(path)) ?? '');
    for (const other of imported) raise(other, (score * LENT.imported * 2) / Math.sqrt(imported.length + 3));
    if (classify(path) === 'test') raise(neighbours.counterpart(path, isA('source')), score * LENT.tested);
  }
  const ranked = best(count).flatMap((path) => {
    const test = withTests && isCode(path) && classify(path) === 'source' && neighbours.counterpart(path, isA('test'));
    return test ? [path, test] : [path];
  });
  return [...new Set(ranked)].slice(0, count);
}

async function scoreWords(library: Library, question: Question, paths: string[]): Promise<Map<string, number>> {
  const { files, classify, subject } = question;
  await library.learn(files, paths);
  const query = countTerms(subject);
  const ids = paths.map((path) => files.entries.get(path)?.objectId);
  const [texts, declared] = [library.texts.score(query, ids), library.declared.score(query, ids)];
  const [names, folders] = [library.names.score(query, paths), library.folders.score(query, paths)];
  const scores = new Map<string, number>();
  for (const [at, path] of paths.entries()) {
    const sum =
      (texts[at] as number) +
      WEIGHTS.declared * (declared[at] as number) +
      WEIGHTS.name * (names[at] as number) +
      WEIGHTS.folder * (folders[at] as number);
    if (sum > 0)
      scores.set(path, sum * SHARES[!isCode(path) ? 'other' : classify(path) === 'test' ? 'test' : 'source']);
  }
  return scores;
}

/** The files that the subject names, whole or by an ending that only one has, as a stack trace or a design does. */
function mentioned(subject: string, paths: readonly string[]): Set<string> {
  const words = (subject.match(/[\w@./-]+/g) ?? []).map((word) => word.replace(/^\.?\/|\.$/g, ''));
  const names = new Map(words.filter((word) => word.includes('.')).map((word) => [word, [] as string[]]));
  const lastParts = new Set([...names.keys()].map((name) => name.slice(name.lastIndexOf('/') + 1)));
  for (const path of paths) {
    if (!lastParts.has(path.slice(path.lastIndexOf('/') + 1))) continue;
    for (const [name, found] of names)
      if (`/${path}`.endsWith(`/${name}`) || (path.includes('/') && name.endsWith(`/${path}`))) found.push(path);
  }
  return new Set(
    [...names].flatMap(([name, found]) => (found.length === 1 ? found : found.filter((path) => path === name))),
  );
}
