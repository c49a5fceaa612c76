import { type Range, readChange } from '../facts/change.js';
import { type LedgerContext, readLedgers } from '../facts/runs.js';
import { commitDiff } from '../git/diff.js';
import { type Commit, mergeBase, readCommit } from '../git/history.js';
import type { Repository } from '../git/repository.js';
import { readFileAt } from '../git/trees.js';
import { ledgerLines, openEnvelope } from '../ledger/envelope.js';
import { ForgeError } from '../model/errors.js';
import { HELD_OUT_FILE, LEDGER_FILE, parseRunFile, runFile } from '../model/run-folder.js';
import { redact } from '../sandbox/secrets.js';
import { describeChain } from './chain.js';
import type { Dossier, DossierCommit } from './schema.js';

const MOST_COMMITS = 100;
const DIFF_BYTES = { file: 200_000, all: 4_000_000 };

interface DossierContext extends LedgerContext {
  secrets: readonly string[];
}

/** The chains, criteria, reviews and diffs of a change. It is made to be passed on, so its diffs are redacted. */
export async function readDossier(repo: Repository, range: Range, context: DossierContext): Promise<Dossier> {
  const change = await readChange(repo, range);
  const { runs } = await readLedgers(repo, change, context);
  const uncommitted = range.headIs === 'uncommitted' ? [await readCommit(repo, range.head)] : [];
  const all = [...change.commits, ...uncommitted.map((commit) => ({ ...commit, subject: 'Uncommitted changes' }))];

  const commits: DossierCommit[] = [];
  let room = DIFF_BYTES.all;
  for (const commit of all.slice(-MOST_COMMITS)) {
    const { diff, omitted } = await diffOf(repo, commit, room);
    room -= diff.length;
    const [subject, author] = [
      redact(commit.subject, context.secrets),
      uncommitted[0]?.id === commit.id ? '' : commit.author.name,
    ];
    commits.push({ id: commit.id, subject, author, diff: redact(diff, context.secrets), omitted });
  }
  const chains = await Promise.all(runs.map((run) => describeChain(change, run)));
  return { base: range.base, head: range.head, chains, commits, earlierCommits: all.length - commits.length };
}

/** A merge is shown as empty: against its first parent it would be all that the base had gained. */
async function diffOf(
  repo: Repository,
  { id, parents }: Commit,
  room: number,
): Promise<{ diff: string; omitted: string[] }> {
  if (parents.length !== 1) return { diff: '', omitted: [] };
  const isOpaque = (path: string): boolean => [LEDGER_FILE, HELD_OUT_FILE].includes(parseRunFile(path)?.file ?? '');
  return commitDiff(repo, { from: parents[0] as string, to: id }, isOpaque, { file: DIFF_BYTES.file, all: room });
}

interface KnownRun {
  id: string;
  name: string;
  /** The tip of the base branch, whose policy lists the keys. */
  base: string;
  head: string;
}

/** For a run that the journal knows, whether or not it has been merged since. */
export async function readRunDossier(repo: Repository, run: KnownRun, context: DossierContext): Promise<Dossier> {
  const { name, head } = run;
  const dossier = await readDossier(repo, { base: await baseFor(repo, run), head }, context);
  const chain = dossier.chains.find((each) => each.name === name);
  if (chain === undefined) {
    const problem = {
      message: "The run's branch no longer holds its ledger.",
      fix: 'Restore it as the run pushed it.',
    };
    const nothing = { finished: false, caveats: [], links: [], criteria: [], reviews: [] };
    return { ...dossier, chains: [{ name, trust: 'refused', problem, ...nothing }] };
  }
  if (chain.trust !== 'refused' && chain.id !== run.id)
    throw new ForgeError('The branch now holds a later run of the same issue.', 'Open that run for its evidence.');
  return { ...dossier, chains: [chain] };
}

/**
 * Once the base has this ledger the run is no change to it, so it is judged where it left the base. The ledger only
 * points: the merge base keeps that commit, and so the keys, within the base branch's own history.
 */
async function baseFor(repo: Repository, { name, base, head }: KnownRun): Promise<string> {
  const [merged, own] = await Promise.all([base, head].map((id) => readFileAt(repo, id, runFile(name, LEDGER_FILE))));
  const last = merged !== undefined && merged === own ? openEnvelope(ledgerLines(merged).at(-1) ?? '') : undefined;
  return (typeof last === 'object' && (await mergeBase(repo, base, last.predicate.base))) || base;
}
