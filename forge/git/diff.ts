import { git, splitNul } from './exec.js';
import { type Commit, listChanges } from './history.js';
import type { Repository } from './repository.js';
import { sizesOf } from './sizes.js';
import { readFiles } from './trees.js';

const MOST_DIFFED_FILES = 300;

/** For each file that git takes for a rename, its old path by its new one. */
export async function listRenames(repo: Repository, from: string, to: string): Promise<Map<string, string>> {
  const fields = splitNul(
    await repo.git(['diff-tree', '-r', '-z', '--find-renames', '--diff-filter=R', '--name-status', from, to, '--']),
  );
  const renames = new Map<string, string>();
  for (let index = 0; index + 2 < fields.length; index += 3)
    renames.set(fields[index + 2] as string, fields[index + 1] as string);
  return renames;
}

/** The numbers of the lines that the blob `to` adds or alters. A change of white space alone is none. */
export async function addedLines(repo: Repository, from: string, to: string): Promise<number[]> {
  const flags = [
    '--unified=0',
    '--inter-hunk-context=0',
    '--text',
    '--ignore-all-space',
    '--no-color',
    '--no-ext-diff',
    '--no-textconv',
  ];
  const hunks = (await repo.git(['diff', ...flags, from, to])).split('\n').flatMap((line) => {
    const [, start, count = '1'] = /^@@ -\S+ \+(\d+)(?:,(\d+))? @@/.exec(line) ?? [];
    return start === undefined ? [] : [{ start: Number(start), length: Number(count) }];
  });
  return hunks.flatMap(({ start, length }) => Array.from({ length }, (_, offset) => start + offset));
}

/** The paths that each commit changes against its first parent, through one process for all of them. */
export async function pathsByCommit(
  repo: Repository,
  commits: readonly Commit[],
  under?: string,
): Promise<Map<string, string[]>> {
  if (commits.length === 0) return new Map();
  const input = commits.map(({ id, parents }) => `${[id, ...parents.slice(0, 1)].join(' ')}\n`).join('');
  const flags = ['--stdin', '-r', '-z', '--raw', '--root', '--no-renames', '--ignore-submodules=none'];
  const fields = splitNul(
    await repo.git(['diff-tree', ...flags, '--', ...(under === undefined ? [] : [under])], { input }),
  );
  const paths = new Map<string, string[]>();
  let current: string[] = [];
  for (let index = 0; index < fields.length; index += 1) {
    const field = fields[index] as string;
    if (field.startsWith(':')) {
      index += 1;
      current.push(fields[index] as string);
    } else {
      current = [];
      paths.set(field, current);
    }
  }
  return paths;
}

/** A patch for reading, without the files that are `hidden`. Those that do not fit the limits are `omitted`, unread. */
export async function commitDiff(
  repo: Repository,
  { from, to }: { from: string; to: string },
  isHidden: (path: string) => boolean,
  bytes: { file: number; all: number },
): Promise<{ diff: string; omitted: string[] }> {
  const paths = (await listChanges(repo, from, to)).map(({ path }) => path).filter((path) => !isHidden(path));
  const [before, after] = await Promise.all([readFiles(repo, from), readFiles(repo, to)]);
  const blobsOf = (path: string): string[] =>
    [before, after].flatMap(({ entries }) => entries.get(path)?.objectId ?? []);
  const sizes = await sizesOf(repo, paths.flatMap(blobsOf));
  const [shown, omitted]: [string[], string[]] = [[], []];
  let room = bytes.all;
  for (const path of paths) {
    const size = Math.max(0, ...blobsOf(path).map((id) => sizes.get(id) ?? 0));
    const fits = size <= Math.min(bytes.file, room) && shown.length < MOST_DIFFED_FILES;
    (fits ? shown : omitted).push(path);
    if (fits) room -= size;
  }
  if (shown.length === 0) return { diff: '', omitted };
  const args = [
    'diff-tree',
    '-r',
    '--patch',
    '--find-renames',
    from,
    to,
    '--',
    ...shown.map((path) => `:(literal)${path}`),
  ];
  // Privately, so that no attribute of the repository's can pass a file off as binary.
  return { diff: await git(args, { ...repo.privately(), settings: ['core.quotePath=false'] }), omitted };
}
