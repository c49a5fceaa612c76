import { openLessonsPull } from '../../github/lessons-pull.js';
import type { Delivery, Judged } from '../work.js';
import type { Context } from './context.js';
import type { OwnEvent } from './events.js';

export async function proposeLessons(
  { app, log }: Context,
  { installation }: Delivery,
  { repository, branch }: OwnEvent<'merged'>,
): Promise<Judged> {
  const target = { installation, repository };
  const host = { client: app.client(target), remote: app.remote(target) };
  const pull = await openLessonsPull(host, { base: repository.default_branch, merged: branch });
  if (pull !== undefined) log.info({ pull }, "Proposed a run's lessons");
  return pull === undefined ? 'ignored' : 'handled';
}
