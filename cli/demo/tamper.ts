import { editTree } from '../../forge/git/edit-tree.js';
import { type Commit, writeCommit } from '../../forge/git/history.js';
import type { Repository } from '../../forge/git/repository.js';
import { readFileAt } from '../../forge/git/trees.js';
import type { Story } from './story.js';

/**
 * Copies the commits, with an edit slipped into the last one that wrote the file, as `git rebase -i` would do it.
 * Messages, authors and the ledger stay as they were. Returns the copy's tip and the commit that was edited.
 */
export async function tamperedCopy(
  repo: Repository,
  commits: readonly Commit[],
  { path, from, to }: Story['tamper'],
): Promise<{ head: string; victim: Commit }> {
  const texts = await Promise.all(commits.map(({ id }) => readFileAt(repo, id, path)));
  const final = texts.at(-1) ?? '';
  const start = texts.findLastIndex((text) => text !== final) + 1;
  const victim = commits[start] as Commit;
  let head = victim.parents[0] as string;
  for (const { tree, subject, author } of commits.slice(start)) {
    const edited = await editTree(repo, tree, { [path]: final.replace(from, () => to) });
    head = await writeCommit(repo, { tree: edited, parents: [head], message: subject, author });
  }
  return { head, victim };
}
