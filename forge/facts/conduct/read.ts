import type { Problem } from '../../model/problem.js';
import type { Change } from '../change.js';

/** What the change's own text shows of a subverted run, fitted code or a lowered bar. It runs nothing. */
export async function readConduct(change: Change): Promise<Problem[]> {
  if (change.files.length === 0) return [];
  // Loaded on demand, to keep the rules off the start-up path.
  const { findProblems } = await import('./registry.js');
  return findProblems(change);
}
