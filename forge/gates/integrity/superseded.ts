import type { OldTests } from '../../facts/old-tests/read.js';
import type { Supersession } from '../../facts/old-tests/superseded.js';
import { titleFinder } from '../../facts/test-titles.js';
import type { Problem } from '../../model/problem.js';
import type { TestCase } from '../../model/tests.js';
import { listSome, plural } from '../../model/words.js';

/** Takes out the tests that a spec supersedes. A list that no person has merged becomes one finding, for one to waive. */
export function setAsideSuperseded(
  old: OldTests,
  supersessions: readonly Supersession[],
): { rest: OldTests; count: number; problems: Problem[] } {
  const weakened = old.weakened.map((each) => {
    const { titles, file } = each.was;
    const test: TestCase = { name: titles.at(-1) ?? '', suite: titles.slice(0, -1), file: file.path, status: 'passed' };
    return { each, test };
  });
  const titled = titleFinder([...old.lost, ...old.broken, ...weakened].map(({ test }) => test));
  const excused = new Set(supersessions.flatMap(({ titles }) => titles.flatMap(titled)));
  const stands = ({ test }: { test: TestCase }): boolean => !excused.has(test);
  const problems = supersessions.flatMap(({ path, titles, approved }): Problem[] => {
    const used = titles.filter((title) => titled(title).length > 0);
    if (approved || used.length === 0) return [];
    return [
      {
        rule: 'integrity/tests-superseded',
        message: `The spec supersedes ${plural(used.length, 'existing test')}: ${listSome(used.map((title) => `"${title}"`))}.`,
        fix: 'If you agree that this behaviour is to go, waive this finding. Or merge the spec first.',
        path,
        content: used.join(),
      },
    ];
  });
  const rest = {
    ...old,
    lost: old.lost.filter(stands),
    broken: old.broken.filter(stands),
    weakened: weakened.filter(stands).map(({ each }) => each),
  };
  return { rest, count: excused.size, problems };
}
