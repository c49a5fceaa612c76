import { runNumber } from '../../forge/model/run-folder.js';
import { viewRun } from '../../forge/runs/view.js';
import type { Run } from '../../web/api.js';
import { actionsFor } from '../../web/vocabulary.js';
import { databaseJournal } from '../store/journal.js';
import { type StoredRun, searchRuns } from '../store/run-search.js';
import type { Scope } from '../store/scope.js';
import type { Principal } from './gatekeeper.js';
import type { Access } from './host.js';
import { notFound, Refusal } from './refusal.js';
import type { Call } from './route.js';

const HANDOVER_MS = 10_000;

/* The only ways from a name in a request to a run or a repository. Each goes through what the caller can see. */

type Asker = Pick<Call, 'db' | 'who'>;

export async function visibleRun({ db, who }: Asker, id: string): Promise<StoredRun> {
  const [run] = await searchRuns(db, { scope: who.scope, id, limit: 1 });
  if (run === undefined) throw notFound('run');
  return run;
}

export function placeNamed({ places }: Principal, name: string): Access {
  const place = [...places.values()].find((each) => each.name.toLowerCase() === name.toLowerCase());
  if (place === undefined) throw notFound('repository');
  return place;
}

export function scopeOf(who: Principal, repository: string | undefined): Scope {
  return repository === undefined ? who.scope : [placeNamed(who, repository).key];
}

/** The operator also sees the runs of repositories that the App has lost. */
export function placeOfRun({ places, problem }: Principal, { summary }: StoredRun): Access {
  const place = places.get(summary.repository);
  if (place !== undefined) return place;
  throw new Refusal(
    409,
    problem ?? 'The App no longer reaches this repository.',
    'Install it there again, or try later.',
  );
}

/** Its present name, or else the one in the address that it had. */
export function nameOf({ places }: Principal, key: string, address: string): string {
  return (
    places.get(key)?.name ??
    address
      .replace(/\.git$/, '')
      .split('/')
      .slice(-2)
      .join('/')
  );
}

export async function describeRun({ db, who }: Asker, { summary, isDismissed }: StoredRun): Promise<Run> {
  const view = await viewRun(databaseJournal(db), summary);
  const { id, name, title, branch, pipeline, stage, awaits, until, reason } = view;
  // Between a decision and the worker that takes the run up, nobody holds it, and it is not to be retried for that.
  const isHandedOn = summary.holder === undefined && Date.now() - Date.parse(summary.updatedAt) < HANDOVER_MS;
  const state = view.state === 'interrupted' && isHandedOn ? 'running' : view.state;
  const { startedAt, updatedAt, usage, costs } = view;
  // Time is booked a little ahead of its use.
  const minutes = Math.min(view.minutes, (Date.parse(updatedAt) - Date.parse(startedAt)) / 60_000);
  const place = who.places.get(summary.repository);
  const issue = Number(runNumber(name));
  return {
    ...{
      id,
      name,
      title,
      branch,
      pipeline,
      state,
      stage,
      awaits,
      until,
      reason,
      startedAt,
      updatedAt,
      minutes,
      usage,
      costs,
    },
    repository: nameOf(who, summary.repository, summary.place),
    issue,
    issueUrl: place?.url && `${place.url}/issues/${issue}`,
    actions: place?.canWrite && who.role !== 'viewer' ? actionsFor(view, isDismissed) : [],
  };
}
