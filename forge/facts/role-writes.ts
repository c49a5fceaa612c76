import type { FileChange } from '../git/history.js';
import type { Repository } from '../git/repository.js';
import { readBlob, readFileAt } from '../git/trees.js';
import { describeWrites } from '../git/writes.js';
import type { Role } from '../model/roles.js';
import type { Write } from '../policy/scopes.js';
import { needsStubs, onlyAddsStubs } from '../syntax/stubs.js';

/** A role's changes as its scope is held against them. Only the tester's are parsed, since only it may add stubs. */
export async function roleWrites(
  repo: Repository,
  parent: string,
  changes: readonly FileChange[],
  role: Role | undefined,
): Promise<(FileChange & Write)[]> {
  const writes = (await describeWrites(repo, parent, changes)).map(async (write) => {
    const { path, mode, objectId } = write;
    if (role !== 'tester' || mode !== '100644' || !needsStubs(path)) return write;
    const [before = '', after] = await Promise.all([readFileAt(repo, parent, path), readBlob(repo, objectId)]);
    return { ...write, addsStubs: await onlyAddsStubs(path, before, after.toString()) };
  });
  return Promise.all(writes);
}
