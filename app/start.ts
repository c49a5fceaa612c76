import { join } from 'node:path';
import type { Logger } from 'pino';
import { Clones } from '../forge/git/clones.js';
import { startChores } from './chores.js';
import { type Control, createControl } from './control/control.js';
import { githubAccounts } from './control/github-accounts.js';
import { githubHost } from './control/github-host.js';
import { GitHubApp } from './github-app.js';
import { createHandlers, type Workshop } from './handlers/index.js';
import { isWanted, SIFTED_EVENTS, sift } from './handlers/sift.js';
import { type Handler, listen, type Service } from './http.js';
import { Metrics } from './metrics.js';
import { missedDeliveries } from './missed.js';
import { deferred, within } from './pacing.js';
import { createProbes, type Phase } from './probes.js';
import { createReceiver } from './receiver.js';
import type { Credentials, Settings } from './settings.js';
import { lockFolder } from './store/lock.js';
import { openStore, type Store } from './store/open.js';
import { upkeep } from './store/retention.js';
import type { Database } from './store/session.js';
import { startWorkforce } from './workforce.js';

/** A shared database that has gone silent must not hold up a stop. */
const DISCONNECT_MS = 2000;

interface AppOptions {
  settings: Settings;
  credentials: Credentials;
  /** Without one, the process only receives. */
  workshop?: Workshop;
  /** False in a process that only works. */
  isReceiving?: boolean;
  dataDir: string;
  log: Logger;
  /** Hidden in the diffs that Mission Control shows. */
  secrets?: readonly string[];
  /** Shows the operator a link that signs them in. Not the log, which may be shipped elsewhere. */
  showLink?: (url: string) => void;
}

type Closer = () => Promise<unknown>;

/** Starts the store, and the receiver, the workers or both. If any of them fails, nothing is left open. */
export async function startApp(options: AppOptions): Promise<Service> {
  const { settings, credentials, workshop, isReceiving = true, dataDir, log } = options;
  let phase: Phase = 'starting';
  const closers: Partial<Record<'work' | 'control' | 'server' | 'store' | 'lock', Closer>> = {};
  const close = async (): Promise<void> => {
    phase = 'stopping';
    try {
      // Webhooks are still stored while the work winds down, since GitHub does not send them again.
      await closers.work?.();
      await closers.control?.();
      await closers.server?.();
      await closers.store?.();
    } finally {
      await closers.lock?.();
    }
  };
  const [opened, receiver] = [deferred<Database>(), deferred<Handler | undefined>()];
  const control = deferred<Control | undefined>();

  try {
    if (settings.databaseUrl === undefined) closers.lock = (await lockFolder(dataDir)).release;
    // The port is taken before the slow start of the database. A clash shows at once, and early deliveries wait.
    const metrics = new Metrics();
    const probes = createProbes({ opened: opened.promise, phase: () => phase, metrics, token: settings.metricsToken });
    const server = await listen(settings, log, async (request, response) => {
      const first = request.method === 'POST' ? await receiver.promise : probes;
      return (await first?.(request, response)) || ((await control.promise)?.handle(request, response) ?? false);
    });
    closers.server = server.stop;

    const store = await openStore(settings, dataDir, log);
    closers.store = () => (store.isEmbedded ? store.close() : within(DISCONNECT_MS, store.close()));
    const receiving = { credentials, events: SIFTED_EVENTS, sift, inbox: store.inbox, metrics, log };
    receiver.resolve(isReceiving ? await createReceiver(receiving) : undefined);
    const clones = new Clones(join(dataDir, 'clones'), { bytes: settings.cloneCacheBytes });
    const app = new GitHubApp(settings.apiUrl, credentials, log, clones);
    const stopSweeping = clones.keepSwept();
    const stopWork = workshop && startWork({ ...options, workshop }, { app, store, metrics });
    closers.work = () => Promise.all([stopWork?.(), stopSweeping()]);
    const web = isReceiving ? startControl(options, { app, store, url: server.url }) : undefined;
    closers.control = web?.close;
    control.resolve(web);
    phase = 'running';
    opened.resolve(store.db);
    const database = store.isEmbedded ? 'embedded' : 'shared';
    log.info({ url: server.url, dataDir, database }, isReceiving ? 'Waiting for webhooks' : 'Waiting for work');

    let closing: Promise<void> | undefined;
    const stop = async (): Promise<void> => {
      log.info('Stopping');
      await close();
      log.info('Stopped');
    };
    return { url: server.url, stop: () => (closing ??= stop()) };
  } catch (error) {
    for (const waiting of [opened, receiver, control]) waiting.reject(error);
    await close();
    throw error;
  }
}

function startControl(
  { settings, log, secrets = [], showLink }: AppOptions,
  { app, store, url }: { app: GitHubApp; store: Store; url: string },
): Control | undefined {
  const { web, budgets, publicUrl, apiUrl, allowedAccounts } = settings;
  if (web === undefined) return undefined;
  const host = githubHost({ app, store, secrets, allowedAccounts });
  const accounts = githubAccounts(app, { apiUrl, oauth: web.oauth });
  return createControl({ db: store.db, host, accounts, settings: web, budgets, url, publicUrl, showLink, log });
}

function startWork(
  options: AppOptions & { workshop: Workshop },
  { app, store, metrics }: { app: GitHubApp; store: Store; metrics: Metrics },
): Closer {
  const { settings, workshop, log } = options;
  const { allowedAccounts, action } = settings;
  const missed = { ...missedDeliveries({ app, desk: store.desk(log), sift, isWanted, log }), isDueAtStart: true };
  const chores = startChores([missed, ...upkeep(store, settings.retentionDays)], { store, metrics, log });
  const workforce = startWorkforce({
    store,
    handlersFor: (desk, own) => createHandlers({ app, desk, workshop, allowedAccounts, action, log: own }),
    concurrency: settings.concurrency,
    metrics,
    log,
  });
  return () => Promise.all([workforce.stop(), chores.stop()]);
}
