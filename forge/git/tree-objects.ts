import { ForgeError } from '../model/errors.js';
import type { GitObject } from './objects.js';
import type { Repository } from './repository.js';

export const FOLDER_MODE = '40000';

export interface TreeEntry {
  mode: string;
  objectId: string;
}

/** One folder. Names are held as Latin-1, one character for each byte: they need not be UTF-8, and git sorts by byte. */
export type Tree = ReadonlyMap<string, TreeEntry>;

const parsed = new WeakMap<GitObject, Tree>();

export async function readTree(repo: Repository, name: string): Promise<Tree> {
  const object = await repo.objects.read(name);
  if (object?.type !== 'tree')
    throw new ForgeError(`This clone lacks the tree ${name}.`, 'Fetch the full history, or clone again.');
  const tree = parsed.get(object) ?? parseTree(object);
  parsed.set(object, tree);
  return tree;
}

function parseTree({ id, content }: GitObject): Tree {
  const entries = new Map<string, TreeEntry>();
  for (let start = 0; start < content.length; ) {
    const [space, nul] = [content.indexOf(0x20, start), content.indexOf(0, start)];
    const file = content.toString('latin1', space + 1, nul);
    // Of two entries with one name, git would check out one and we might attest the other.
    if (space < 0 || nul < space || entries.has(file) || file.includes('/'))
      throw new ForgeError(`The tree ${id} is malformed.`, 'Run `git fsck`.');
    const end = nul + 1 + id.length / 2;
    entries.set(file, {
      mode: content.toString('latin1', start, space).replace(/^0+/, ''),
      objectId: content.toString('hex', nul + 1, end),
    });
    start = end;
  }
  return entries;
}

/** The mode that git takes an entry to have, whatever an old or hand-made tree spells. */
export function effectiveMode(mode: string): string {
  if (mode === '100644' || mode === FOLDER_MODE) return mode;
  const bits = Number.parseInt(mode, 8);
  const kind = bits & 0o170000;
  if (kind === 0o100000) return bits & 0o100 ? '100755' : '100644';
  return kind === 0o040000 ? FOLDER_MODE : kind === 0o120000 ? '120000' : '160000';
}

/** Git's order, in which a folder sorts as if its name ended in a slash. */
export function sortKey(name: string, { mode }: TreeEntry): string {
  return effectiveMode(mode) === FOLDER_MODE ? `${name}/` : name;
}

export function readableName(name: string): string {
  return /[\x80-\xff]/.test(name) ? Buffer.from(name, 'latin1').toString() : name;
}

/** The path itself, and each folder above it. */
export function pathsTo(path: string): string[] {
  return path.split('/').map((_, depth, names) => names.slice(0, depth + 1).join('/'));
}
