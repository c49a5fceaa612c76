import { pathsByCommit } from '../git/diff.js';
import { type Commit, type FileChange, listChanges } from '../git/history.js';
import type { Repository } from '../git/repository.js';
import { readFileAt } from '../git/trees.js';
import { describeWrites } from '../git/writes.js';
import { RESTORE_BRANCH, stepName } from '../ledger/chain.js';
import { holdsAttestedTree } from '../ledger/content.js';
import { type Link, ledgerLines } from '../ledger/envelope.js';
import { subjectsOf } from '../ledger/seal.js';
import type { Problem } from '../model/problem.js';
import { LEDGER_FILE, runFile } from '../model/run-folder.js';
import { listSome, shortId } from '../model/words.js';
import type { Write } from '../policy/scopes.js';

/** A commit that changes a run's ledger. */
export interface LedgerCommit {
  commit: Commit;
  /** Its other changes. */
  writes: (FileChange & Write)[];
  /** The link that it adds, when it does nothing to the ledger but append that one line. */
  link?: Link;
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
        const writes = await describeWrites(
          repo,
          parent,
          changes.filter((change) => change.path !== path),
        );
        return [{ commit, writes, link: appends && plainFile ? links[index] : undefined }];
      }),
  );
  return found.flat();
}

/** The first sealed commit that does not hold what its link says. Every later one would differ too. */
export async function findAlteredCommit(
  repo: Repository,
  sealed: readonly LedgerCommit[],
  { run, links }: RunLedger,
): Promise<Problem | undefined> {
  const linkOf = new Map(sealed.map(({ commit, link }) => [commit.id, link]));
  const baseOf = new Map<string, string>();
  const placed = sealed.flatMap(({ commit, writes, link }) => {
    if (link === undefined) return [];
    const parent = commit.parents[0] as string;
    const base = link.predicate.position === 1 ? parent : (baseOf.get(parent) ?? link.predicate.base);
    baseOf.set(commit.id, base);
    return [{ commit, writes, link, parent, base }];
  });

  const faults = await Promise.all(
    placed.map(async ({ commit, writes, link, parent, base }): Promise<Problem | undefined> => {
      const { position } = link.predicate;
      const fault = (
        what: string,
        fix: string = `${RESTORE_BRANCH} Put edits of your own in a new commit on top.`,
      ): Problem => ({
        rule: 'attestation/altered-commit',
        message: `Commit ${shortId(commit.id)} (${stepName(link.predicate)}) is not what link ${position} signed: ${what}.`,
        fix,
        path: runFile(run, LEDGER_FILE),
        line: position,
      });
      const previous = links[position - 2];
      if (previous !== undefined && linkOf.get(parent) !== previous) {
        // The earlier links may already be merged; then the parent must be the very tree that they left.
        const follows = await holdsAttestedTree(repo, previous.predicate, { commit: parent, base });
        if (!follows) return fault(`another change, ${shortId(parent)}, stands between it and the step before`);
      }
      const holds = await holdsAttestedTree(repo, link.predicate, { commit: commit.id, base });
      if (base !== link.predicate.base) {
        return holds
          ? undefined
          : fault(
              'it was edited, or the rebase changed lines that the run also wrote',
              'Undo the rebase and merge the base in instead, or delete the branch and run again for a new verify.',
            );
      }
      const differing = await differingFiles(repo, writes, link);
      if (differing.length > 0) return fault(`${listSome(differing)} changed after it was sealed`);
      return holds ? undefined : fault("a file's mode was changed, or a file was removed, after it was sealed");
    }),
  );
  return faults.find((fault) => fault !== undefined);
}

async function differingFiles(repo: Repository, writes: readonly FileChange[], link: Link): Promise<string[]> {
  const digests = (subjects: Link['subjects']): Map<string, string | undefined> =>
    new Map(subjects.map(({ name, digest }) => [name, digest.sha256]));
  const signed = digests(link.subjects);
  const actual = digests(await subjectsOf(repo, writes));
  return [...new Set([...signed.keys(), ...actual.keys()])].filter((path) => signed.get(path) !== actual.get(path));
}
