import { writeObject } from './loose.js';
import type { Repository } from './repository.js';
import { FOLDER_MODE, readTree, sortKey, type TreeEntry } from './tree-objects.js';

/*
 * Every link that is sealed or checked needs a tree with a path or two changed. Through git's index that is three
 * processes and a pass over every file. Here it is one small object for each folder on the way.
 */

const REMOVED_MODE = '000000';

type Edit = TreeEntry & { path: string };

/** A new tree: `treeish` with each path set to a text, or removed for `null`. */
export async function editTree(
  repo: Repository,
  treeish: string,
  texts: Record<string, string | null>,
): Promise<string> {
  const edits = Object.entries(texts).map(([path, text]): Edit => {
    if (text === null) return { path, mode: REMOVED_MODE, objectId: '' };
    return { path, mode: '100644', objectId: writeObject(repo, 'blob', Buffer.from(text)) };
  });
  return applyChanges(repo, treeish, edits);
}

/** A new tree: `treeish` with these entries put in, the later over the earlier. A mode of zero removes a path. */
export async function applyChanges(repo: Repository, treeish: string, edits: readonly Edit[]): Promise<string> {
  const raw = edits.map((edit) => ({ ...edit, path: Buffer.from(edit.path).toString('latin1') }));
  return (await rewrite(repo, `${treeish}^{tree}`, raw)) ?? writeObject(repo, 'tree', Buffer.alloc(0));
}

async function rewrite(
  repo: Repository,
  tree: string | undefined,
  edits: readonly Edit[],
): Promise<string | undefined> {
  const entries = new Map(tree === undefined ? [] : await readTree(repo, tree));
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

  const sorted = [...entries].sort((a, b) => (sortKey(...a) < sortKey(...b) ? -1 : 1));
  const parts = sorted.flatMap(([name, { mode, objectId }]) => [
    Buffer.from(`${mode} ${name}\0`, 'latin1'),
    Buffer.from(objectId, 'hex'),
  ]);
  return writeObject(repo, 'tree', Buffer.concat(parts));
}
