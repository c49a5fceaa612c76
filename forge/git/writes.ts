import type { Write } from '../policy/scopes.js';
import type { FileChange } from './history.js';
import type { Repository } from './repository.js';

/** How each change treats what `parent` had at its path. */
export function describeWrites(
  repo: Repository,
  parent: string,
  changes: readonly FileChange[],
): Promise<(FileChange & Write)[]> {
  return Promise.all(
    changes.map(async (change) => {
      if (change.status !== 'modified') return { ...change, how: change.status };
      const [before, after] = await Promise.all(
        [`${parent}:${change.path}`, change.objectId].map((name) => repo.objects.read(name)),
      );
      const appended =
        before !== undefined && after?.content.subarray(0, before.content.length).equals(before.content) === true;
      return { ...change, how: appended && change.mode.startsWith('100') ? 'appended' : 'edited' };
    }),
  );
}
