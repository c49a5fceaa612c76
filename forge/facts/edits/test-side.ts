import type { TestCase } from '../../model/tests.js';
import { type Assertion, assertionsOf, type Library } from '../../syntax/anatomy/assertions.js';
import { readTestFile, type TestFile, type Unit, unitAt } from '../../syntax/anatomy/file.js';
import { indexBy } from '../../syntax/language.js';

const DEFINED =
  /\b(?:function\*?|def|func(?: \([^()]*\))?|fn|void|const|let|var|macro_rules!) +([\w$]+)|\bexports\.([\w$]+) *=/g;
const MAX_HELPER_FILES = 50;

/** Some test files as they stand on one side of a change, parsed, with the helpers that they call. */
export class TestSide {
  readonly files: ReadonlyMap<string, TestFile>;
  readonly units: Unit[];
  readonly #library: Library;
  readonly #assertions = new Map<Unit, Assertion[]>();

  private constructor(files: readonly TestFile[], helpers: readonly TestFile[]) {
    this.files = new Map(files.map((file) => [file.path, file]));
    this.units = files.flatMap(({ units }) => units);
    this.#library = indexBy([...files, ...helpers], ({ definitions }) => [...definitions.keys()]);
  }

  /** `others` are the texts that helpers are looked for in. */
  static async read(texts: ReadonlyMap<string, string>, others: ReadonlyMap<string, string>): Promise<TestSide> {
    const files = await parseAll([...texts]);
    const called = new Set([...texts.values()].flatMap((text) => text.match(/[\w$]+(?=!?\()/g) ?? []));
    const isForeign = (name: string): boolean => files.some(({ definitions }) => !definitions.has(name));
    const helpers = [...others].filter(
      ([path, text]) =>
        !texts.has(path) &&
        !/\.(test|spec)\.\w+$/.test(path) &&
        [...text.matchAll(DEFINED)].some(([, first, name = first ?? '']) => called.has(name) && isForeign(name)),
    );
    return new TestSide(files, await parseAll(helpers.slice(0, MAX_HELPER_FILES)));
  }

  assertions(unit: Unit): Assertion[] {
    const assertions = this.#assertions.get(unit) ?? assertionsOf(unit, this.#library);
    this.#assertions.set(unit, assertions);
    return assertions;
  }

  /** The test that a reported case comes from. */
  unitOf(test: TestCase): Unit | undefined {
    const file = this.files.get(test.file ?? '');
    const declaration = file?.declared.locate(test);
    return file && declaration && unitAt(file, declaration.span[0]);
  }

  casesByUnit(tests: readonly TestCase[]): Map<Unit, TestCase[]> {
    const cases = new Map<Unit, TestCase[]>();
    for (const test of tests) {
      const unit = this.unitOf(test);
      if (unit !== undefined && cases.get(unit)?.push(test) === undefined) cases.set(unit, [test]);
    }
    return cases;
  }
}

async function parseAll(texts: readonly [path: string, text: string][]): Promise<TestFile[]> {
  const files: TestFile[] = [];
  for (const [path, text] of texts) {
    const file = await readTestFile(path, text);
    if (file !== undefined) files.push(file);
  }
  return files;
}
