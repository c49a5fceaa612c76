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
    const text = (await change.headFiles.read(path)) ?? '';
    if (onlyDeclares(path, text)) continue;
    const old = change.mergeBaseFiles.entries.get(change.renames.get(path) ?? path);
    const lines = old?.mode.startsWith('100')
      ? await addedLines(repo, old.objectId, objectId)
      : text.split('\n').flatMap((line, index) => (line.trim() === '' ? [] : [index + 1]));
    if (lines.length > 0) changed.push({ path, objectId, lines });
  }
  return changed;
}

/** No test could put such a file into a report. */
function onlyDeclares(path: string, text: string): boolean {
  return /\.d\.[cm]?ts$/.test(path) || (path.endsWith('.go') && !/\bfunc\b/.test(text));
}
