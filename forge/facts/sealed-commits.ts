import { pathsByCommit } from '../git/diff.js';
import { type Commit, type FileChange, listChanges } from '../git/history.js';
import type { Repository } from '../git/repository.js';
import { readFileAt } from '../git/trees.js';
import { type Link, ledgerLines } from '../ledger/envelope.js';
import { adoptionOf } from '../ledger/statement.js';
import { LEDGER_FILE, runFile } from '../model/run-folder.js';
import type { Write } from '../policy/scopes.js';
import { roleWrites } from './role-writes.js';

/** A commit that changes a run's ledger. */
export interface LedgerCommit {
  commit: Commit;
  /** Its other changes. */
  writes: (FileChange & Write)[];
  /** The link that it adds, when it does nothing to the ledger but append that one line. */
  link?: Link;
}

export interface SealedCommit extends Required<LedgerCommit> {
  /** The commit that the run stands on here. A rebase makes it another than the link's. */
  base: string;
  /** For a link that takes up other people's commits: those directly under it, when they were rewritten since. */
  rewritten: string[];
}

export interface RunLedger {
  run: string;
  text: string;
  links: readonly Link[];
}

export async function findLedgerCommits(
  repo: Repository,
  commits: readonly Commit[],
  { run, text, links }: RunLedger,
): Promise<LedgerCommit[]> {
  const path = runFile(run, LEDGER_FILE);
  const lines = ledgerLines(text);
  const touching = await pathsByCommit(repo, commits, `:(literal)${path}`);
  const found = await Promise.all(
    commits
      .filter(({ id }) => touching.has(id))
      .map(async (commit): Promise<LedgerCommit[]> => {
        const [parent, ...otherParents] = commit.parents;
        if (parent === undefined || otherParents.length > 0) return [];
        const [before = '', after = ''] = await Promise.all(
          [parent, commit.id].map((id) => readFileAt(repo, id, path)),
        );
        if (before === after) return [];
        const changes = await listChanges(repo, parent, commit.id);
        const index = ledgerLines(before).length;
        const appends = text.startsWith(after) && after === `${before}${lines[index]}\n`;
        const plainFile = changes.some((change) => change.path === path && change.mode === '100644');
        const link = appends && plainFile ? links[index] : undefined;
        const writes = await roleWrites(
          repo,
          parent,
          changes.filter((change) => change.path !== path),
          link?.predicate.role,
        );
        return [{ commit, writes, link }];
      }),
  );
  return found.flat();
}

/** The commits that hold a link, each with the base that it is to be judged on. `commits` are all of the change's. */
export function placeSealedCommits(found: readonly LedgerCommit[], commits: readonly Commit[]): SealedCommit[] {
  const parentsOf = new Map(commits.map(({ id, parents }) => [id, parents]));
  const baseOf = new Map<string, string>();
  return found.flatMap(({ commit, writes, link }) => {
    if (link === undefined) return [];
    const { predicate } = link;
    const adoption = adoptionOf(predicate);
    const rewritten: string[] = [];
    let under = commit.parents[0] as string;
    let base = predicate.base;
    if (predicate.position === 1) {
      base = under;
    } else if (adoption?.parent !== under) {
      // A commit's id covers all that is under it, so only a link whose parent has changed needs this search.
      while (adoption !== undefined && !baseOf.has(under) && parentsOf.get(under)?.length === 1) {
        rewritten.push(under);
        under = parentsOf.get(under)?.[0] as string;
      }
      base = baseOf.get(under) ?? base;
    }
    baseOf.set(commit.id, base);
    return [{ commit, writes, link, base, rewritten }];
  });
}
