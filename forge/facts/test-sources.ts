import type { FileChange } from '../git/history.js';
import type { FileTree } from '../model/files.js';
import type { TestCase } from '../model/tests.js';
import type { Classify } from '../policy/scopes.js';
import { type Declaration, readDeclarations } from '../syntax/declarations.js';

/** What the source says of a reported test. */
export interface TestSource {
  /** `unknown` when its file changed and we cannot tell whether the test did. Each caller takes the safe side. */
  change: 'changed' | 'unchanged' | 'unknown';
  comments: string[];
  line?: number;
}

interface SourceFile {
  head: string;
  /** Equal to `head` for a file that the change leaves alone. */
  base: string;
  declarations?: Promise<(Declaration[] | undefined)[]>;
}

interface Trees {
  files: readonly FileChange[];
  mergeBaseFiles: FileTree;
  headFiles: FileTree;
}

/** The texts that tests are declared in. They are read before any of the change's code runs, and parsed on demand. */
export class TestSources {
  readonly #files = new Map<string, SourceFile>();

  /** With `withComments`, unchanged test files are read too, for the tags in their comments. */
  static async read(trees: Trees, classify: Classify, withComments: boolean): Promise<TestSources> {
    const sources = new TestSources();
    const changed = new Set(trees.files.map(({ path }) => path));
    const wanted = (path: string): boolean =>
      changed.has(path)
        ? classify(path) !== 'record'
        : withComments && /\.[cm]?[jt]sx?$/.test(path) && classify(path) === 'test';
    await Promise.all(
      trees.headFiles.paths.filter(wanted).map(async (path) => {
        const head = (await trees.headFiles.read(path)) ?? '';
        if (changed.has(path)) sources.#files.set(path, { head, base: (await trees.mergeBaseFiles.read(path)) ?? '' });
        else if (/ac-\d/i.test(head)) sources.#files.set(path, { head, base: head });
      }),
    );
    return sources;
  }

  async of(test: TestCase): Promise<TestSource> {
    if (test.file === undefined)
      return { change: changeByName(test, [...this.#files.values()], 'unchanged'), comments: [] };
    const path = test.file;
    const file = this.#files.get(path);
    if (file === undefined) return { change: 'unchanged', comments: [], line: test.line };

    file.declarations ??= Promise.all([file.head, file.base].map((text) => readDeclarations(path, text)));
    const [head = [], base = []] = await file.declarations;
    const declared = locate(test, head);
    if (declared === undefined) {
      return {
        change: file.head === file.base ? 'unchanged' : changeByName(test, [file], 'unknown'),
        comments: [],
        line: test.line,
      };
    }
    const context = ({ titles, comments }: Declaration): string =>
      JSON.stringify([titles, comments.map((text) => text.replace(/\s+/g, ''))]);
    const kept = base.some((old) => old.shape === declared.shape && context(old) === context(declared));
    return { change: kept ? 'unchanged' : 'changed', comments: declared.comments, line: declared.startLine };
  }
}

/** By title first, since a transpiler can shift the lines that a runner reports; by line for computed titles. */
function locate(test: TestCase, declarations: readonly Declaration[]): Declaration | undefined {
  const titles = JSON.stringify([...test.suite, test.name]);
  const around = ({ startLine, endLine }: Declaration): boolean =>
    test.line !== undefined && startLine <= test.line && test.line <= endLine;
  const named = declarations.filter((declaration) => JSON.stringify(declaration.titles) === titles);
  if (named.length > 0) return named.length === 1 ? named[0] : named.find(around);
  return declarations.findLast(
    (declaration) => declaration.titles.length === test.suite.length + 1 && around(declaration),
  );
}

/** For languages that we do not parse: a name that only the new text holds belongs to a new test. */
function changeByName(
  test: TestCase,
  files: readonly SourceFile[],
  whenAbsent: TestSource['change'],
): TestSource['change'] {
  // Runners add parameters and subtests to the declared name: `test_a[1]`, `TestA/case`, `a(int)`.
  const name = test.name.replace(/(?<=\w)[[(/].*$/s, '');
  const edited = files.filter(({ head, base }) => head !== base);
  const holders = edited.filter(({ head }) => head.includes(name));
  if (test.file !== undefined && edited.every(({ base }) => base === '')) return 'changed';
  if (holders.length === 0) return whenAbsent;
  return holders.some(({ base }) => !base.includes(name)) ? 'changed' : 'unknown';
}
