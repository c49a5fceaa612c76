import type { TestCase } from '../../model/tests.js';
import { valuesOf } from '../../syntax/anatomy/data.js';
import { unitAt } from '../../syntax/anatomy/file.js';
import { isLiteral, leavesOf, literalsOf, tokenOf } from '../../syntax/code.js';
import { grammarOf } from '../../syntax/parser.js';
import type { Edits } from '../edits/read.js';

/**
 * Whether an old test's new form can stand in for it where the old form cannot be run to any purpose. It must have lost
 * no assertion and no value, and neither may the helpers and fixtures around it.
 */
export function intactness({ sides, tests }: Edits): (test: TestCase) => boolean {
  const fixtureChanged = sides.tests.some(({ path, status }) => status === 'modified' && grammarOf(path) === undefined);
  const present = new Set(literalsOf([...tests.now.files.values()].map(({ root }) => root)));
  const helperChanged = [...tests.old.files.values()].some((file) => {
    const modules = new Set([...file.imports.values()].map(({ module }) => `"${module}"`));
    const holdsSource = sides.inline.some(({ path }) => path === file.path);
    const shared = holdsSource
      ? []
      : leavesOf(file.root).filter((leaf) => isLiteral(leaf) && !unitAt(file, leaf.start));
    const titles = new Set(file.declared.declarations.map((each) => `"${each.titles.at(-1)}"`));
    return shared
      .map(tokenOf)
      .some((value) => ![present, modules, titles].some((known) => known.has(value)) && !isPath(value));
  });
  return (test) => {
    if (fixtureChanged || helperChanged) return false;
    const unit = tests.old.unitOf(test);
    // Go and Java compile many files as one, so an untouched test fails to load with its neighbour.
    if (unit === undefined) return !tests.old.files.has(test.file ?? '') || !/\.[cm]?[jt]sx?$/.test(test.file ?? '');
    const fate = tests.fates.get(unit);
    const values = [...(fate?.heirs ?? [])].flatMap(valuesOf);
    const isKept = (value: string): boolean => {
      const index = values.indexOf(value);
      return (index >= 0 && values.splice(index, 1).length > 0) || isPath(value);
    };
    return fate?.losses.length === 0 && valuesOf(unit).every(isKept);
  };
}

function isPath(value: string): boolean {
  return /^"\.\.?\//.test(value);
}
