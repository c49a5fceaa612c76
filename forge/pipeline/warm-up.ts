import { remembering } from '../facts/kinds.js';
import type { StageContext } from './context.js';
import { orientation } from './orientation.js';

/** A role's own folder, and one in which its work is formatted and tested. */
const FOLDERS = 2;

/** Does once for a run the work whose cost grows with the repository, so that no stage has to. */
export async function warmUp(cold: StageContext): Promise<StageContext> {
  const context = { ...cold, classify: remembering(cold.classify) };
  const { bench, branch, request } = context;
  // A first orientation reads every file into the index, and loads the parsers.
  await Promise.all([
    bench.stock(branch.header.base, FOLDERS),
    orientation(context, 'spec', `${request.task.title}\n${request.task.body}`),
  ]);
  return context;
}
