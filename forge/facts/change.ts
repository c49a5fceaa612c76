import { isCutShort } from '../git/deepen.js';
import { listRenames } from '../git/diff.js';
import { type Commit, type FileChange, listChanges, listCommits, mergeBase, straightLine } from '../git/history.js';
import type { Repository } from '../git/repository.js';
import { type CommitFiles, readFiles } from '../git/trees.js';
import { ForgeError } from '../model/errors.js';
import { shortId } from '../model/words.js';
import { parsePolicy } from '../policy/load.js';
import { POLICY_PATH, type Policy } from '../policy/schema.js';

/** The policy's path, and the slips that would otherwise leave the defaults in force without a word. */
const POLICY_NAMES = /^\.github\/forge\.ya?ml$/i;

export interface Range {
  /** The tip of the base branch. */
  base: string;
  head: string;
  /** Set when nobody wrote `head`: it stands for the working tree, the host's test merge, or what verify will seal. */
  headIs?: 'uncommitted' | 'test-merge' | 'unsealed';
}

/** What a pull request changes, and the rules that judge it. */
export interface Change extends Range {
  mergeBase: string;
  /** The commits that people and roles made, parents first. */
  commits: Commit[];
  /** The net difference from the merge base. */
  files: FileChange[];
  /** The old path of each renamed file, by its new one. */
  renames: ReadonlyMap<string, string>;
  baseFiles: CommitFiles;
  mergeBaseFiles: CommitFiles;
  headFiles: CommitFiles;
  /** From the base's tip. The only policy that judges anything. */
  policy: Policy;
  /** The policy as the change leaves it. */
  proposedPolicy: Policy;
}

export async function readChange(repo: Repository, range: Range): Promise<Change> {
  const line = await straightLine(repo, range.base, range.head);
  const fork = line ? range.base : await mergeBase(repo, range.base, range.head);
  if (await isCutShort(repo, range.base, range.head)) {
    throw new ForgeError(
      'This shallow clone lacks some of the commits between the base and the change.',
      'Run `git fetch --unshallow`.',
    );
  }
  if (fork === undefined) {
    throw new ForgeError(
      `The base (${shortId(range.base)}) and the change share no commit.`,
      'Name the branch that this change started from with --base.',
    );
  }
  const [commits, files, baseFiles, headFiles] = await Promise.all([
    line ?? listCommits(repo, range.base, range.head),
    listChanges(repo, fork, range.head),
    readFiles(repo, range.base),
    readFiles(repo, range.head),
  ]);
  return {
    ...range,
    mergeBase: fork,
    commits: commits.filter(({ id }) => range.headIs === undefined || id !== range.head),
    files,
    renames: files.some(({ status }) => status === 'deleted') ? await listRenames(repo, fork, range.head) : new Map(),
    baseFiles,
    mergeBaseFiles: fork === range.base ? baseFiles : await readFiles(repo, fork),
    headFiles,
    ...(await readPolicies(baseFiles, headFiles, files)),
  };
}

/** Where each of the base's files is after the change. */
export function pathFollower({ renames }: Pick<Change, 'renames'>): (oldPath: string) => string {
  const newPaths = new Map([...renames].map(([path, old]) => [old, path]));
  return (path) => newPaths.get(path) ?? path;
}

export async function readPolicy(files: CommitFiles, where: string = POLICY_PATH): Promise<Policy> {
  const text = await files.read(POLICY_PATH);
  if (text === undefined && files.entries.has(POLICY_PATH)) {
    throw new ForgeError(`${where} is a link, not a file.`, 'Replace it with the file itself.');
  }
  const misnamed = text === undefined ? files.paths.find((path) => POLICY_NAMES.test(path)) : undefined;
  if (misnamed !== undefined)
    throw new ForgeError(`${misnamed} would be ignored under that name.`, `Rename it to ${POLICY_PATH}.`);
  return parsePolicy(text, where);
}

async function readPolicies(
  baseFiles: CommitFiles,
  headFiles: CommitFiles,
  files: readonly FileChange[],
): Promise<Pick<Change, 'policy' | 'proposedPolicy'>> {
  const isPolicy = ({ path }: FileChange): boolean => POLICY_NAMES.test(path);
  const edited = files.some(isPolicy);
  const proposed = edited ? await readPolicy(headFiles) : undefined;
  try {
    const policy = await readPolicy(baseFiles, `${POLICY_PATH} on the base branch`);
    // A mistaken check would block its own repair. With no other file changed, the old ones have nothing new to see.
    const { checks, coverage } = proposed !== undefined && files.every(isPolicy) ? proposed : policy;
    return { policy: { ...policy, checks, coverage }, proposedPolicy: proposed ?? policy };
  } catch (error) {
    if (!(error instanceof ForgeError)) throw error;
    // Without this a broken policy could never be mended. With no other file changed, there is no code to let through.
    if (proposed !== undefined && files.every(isPolicy)) return { policy: proposed, proposedPolicy: proposed };
    throw new ForgeError(error.message, `${error.fix} A change to that file alone can pass.`);
  }
}
