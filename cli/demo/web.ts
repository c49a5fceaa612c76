import { once } from 'node:events';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { type Control, createControl } from '../../app/control/control.js';
import { OPERATOR } from '../../app/control/gatekeeper.js';
import type { Place } from '../../app/control/host.js';
import { listen } from '../../app/http.js';
import { createLog } from '../../app/log.js';
import { openDatabase } from '../../app/store/database.js';
import { databaseJournal } from '../../app/store/journal.js';
import { operatorKeyring } from '../../forge/ledger/keys.js';
import { describeError } from '../../forge/model/errors.js';
import { makeScratchFolder, removeScratchFolder } from '../../forge/model/scratch.js';
import { DEFAULT_POLICY } from '../../forge/policy/schema.js';
import { bookkeeperOf } from '../../forge/runs/bookkeeper.js';
import { hostRunner } from '../../forge/sandbox/host.js';
import { newSecret } from '../key-files.js';
import type { Terminal } from '../terminal.js';
import { newSigner, playLifeCycle } from './memory.js';
import { createProject, emptyFolder } from './project.js';
import { DemoStage } from './stage.js';
import { readStory } from './story.js';

/** What each repository is there to show, and what its policy adds for that. */
const REPOSITORIES = {
  'demo/start-one-here': '',
  'demo/needs-approval': 'pipeline: { approve: [spec] }\n',
  'demo/tampered': '',
};

/** Serves Mission Control over real runs of the demo's story, until it is interrupted. */
export async function webDemoCommand(options: { dir?: string; port?: number }, terminal: Terminal): Promise<number> {
  const { out, err, env, signal } = terminal;
  const [story, keyring, log] = [await readStory(), operatorKeyring(newSecret()), createLog('warn', [])];
  const scratch = makeScratchFolder();
  const dir = options.dir === undefined ? scratch : await emptyFolder(options.dir, terminal.cwd);
  let control: Control | undefined;
  const server = await listen(
    { host: '127.0.0.1', port: options.port ?? 0 },
    log,
    async (...call) => control?.handle(...call) ?? false,
  );
  const closers = [server.stop];
  try {
    err('Starting a database, which takes a few seconds.\n');
    for (const [name, policy] of Object.entries(REPOSITORIES)) {
      await mkdir(join(dir, name), { recursive: true });
      await playLifeCycle({ dir: join(dir, name), policy: DEFAULT_POLICY, signer: newSigner() }, terminal);
      await createProject(join(dir, name), story, keyring, policy);
    }
    const db = await openDatabase(scratch);
    closers.push(() => db.destroy());
    const onError = (error: unknown): void => {
      if (!signal.aborted) err(`${describeError(error)}\n`);
    };
    const bookkeeper = bookkeeperOf(databaseJournal(db), { budgets: {} });
    // Only bundled code runs here, so there is nothing for a sandbox to hold.
    const host = new DemoStage({
      story,
      dir,
      names: Object.keys(REPOSITORIES),
      keyring,
      bookkeeper,
      runner: hostRunner(env),
      signal,
      onError,
    });
    const [, approval, tampered] = (await host.places()) as [Place<string>, Place<string>, Place<string>];
    const tampering = host.runAndTamper(tampered, OPERATOR).catch(onError);
    await host.start(approval, story.issue.number, OPERATOR, story.issue);

    const showLink = (url: string): void => out(`Mission Control: ${url}\n`);
    control = createControl({
      db,
      host,
      settings: { admins: [], proxies: 0, mostStreams: 50 },
      budgets: {},
      url: server.url,
      showLink,
      log,
    });
    closers.unshift(
      control.close,
      () => tampering,
      () => host.settle(),
    );
    out(
      'The link works once. One run waits for your approval, and another is tampered with as soon as it is ready.\nCtrl+C stops the demo.\n',
    );
    if (!signal.aborted) await once(signal, 'abort');
    return 0;
  } finally {
    for (const close of closers) await close();
    await removeScratchFolder(scratch);
  }
}
