import type { Change } from '../facts/change.js';
import type { RunFacts } from '../facts/runs.js';
import type { Problem } from '../model/problem.js';
import { listSome, plural } from '../model/words.js';
import { belongsToTests, pathClassifier } from '../policy/path-kinds.js';
import { isRegeneratedIn } from '../policy/regenerated.js';

/**
 * A fixture that is made from the new code agrees with it, right or wrong, so a red test that reads one turns green
 * whatever was written. `integrity` sees that only in the base's tests, and this holds for the run's own as well.
 * There is one finding for the run, so that one waiver covers all of its snapshots.
 */
export function regeneratedFixtures({ name, commits }: RunFacts, { policy, headFiles }: Change): Problem[] {
  if (policy.regenerate.length === 0) return [];
  const classify = pathClassifier(policy);
  const found = new Set<string>();
  let hasNewCode = false;
  for (const { link, writes } of commits) {
    if (link === undefined) continue;
    const { role } = link.predicate;
    hasNewCode ||= role === 'implementer';
    const isRegenerated = isRegeneratedIn({ role, writes }, { policy, classify });
    for (const { path } of hasNewCode ? writes : []) {
      if (isRegenerated(path) && belongsToTests(policy, path, classify(path))) found.add(path);
    }
  }
  const paths = [...found].sort();
  if (paths.length === 0) return [];
  return [
    {
      rule: 'provenance/regenerated-fixture',
      message: `Run ${name} regenerated ${plural(paths.length, 'fixture')} from its own code, so the tests that read them prove nothing about it: ${listSome(paths)}.`,
      fix: 'Read their diff, and waive this finding if it is what you want. If they are code, set `source: true` on their `regenerate` entry.',
      path: paths[0],
      content: paths.map((path) => `${path} ${headFiles.entries.get(path)?.objectId}`).join('\n'),
    },
  ];
}
