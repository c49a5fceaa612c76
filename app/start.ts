import type { Logger } from 'pino';
import { bookkeeperOf } from '../forge/runs/bookkeeper.js';
import { admitDelivery } from './admission.js';
import { GitHubApp } from './github-app.js';
import { type Handler, listen, type Service } from './http.js';
import { createReceiver } from './receiver.js';
import type { Credentials, Settings } from './settings.js';
import { openDatabase } from './store/database.js';
import { Deliveries } from './store/deliveries.js';
import { databaseJournal, releaseRuns } from './store/journal.js';
import { lockFolder } from './store/lock.js';
import { Queue } from './store/queue.js';
import { runDelivery, type Workshop } from './worker.js';

interface AppOptions {
  settings: Settings;
  credentials: Credentials;
  workshop: Workshop;
  dataDir: string;
  log: Logger;
}

/** Starts the receiver, the store and the workers. If any of them fails, nothing is left open. */
export async function startApp({ settings, credentials, workshop, dataDir, log }: AppOptions): Promise<Service> {
  const lock = await lockFolder(dataDir);
  const closers: Partial<Record<'server' | 'queue' | 'database', () => Promise<void>>> = {};
  const close = async (): Promise<void> => {
    try {
      await closers.server?.();
      await closers.queue?.();
      await closers.database?.();
    } finally {
      await lock.release();
    }
  };

  try {
    // The port is taken before the slow start of the database. A clash shows at once, and early deliveries wait.
    let open: (receiver: Handler) => void = () => undefined;
    const receiver = new Promise<Handler>((resolve) => {
      open = resolve;
    });
    const server = await listen(settings, log, async (request, response) => (await receiver)(request, response));
    closers.server = server.stop;

    const db = await openDatabase(dataDir);
    closers.database = () => db.destroy();
    const queue = await Queue.start(db, (error) => log.error({ err: error }, 'The queue failed'));
    closers.queue = () => queue.stop();

    const context = {
      app: new GitHubApp(settings.apiUrl, credentials, log),
      deliveries: new Deliveries(db, queue),
      log,
    };
    const bookkeeper = bookkeeperOf(databaseJournal(db), {
      budgets: settings.budgets,
      env: settings.telemetry,
      warn: (text) => log.warn(text),
    });
    await releaseRuns(db);
    const unfinished = await context.deliveries.recover();
    await queue.work('admit', 1, (job) => admitDelivery(context, job));
    await queue.work('run', settings.concurrency, (job) => runDelivery(context, { ...workshop, bookkeeper }, job));
    open(await createReceiver(context.app.probot, context.deliveries, log));
    log.info({ url: server.url, dataDir, unfinished }, 'Waiting for webhooks');

    let closing: Promise<void> | undefined;
    return { url: server.url, stop: () => (closing ??= close()) };
  } catch (error) {
    await close();
    throw error;
  }
}
