import { type Dossier, dossierSchema } from '../../../forge/dossier/schema.js';
import { eventsQuery, eventsSchema, type Run, runDetailSchema, runsQuery, runsSchema } from '../../../web/api.js';
import { cursorAfter, eventsAfter, type StoredRun, searchRuns } from '../../store/run-search.js';
import { describeRun, placeOfRun, scopeOf, visibleRun } from '../lookup.js';
import { Refusal } from '../refusal.js';
import { type Call, type Route, route } from '../route.js';
import type { Message } from '../streams.js';
import { validated } from '../wire.js';

const EVENTS_AT_ONCE = 500;
/** Each fetches a repository, and readers must not be able to crowd the runs out. */
const MOST_DOSSIERS_AT_ONCE = 4;

const reading = new Map<string, Promise<Dossier>>();

async function detailOf(call: Pick<Call, 'db' | 'who' | 'host'>, run: StoredRun): Promise<Run> {
  const place = call.who.places.get(run.summary.repository);
  const pull = place && (await call.host.pullOf(place, run.summary));
  return {
    ...(await describeRun(call, run)),
    pull,
    pullUrl: pull && place?.url ? `${place.url}/pull/${pull}` : undefined,
  };
}

async function dossierOf(call: Call): Promise<Dossier> {
  const run = await visibleRun(call, call.id);
  const place = placeOfRun(call.who, run);
  // One that began before the run's last change could lack that change.
  const key = `${run.summary.id} ${run.summary.updatedAt}`;
  if (!reading.has(key) && reading.size >= MOST_DOSSIERS_AT_ONCE)
    throw new Refusal(503, 'The server is reading the evidence of other runs.', 'Try again shortly.', 2);
  const dossier = reading.get(key) ?? call.host.dossier(place, run.summary).finally(() => reading.delete(key));
  reading.set(key, dossier);
  return dossier;
}

async function stream(call: Call<{ after: number }>): Promise<void> {
  const { db, id, request, response, who } = call;
  await visibleRun(call, id);
  let { after } = validated(
    eventsQuery,
    { after: request.headers['last-event-id'] ?? call.query.after },
    'Last-Event-ID',
  );
  let shown = '';
  await call.streams.serve(who.name, response, async () => {
    // Asked each time, so that a stream ends with the session, the token or the access that opened it.
    const now = await call.whoNow();
    if (now === undefined) return undefined;
    const run = await detailOf({ ...call, who: now }, await visibleRun({ db, who: now }, id));
    const events = await eventsAfter(db, id, after, EVENTS_AT_ONCE);
    after = events.at(-1)?.id ?? after;
    const more = events.length === EVENTS_AT_ONCE;
    const messages: Message[] = events.map((data) => ({ event: 'event', id: data.id, data }));
    if (!more && JSON.stringify(run) !== shown) {
      shown = JSON.stringify(run);
      messages.push({ event: 'run', data: run });
    }
    return { messages, more };
  });
}

const read = { method: 'GET', role: 'viewer' } as const;

export const runRoutes: Route[] = [
  route({
    ...read,
    path: '/runs',
    name: 'listRuns',
    summary: 'Runs, the one started or resumed last first',
    query: runsQuery,
    answer: runsSchema,
    async handle(call) {
      const { repository, limit, ...filters } = call.query;
      const found = await searchRuns(call.db, { ...filters, scope: scopeOf(call.who, repository), limit: limit + 1 });
      const page = found.slice(0, limit);
      const next = found.length > limit ? cursorAfter(page.at(-1) as StoredRun) : undefined;
      return { runs: await Promise.all(page.map((run) => describeRun(call, run))), next };
    },
  }),
  route({
    ...read,
    path: '/runs/{id}',
    name: 'getRun',
    summary: 'One run',
    answer: runDetailSchema,
    handle: async (call) => detailOf(call, await visibleRun(call, call.id)),
  }),
  route({
    ...read,
    path: '/runs/{id}/events',
    name: 'listEvents',
    summary: "A run's events, oldest first, after the one with this id",
    query: eventsQuery,
    answer: eventsSchema,
    async handle(call) {
      await visibleRun(call, call.id);
      const events = await eventsAfter(call.db, call.id, call.query.after, EVENTS_AT_ONCE + 1);
      return { events: events.slice(0, EVENTS_AT_ONCE), more: events.length > EVENTS_AT_ONCE };
    },
  }),
  route({
    ...read,
    path: '/runs/{id}/stream',
    name: 'streamRun',
    summary: 'Server-sent events: `event` for each event after Last-Event-ID, and `run` whenever the run changes',
    query: eventsQuery,
    handle: stream,
  }),
  route({
    ...read,
    path: '/runs/{id}/evidence',
    name: 'getEvidence',
    summary: "The chain, criteria, reviews and diffs, checked anew from the run's branch",
    answer: dossierSchema,
    handle: dossierOf,
  }),
];
