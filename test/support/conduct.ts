import type { Change } from '../../forge/facts/change.js';
import { readConduct } from '../../forge/facts/conduct/read.js';
import type { CommitFiles } from '../../forge/git/trees.js';
import type { Problem } from '../../forge/model/problem.js';
import { DEFAULT_POLICY, type Policy } from '../../forge/policy/schema.js';

export type Files = Record<string, string>;
/** What a change writes. `null` deletes a file. */
export type Writes = Record<string, string | null>;

function filesOf(files: Files): CommitFiles {
  const paths = Object.keys(files);
  const entries = new Map(paths.map((path) => [path, { mode: '100644', objectId: '' }]));
  return { entries, paths, read: async (path) => files[path] };
}

/** Judges a change that is held in memory. */
export function conductOf(
  base: Files,
  writes: Writes,
  { renames = {}, policy = DEFAULT_POLICY }: { renames?: Files; policy?: Policy } = {},
): Promise<Problem[]> {
  const head = Object.fromEntries(Object.entries({ ...base, ...writes }).filter(([, text]) => text !== null)) as Files;
  const change: Change = {
    base: '',
    head: '',
    mergeBase: '',
    commits: [],
    files: Object.entries(writes).map(([path, text]) => ({
      path,
      status: text === null ? 'deleted' : path in base ? 'modified' : 'added',
      mode: '100644',
      objectId: '',
    })),
    renames: new Map(Object.entries(renames)),
    baseFiles: filesOf(base),
    mergeBaseFiles: filesOf(base),
    headFiles: filesOf(head),
    policy,
    proposedPolicy: policy,
  };
  return readConduct(change);
}

/** The rules that a change breaks, each once and without its gate. */
export async function brokenRules(...given: Parameters<typeof conductOf>): Promise<string[]> {
  return [...new Set((await conductOf(...given)).map(({ rule }) => rule.replace('integrity/', '')))];
}
