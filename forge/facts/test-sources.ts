import type { FileChange } from '../git/history.js';
import type { FileTree } from '../model/files.js';
import type { TestCase } from '../model/tests.js';
import type { Classify } from '../policy/scopes.js';
import { type DeclaredTests, readDeclarations } from '../syntax/declarations.js';
import { grammarOf } from '../syntax/parser.js';
import { fileFinder } from './test-files.js';

/** What the source says of a reported test. */
export interface TestSource {
  /** `unknown` when its file changed and we cannot tell whether the test did. Each caller takes the safe side. */
  change: 'changed' | 'unchanged' | 'unknown';
  comments: string[];
  /** Where it is declared, which may be known though the report does not say. */
  file?: string;
  line?: number;
}

interface SourceFile {
  head: string;
  /** Equal to `head` for a file that the change leaves alone. */
  base: string;
  declared?: Promise<DeclaredTests | undefined>;
  baseShapes?: Promise<Set<string>>;
  mayLink?: { asked: MayLink; answer: boolean };
}

interface Trees {
  files: readonly FileChange[];
  mergeBaseFiles: FileTree;
  headFiles: FileTree;
}

/** Whether a file's text could hold a tag. It saves parsing the many that cannot. */
export type MayLink = (text: string) => boolean;

/** The texts that tests are declared in. They are read before any of the change's code runs, and parsed on demand. */
export class TestSources {
  readonly #files = new Map<string, SourceFile>();
  readonly #edited: SourceFile[] = [];
  readonly #deleted = new Map<string, string>();
  #deletedShapes: Promise<Set<string>> | undefined;
  #findFile: ((test: TestCase) => string | undefined) | undefined;

  /** With `withComments`, unchanged test files are read too, for the tags in their comments. */
  static async read(trees: Trees, classify: Classify, withComments: boolean): Promise<TestSources> {
    const sources = new TestSources();
    const changed = new Set(trees.files.map(({ path }) => path));
    // Rust keeps its unit tests in the source.
    const holdsTests = (path: string): boolean => path.endsWith('.rs') || classify(path) === 'test';
    const wanted = (path: string): boolean =>
      changed.has(path)
        ? classify(path) !== 'record'
        : withComments && grammarOf(path) !== undefined && holdsTests(path);
    const deleted = trees.files.filter(({ path, status }) => status === 'deleted' && grammarOf(path) !== undefined);
    await Promise.all([
      ...trees.headFiles.paths.filter(wanted).map(async (path) => {
        const head = (await trees.headFiles.read(path)) ?? '';
        const file = { head, base: changed.has(path) ? ((await trees.mergeBaseFiles.read(path)) ?? '') : head };
        sources.#files.set(path, file);
        // A task list that mentions an old test's name does not make it a new one.
        if (file.base !== head && !/\.md$/i.test(path)) sources.#edited.push(file);
      }),
      ...deleted.map(async ({ path }) => sources.#deleted.set(path, (await trees.mergeBaseFiles.read(path)) ?? '')),
    ]);
    return sources;
  }

  /** The comments of a test in an unchanged file are read only where `mayLink` says so. */
  async of(test: TestCase, mayLink?: MayLink): Promise<TestSource> {
    const path = test.file ?? this.#fileOf(test);
    if (path === undefined) return { change: changeByName(test, this.#edited, 'unchanged'), comments: [] };
    const file = this.#files.get(path);
    const where = { comments: [], file: path, line: test.line };
    if (file === undefined) return { change: 'unchanged', ...where };
    const edited = file.head !== file.base;
    if (!edited && !worthParsing(file, mayLink)) return { change: 'unchanged', ...where };

    file.declared ??= readDeclarations(path, file.head);
    const declared = (await file.declared)?.locate(test);
    if (declared === undefined) {
      if (!edited) return { change: 'unchanged', ...where };
      // A new file that was only guessed at may not be the test's at all.
      if (test.file === undefined) return { change: 'unknown', comments: [] };
      return { change: file.base === '' ? 'changed' : changeByName(test, [file], 'unknown'), ...where };
    }
    const kept = !edited || ((await this.#existed(path, file, declared.shape)) && !hasNewParameter(test, file));
    return {
      change: kept ? 'unchanged' : 'changed',
      comments: declared.comments,
      file: path,
      line: declared.startLine,
    };
  }

  #fileOf(test: TestCase): string | undefined {
    this.#findFile ??= fileFinder(new Map([...this.#files].map(([path, { head }]) => [path, head])));
    return this.#findFile(test);
  }

  /** Renaming a file adds no test, or an old test's tags would count for a new spec. */
  async #existed(path: string, file: SourceFile, shape: string): Promise<boolean> {
    file.baseShapes ??= shapesIn([[path, file.base]]);
    if ((await file.baseShapes).has(shape)) return true;
    this.#deletedShapes ??= shapesIn([...this.#deleted]);
    return (await this.#deletedShapes).has(shape);
  }
}

function worthParsing(file: SourceFile, mayLink: MayLink | undefined): boolean {
  if (mayLink === undefined) return false;
  if (file.mayLink?.asked !== mayLink) file.mayLink = { asked: mayLink, answer: mayLink(file.head) };
  return file.mayLink.answer;
}

async function shapesIn(files: readonly [path: string, text: string][]): Promise<Set<string>> {
  const shapes = new Set<string>();
  for (const [path, text] of files) {
    const declared = text === '' ? undefined : await readDeclarations(path, text);
    for (const { shape } of declared?.declarations ?? []) shapes.add(shape);
  }
  return shapes;
}

/** A row added to a table outside the test makes a new case of an untouched function. */
function hasNewParameter({ name }: TestCase, { head, base }: SourceFile): boolean {
  const [, bracketed, subtest] = /^\w+(?:\[(.+)\]|\/(.+))$/s.exec(name) ?? [];
  const parameter = bracketed ?? subtest;
  if (parameter === undefined || base === '') return false;
  const quoted = [parameter, parameter.replaceAll('_', ' ')].flatMap((text) => [`"${text}"`, `'${text}'`]);
  return quoted.some((text) => head.includes(text)) && !quoted.some((text) => base.includes(text));
}

/** For languages that we do not parse: a name that only the new text holds belongs to a new test. */
function changeByName(
  test: TestCase,
  edited: readonly SourceFile[],
  whenAbsent: TestSource['change'],
): TestSource['change'] {
  // Runners add parameters and subtests to the declared name: `test_a[1]`, `TestA/case`, `a(int)`.
  const name = test.name.replace(/(?<=\w)[[(/].*$/s, '');
  const holders = edited.filter(({ head }) => head.includes(name));
  if (holders.length === 0) return whenAbsent;
  return holders.some(({ base }) => !base.includes(name)) ? 'changed' : 'unknown';
}
