import { createHash, randomUUID } from 'node:crypto';
import { mkdir, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { deflateSync } from 'node:zlib';
import { ForgeError } from '../model/errors.js';
import type { Repository } from './repository.js';
import type { TreeEntry } from './trees.js';

/*
 * Every link that is sealed or checked needs a tree with a path or two changed. Through git's index that is three
 * processes and a pass over every file. Here it is one small object for each folder on the way.
 */

const FOLDER_MODE = '40000';
const REMOVED_MODE = '000000';

type Edit = TreeEntry & { path: string };

/** A new tree: `treeish` with each path set to a text, or removed for `null`. */
export async function editTree(
  repo: Repository,
  treeish: string,
  texts: Record<string, string | null>,
): Promise<string> {
  const edits = Object.entries(texts).map(async ([path, text]): Promise<Edit> => {
    if (text === null) return { path, mode: REMOVED_MODE, objectId: '' };
    return { path, mode: '100644', objectId: await writeObject(repo, 'blob', Buffer.from(text)) };
  });
  return applyChanges(repo, treeish, await Promise.all(edits));
}

/** A new tree: `treeish` with these entries put in, the later over the earlier. A mode of zero removes a path. */
export async function applyChanges(repo: Repository, treeish: string, edits: readonly Edit[]): Promise<string> {
  const raw = edits.map((edit) => ({ ...edit, path: Buffer.from(edit.path).toString('latin1') }));
  return (await rewrite(repo, `${treeish}^{tree}`, raw)) ?? writeObject(repo, 'tree', Buffer.alloc(0));
}

/** Names are held as Latin-1, one character for each byte: they need not be UTF-8, and git sorts them by byte. */
async function rewrite(
  repo: Repository,
  tree: string | undefined,
  edits: readonly Edit[],
): Promise<string | undefined> {
  const entries = tree === undefined ? new Map<string, TreeEntry>() : await readTree(repo, tree);
  const below = new Map<string, Edit[]>();
  for (const edit of edits) {
    const slash = edit.path.indexOf('/');
    if (slash >= 0) {
      const name = edit.path.slice(0, slash);
      if (!below.has(name)) below.set(name, []);
      below.get(name)?.push({ ...edit, path: edit.path.slice(slash + 1) });
    } else if (edit.mode !== REMOVED_MODE) {
      entries.set(edit.path, edit);
    } else if (entries.get(edit.path)?.mode !== FOLDER_MODE) {
      entries.delete(edit.path);
    }
  }
  for (const [name, inner] of below) {
    const existing = entries.get(name);
    const folder = existing?.mode === FOLDER_MODE ? existing.objectId : undefined;
    const objectId = await rewrite(repo, folder, inner);
    if (objectId !== undefined) entries.set(name, { mode: FOLDER_MODE, objectId });
    else if (folder !== undefined) entries.delete(name);
  }
  if (entries.size === 0) return undefined;

  const sortKey = ([name, { mode }]: [string, TreeEntry]): string => (mode === FOLDER_MODE ? `${name}/` : name);
  const sorted = [...entries].sort((a, b) => (sortKey(a) < sortKey(b) ? -1 : 1));
  const parts = sorted.flatMap(([name, { mode, objectId }]) => [
    Buffer.from(`${mode} ${name}\0`, 'latin1'),
    Buffer.from(objectId, 'hex'),
  ]);
  return writeObject(repo, 'tree', Buffer.concat(parts));
}

async function readTree(repo: Repository, name: string): Promise<Map<string, TreeEntry>> {
  const object = await repo.objects.read(name);
  if (object?.type !== 'tree')
    throw new ForgeError(`This clone lacks the tree ${name}.`, 'Fetch the full history, or clone again.');
  const { id, content } = object;
  const entries = new Map<string, TreeEntry>();
  for (let start = 0; start < content.length; ) {
    const [space, nul] = [content.indexOf(0x20, start), content.indexOf(0, start)];
    const file = content.toString('latin1', space + 1, nul);
    // Of two entries with one name, git would check out one and we might attest the other.
    if (space < 0 || nul < space || entries.has(file))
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

/** Writes a loose object into the private repository. */
async function writeObject(repo: Repository, type: 'blob' | 'tree', content: Buffer): Promise<string> {
  const data = Buffer.concat([Buffer.from(`${type} ${content.length}\0`), content]);
  const id = createHash(repo.objectFormat).update(data).digest('hex');
  const folder = join(repo.privateDir, 'objects', id.slice(0, 2));
  // Under another name first, since git may be reading the same object just now.
  const draft = join(repo.privateDir, `object-${randomUUID()}`);
  await Promise.all([mkdir(folder, { recursive: true }), writeFile(draft, deflateSync(data))]);
  await rename(draft, join(folder, id.slice(2)));
  return id;
}
