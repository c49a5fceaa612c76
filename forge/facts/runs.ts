import type { Repository } from '../git/repository.js';
import { type Chain, RESTORE_BRANCH, readChain, stepName } from '../ledger/chain.js';
import type { Link } from '../ledger/envelope.js';
import type { Problem } from '../model/problem.js';
import type { RepositoryId } from '../model/repository.js';
import { LEDGER_FILE, parseRunFile, runFile } from '../model/run-folder.js';
import type { Change } from './change.js';
import { findLaterChanges, findUnattestedCommits, type LaterChanges } from './later-changes.js';
import { findAlteredCommit, findLedgerCommits, type LedgerCommit } from './sealed-commits.js';

/** A ledger that the change adds or extends, held against its commits. */
export interface RunFacts {
  name: string;
  /** Refused as well when a commit does not hold what its link says. */
  chain: Chain;
  commits: LedgerCommit[];
  /** Links that have no commit of their own, in a flow where that is expected. */
  squashed: Link[];
  later: LaterChanges;
}

export interface LedgerFacts {
  runs: RunFacts[];
  /** The base's ledgers that the change removes or rewrites. */
  damaged: { name: string; how: 'run-deleted' | 'ledger-deleted' | 'rewritten' }[];
}

export interface LedgerContext {
  repository?: RepositoryId;
  /** True for a push or a merge queue, where a run may have been squashed into one commit. */
  allowSquashed?: boolean;
}

export async function readLedgers(repo: Repository, change: Change, context: LedgerContext): Promise<LedgerFacts> {
  const facts: LedgerFacts = { runs: [], damaged: [] };
  for (const { path, status } of change.files) {
    const { run: name, file } = parseRunFile(path) ?? {};
    if (name === undefined || file !== LEDGER_FILE) continue;
    const [merged = '', text = ''] = await Promise.all([change.mergeBaseFiles.read(path), change.headFiles.read(path)]);
    if (status === 'deleted') {
      const remains = change.headFiles.paths.some((other) => other.startsWith(runFile(name, '')));
      facts.damaged.push({ name, how: remains ? 'ledger-deleted' : 'run-deleted' });
    } else if (status === 'modified' && (text === merged || !text.startsWith(merged))) {
      facts.damaged.push({ name, how: 'rewritten' });
    } else {
      facts.runs.push(
        await examineRun(repo, change, context, { name, text, mergedLinks: merged.split('\n').length - 1 }),
      );
    }
  }
  await addLaterChanges(repo, change, facts.runs);
  return facts;
}

async function examineRun(
  repo: Repository,
  change: Change,
  context: LedgerContext,
  { name, text, mergedLinks }: { name: string; text: string; mergedLinks: number },
): Promise<RunFacts> {
  const chain = readChain(text, { run: name, keys: change.policy.keys, repository: context.repository, merged: false });
  const ledger = { run: name, text, links: chain.links };
  const commits = await findLedgerCommits(repo, change.commits, ledger);
  const run: RunFacts = { name, chain, commits, squashed: [], later: { sources: [], editedRecords: [] } };
  if (chain.trust === 'refused') return run;

  const homeless = chain.links.slice(mergedLinks).filter((link) => !commits.some((sealed) => sealed.link === link));
  const [first] = homeless;
  const problem =
    first !== undefined && !context.allowSquashed
      ? noCommitFor(first, name)
      : await findAlteredCommit(repo, commits, ledger);
  if (problem !== undefined) return { ...run, chain: { links: chain.links, trust: 'refused', problem } };
  return { ...run, squashed: homeless };
}

function noCommitFor({ predicate }: Link, run: string): Problem {
  return {
    rule: 'attestation/altered-commit',
    message:
      `No commit adds link ${predicate.position} (${stepName(predicate)}) as it was sealed: ` +
      'commits were squashed, or the ledger was copied or edited.',
    fix: `${RESTORE_BRANCH} Squashing is safe only when the pull request is merged.`,
    path: runFile(run, LEDGER_FILE),
    line: predicate.position,
  };
}

async function addLaterChanges(repo: Repository, change: Change, runs: readonly RunFacts[]): Promise<void> {
  const sound = runs.filter(({ chain, squashed }) => chain.trust !== 'refused' && squashed.length === 0);
  if (sound.length === 0) return;
  const sealed = new Set(
    runs.flatMap(({ commits }) => commits.flatMap(({ commit, link }) => (link ? [commit.id] : []))),
  );
  const unattested = await findUnattestedCommits(repo, change, sealed);
  for (const run of sound) {
    const link = run.chain.links.at(-1);
    const last = run.commits.findLast((candidate) => candidate.link === link);
    if (link === undefined || last === undefined) continue;
    const position = { folder: runFile(run.name, ''), last: { ...last, link }, alone: runs.length === 1 };
    run.later = await findLaterChanges(repo, change, position, unattested);
  }
}
