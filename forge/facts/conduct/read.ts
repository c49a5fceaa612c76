import type { Problem } from '../../model/problem.js';
import type { Change } from '../change.js';

/** What the change's own text shows of a subverted run, fitted code or a lowered bar. It runs nothing. */
export async function readConduct(_change: Change): Promise<Problem[]> {
  return [];
}
