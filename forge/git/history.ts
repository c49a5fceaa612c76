import { ForgeError } from '../model/errors.js';
import type { Identity } from '../model/roles.js';
import { writeObject } from './loose.js';
import type { Repository } from './repository.js';

export { type FileChange, listChanges } from './tree-diff.js';

const LONGEST_LINE = 60;

export interface Commit {
  id: string;
  tree: string;
  parents: string[];
  author: Identity;
  committer: Identity;
  subject: string;
  /** The whole of it, with the subject. */
  message: string;
  /** The addresses in its `Co-authored-by` trailers. */
  coAuthors: string[];
}

/** The commit that `revision` names. The user chooses `revision`, so it must never be read as an option. */
export async function resolveCommit(repo: Repository, revision: string): Promise<string | undefined> {
  const result = await repo.tryGit(['rev-parse', '--verify', '--quiet', '--end-of-options', `${revision}^{commit}`]);
  const id = result.stdout.toString().trim();
  return result.exitCode === 0 && /^[0-9a-f]+$/.test(id) ? id : undefined;
}

export async function mergeBase(repo: Repository, a: string, b: string): Promise<string | undefined> {
  const result = await repo.tryGit(['merge-base', a, b]);
  return result.exitCode === 0 ? result.stdout.toString().trim() : undefined;
}

/** `undefined` on a detached HEAD. */
export async function currentBranch(repo: Repository): Promise<string | undefined> {
  const result = await repo.tryGit(['symbolic-ref', '--quiet', 'HEAD']);
  return result.exitCode === 0
    ? result.stdout
        .toString()
        .trim()
        .replace(/^refs\/heads\//, '')
    : undefined;
}

export async function readSetting(repo: Repository, name: string): Promise<string | undefined> {
  const result = await repo.tryGit(['config', '--get', name]);
  return result.exitCode === 0 ? result.stdout.toString().trim() : undefined;
}

/** The commits that `head` has and `base` lacks, parents first. */
export async function listCommits(repo: Repository, base: string, head: string): Promise<Commit[]> {
  const ids = await repo.git(['rev-list', '--topo-order', '--reverse', head, `^${base}`, '--']);
  return Promise.all((ids === '' ? [] : ids.split('\n')).map((id) => readCommit(repo, id)));
}

/** What landed on a branch, the latest first: its own commits and merges, and not the commits that those brought in. */
export async function firstParents(repo: Repository, tip: string, most: number): Promise<Commit[]> {
  const ids = await repo.git(['rev-list', '--first-parent', `--max-count=${most}`, tip, '--']);
  return Promise.all(ids.split('\n').map((id) => readCommit(repo, id)));
}

/** As `listCommits`, with no process, where a few commits lead from `base` to `head` in a straight line. */
export async function straightLine(repo: Repository, base: string, head: string): Promise<Commit[] | undefined> {
  if (![base, head].every((id) => /^[0-9a-f]{40,64}$/.test(id))) return undefined;
  const commits: Commit[] = [];
  for (let id = head; id !== base; ) {
    const commit = await readCommit(repo, id);
    if (commit.parents.length !== 1 || commits.unshift(commit) > LONGEST_LINE) return undefined;
    id = commit.parents[0] as string;
  }
  return commits;
}

/** Reads the object itself, so a shallow clone's cut does not hide the parents and no mailmap renames anyone. */
export async function readCommit(repo: Repository, id: string): Promise<Commit> {
  const text = (await repo.objects.read(id))?.content.toString() ?? '';
  const [head = '', ...paragraphs] = text.split('\n\n');
  const headers = (name: string): string[] =>
    head.split('\n').flatMap((line) => (line.startsWith(`${name} `) ? [line.slice(name.length + 1)] : []));
  const message = paragraphs.join('\n\n');
  return {
    id,
    tree: headers('tree')[0] ?? '',
    parents: headers('parent'),
    author: readIdentity(headers('author')[0]),
    committer: readIdentity(headers('committer')[0]),
    subject: message.split('\n', 1)[0] ?? '',
    message,
    coAuthors: [...message.matchAll(/^co-authored-by:(.*)$/gim)].map(([, who]) => readIdentity(who).email),
  };
}

function readIdentity(header: string = ''): Identity {
  const [, name = '', email = ''] = /^([^<]*)<([^>]*)>/.exec(header) ?? [];
  return { name: name.trim(), email };
}

export function unifiedDiff(repo: Repository, from: string, to: string, except?: string): Promise<string> {
  const paths = except === undefined ? [] : ['.', `:(exclude)${except}`];
  return repo.git(['diff-tree', '-r', '--patch', '--no-ext-diff', '--no-textconv', from, to, '--', ...paths]);
}

export interface NewCommit {
  tree: string;
  parents: readonly string[];
  message: string;
  author: Identity;
}

export function identityEnv({ name, email }: Identity): Record<string, string> {
  return { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_COMMITTER_NAME: name, GIT_COMMITTER_EMAIL: email };
}

export function writeCommit(repo: Repository, { tree, parents, message, author }: NewCommit): Promise<string> {
  const env = identityEnv(author);
  const args = ['commit-tree', '--no-gpg-sign', ...parents.flatMap((parent) => ['-p', parent]), tree];
  return repo.git(args, { env, input: `${message.replaceAll('\0', '')}\n` });
}

/** A commit that only lets git treat a tree as one. It never leaves the private repository. */
export async function writeScratchCommit(repo: Repository, tree: string, parents: readonly string[]): Promise<string> {
  const idOf = async (name: string): Promise<string> => {
    const object = await repo.objects.read(name);
    if (object !== undefined) return object.id;
    throw new ForgeError(`This clone lacks ${name}.`, 'Fetch the full history, or clone again.');
  };
  const who = `Scratch <scratch@invalid> ${Math.floor(Date.now() / 1000)} +0000`;
  const parentIds = new Set(await Promise.all(parents.map((parent) => idOf(`${parent}^{commit}`))));
  const headers = [`tree ${await idOf(`${tree}^{tree}`)}`, ...[...parentIds].map((id) => `parent ${id}`)];
  return writeObject(
    repo,
    'commit',
    Buffer.from(`${headers.join('\n')}\nauthor ${who}\ncommitter ${who}\n\nScratch\n`),
  );
}
