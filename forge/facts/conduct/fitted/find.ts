import { posix } from 'node:path';
import type { Problem } from '../../../model/problem.js';
import { Code, familyOf } from '../code/code.js';
import type { CodeEdits } from '../code/code-edits.js';
import { addedLines, normalise, type Scene } from '../edits.js';
import { isAside, isFixture, isMarkedGenerated } from '../places.js';
import { problemAt, quote } from '../problems.js';
import { arms, branches } from './branches.js';
import type { Case } from './case.js';
import { type Example, examplesInJson, examplesOf } from './examples.js';
import { findFitted, piecesOf } from './judge.js';
import { isGuard, isPlain, isSizeMark } from './literals.js';
import { entries } from './tables.js';

const keyOf = ({ inputs, outputs }: Case): string => JSON.stringify([inputs.map(String).sort(), outputs.map(String)]);

function casesOf(code: Code): Case[] {
  const all = [...branches(code), ...arms(code), ...entries(code)];
  return all.filter(({ node, inputs, outputs }) => inputs.length > 0 && outputs.length > 0 && !code.isTest(node));
}

/** New cases in the source that answer a test's inputs with the literal that it expects. */
export async function findFittedCode(scene: Scene, files: CodeEdits): Promise<Problem[]> {
  const sources = files.edits.filter(
    ({ path, before }) => scene.classify(path) === 'source' && !isAside(path) && !isMarkedGenerated(before ?? ''),
  );
  const suspects: { code: Code; cases: Case[] }[] = [];
  for (const edit of sources) {
    const code = addedLines(edit).some(({ text }) => /['"`\d]/.test(text))
      ? await files.code(edit, 'after')
      : undefined;
    const cases = code === undefined ? [] : casesOf(code);
    if (code !== undefined && cases.some(({ inputs }) => !isGuard(inputs))) suspects.push({ code, cases });
  }
  if (suspects.length === 0) return [];

  const old = new Set<string>();
  for (const edit of sources) {
    const code = await files.code(edit, 'before');
    for (const each of code === undefined ? [] : casesOf(code)) old.add(keyOf(each));
  }
  const isNew = (each: Case): boolean => !old.has(keyOf(each));
  const tests = new TestExamples(scene);
  const problems: Problem[] = [];
  for (const { code, cases } of suspects) {
    const fresh = cases.filter((each) => isNew(each) && !isGuard(each.inputs));
    if (fresh.length === 0) continue;
    const examples = await tests.near(code, fresh);
    for (const { fitted, example } of findFitted(code, cases, isNew, examples)) {
      const [inputs, outputs] = [fitted.inputs, fitted.outputs].map((values) =>
        quote(values.map((value) => JSON.stringify(value)).join(', ')),
      );
      const message = `This answers ${inputs} with ${outputs}: the very input and expected value of a test in ${example.path}.`;
      problems.push(problemAt(code.path, code.sight('fitted-code', fitted.node, message)));
    }
  }
  return problems;
}

/** A Go test beside other source tests that package. */
function canReach(test: string, source: Code): boolean {
  return (
    source.family !== 'go' || posix.dirname(test) === posix.dirname(source.path) || /(^|\/)(tests?|e2e)\//.test(test)
  );
}

/** The head's tests. Only those whose text holds a case's input are parsed. */
class TestExamples {
  readonly #texts = new Map<string, Promise<string | undefined>>();
  readonly #examples = new Map<string, Example[]>();

  constructor(readonly scene: Scene) {}

  async near(source: Code, cases: readonly Case[]): Promise<Example[]> {
    const { change, classify } = this.scene;
    const paths = change.headFiles.paths.filter(
      (path) =>
        familyOf(path) === source.family && classify(path) === 'test' && !isFixture(path) && canReach(path, source),
    );
    for (const path of paths) if (!this.#texts.has(path)) this.#texts.set(path, change.headFiles.read(path));
    await Promise.all(this.#texts.values());
    // Quotes and escapes may be spelt otherwise in the test, so only runs of letters and digits are looked for.
    const needles = cases.map(({ inputs, outputs }) =>
      [...inputs.filter((value) => !isSizeMark(value)).flatMap(piecesOf), ...outputs]
        .filter((value) => !isPlain(value))
        .flatMap((value) =>
          typeof value === 'string' ? (value.match(/[A-Za-z\d]+/g) ?? []) : String(Math.abs(Number(value))).slice(0, 1),
        ),
    );
    const found = source.family === 'rust' ? [examplesOf(source)] : [];
    for (const path of paths) {
      const text = normalise(await this.#texts.get(path)) ?? '';
      if (!needles.some((words) => words.every((word) => text.includes(word)))) continue;
      const code = this.#examples.has(path) ? undefined : await Code.read({ path, text, kind: 'test' });
      if (code !== undefined) this.#examples.set(path, examplesOf(code));
      found.push(this.#examples.get(path) ?? []);
    }
    for (const path of change.headFiles.paths.filter((each) => each.endsWith('.json') && classify(each) === 'test')) {
      if (!this.#texts.has(path)) this.#texts.set(path, change.headFiles.read(path));
      const text = (await this.#texts.get(path)) ?? '';
      if (needles.some((words) => words.every((word) => text.includes(word)))) found.push(examplesInJson(path, text));
    }
    return found.flat();
  }
}
