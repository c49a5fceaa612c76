import type { StageContext } from './context.js';

/** A role's own folder, and one in which its work is formatted and tested. */
const FOLDERS = 2;

/** Does once for a run the work whose cost grows with the repository, so that no stage has to. */
export async function warmUp(context: StageContext): Promise<StageContext> {
  await context.bench.stock(context.branch.header.base, FOLDERS);
  return context;
}
