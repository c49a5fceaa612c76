import { namesOf } from '../facts/authorship.js';
import type { Problem } from '../model/problem.js';
import { listSome, plural } from '../model/words.js';
import { inAnySpelling } from '../policy/globs.js';
import type { GitFacts, Judgement } from './gate.js';

/** The part of `provenance` that lets only listed people and proven roles write the paths that the policy names. */
export function judgeProtectedPaths(
  { change, writtenPaths }: GitFacts,
  proven: ReadonlySet<string>,
): Judgement | undefined {
  const rules = change.policy.provenance.protected.map(({ paths, authors }) => ({
    covers: (path: string): boolean => inAnySpelling(paths)(path) !== undefined,
    authors: new Set(authors.map((author) => author.toLowerCase())),
  }));
  const split = { roles: 0, listed: 0, others: 0 };
  const problems: Problem[] = [];
  for (const { id, author, coAuthors } of change.commits) {
    const paths = (writtenPaths.get(id) ?? []).filter((path) => rules.some(({ covers }) => covers(path)));
    if (paths.length === 0) continue;
    const breaches = (proven.has(id) ? [] : [author.email, ...coAuthors]).flatMap((email) =>
      paths
        .filter((path) =>
          rules.some(({ covers, authors }) => covers(path) && !namesOf(email).some((name) => authors.has(name))),
        )
        .map((path) => ({ email, path })),
    );
    split[proven.has(id) ? 'roles' : breaches.length === 0 ? 'listed' : 'others'] += 1;
    for (const { email, path } of breaches) {
      problems.push({
        rule: 'provenance/protected-path',
        message: `${email} wrote this protected file, and is neither listed for it nor a proven role.`,
        fix: 'Have a listed person or a run make the change, or waive this finding.',
        path,
        content: change.headFiles.entries.get(path)?.objectId,
      });
    }
  }
  const total = split.roles + split.listed + split.others;
  if (total === 0) return undefined;
  const shares = [`${split.roles} by proven roles`, `${split.listed} by listed people`, `${split.others} by others`];
  return {
    summary: `${plural(total, 'commit')} on protected paths: ${listSome(shares)}`,
    problems,
    notChecked:
      split.listed > 0
        ? ["That the listed people really made their commits: an author's address is only a label."]
        : [],
  };
}
