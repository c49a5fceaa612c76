import picomatch from 'picomatch';
import { addedLines } from '../git/diff.js';
import type { Repository } from '../git/repository.js';
import { pathClassifier } from '../policy/scopes.js';
import type { Change } from './change.js';

export interface ChangedSource {
  path: string;
  objectId: string;
  lines: number[];
}

/** The lines of source that the change writes, where the policy measures coverage. Moving a file writes none. */
export async function readChangedLines(repo: Repository, change: Change): Promise<ChangedSource[]> {
  const { report, exclude } = change.policy.coverage;
  if (report === undefined) return [];
  const [classify, excluded] = [pathClassifier(change.policy), picomatch(exclude, { dot: true })];
  const changed: ChangedSource[] = [];
  for (const { path, mode, objectId } of change.files) {
    if (!mode.startsWith('100') || classify(path) !== 'source' || excluded(path)) continue;
    const old = change.mergeBaseFiles.entries.get(change.renames.get(path) ?? path);
    const lines = old?.mode.startsWith('100')
      ? await addedLines(repo, old.objectId, objectId)
      : ((await change.headFiles.read(path)) ?? '')
          .split('\n')
          .flatMap((text, index) => (text.trim() === '' ? [] : [index + 1]));
    if (lines.length > 0) changed.push({ path, objectId, lines });
  }
  return changed;
}
