import { readFiles } from '../git/trees.js';
import type { AgentRole } from '../model/roles.js';
import type { StageContext } from './context.js';
import { quoted } from './quoting.js';

const MOST_PATHS = 150;

/** The sections of a brief that show a role around the repository. `subject` is the text of the issue and the spec. */
export async function orientation(context: StageContext, _role: AgentRole, _subject: string): Promise<string[]> {
  const files = await readFiles(context.repo, context.branch.tip);
  const paths = files.paths.filter((path) => context.classify(path) !== 'record');
  const shallowFirst = paths
    .toSorted((a, b) => a.split('/').length - b.split('/').length)
    .slice(0, MOST_PATHS)
    .sort();
  return [quoted(`Files (${shallowFirst.length} of ${paths.length})`, shallowFirst.join('\n'))];
}
