import type { Service } from '../../app/http.js';
import { createLog } from '../../app/log.js';
import { readSettings } from '../../app/settings.js';
import { startApp } from '../../app/start.js';
import type { Engine } from '../../forge/agents/engine.js';
import { type Script, scriptedEngine } from '../../forge/agents/scripted.js';
import type { AgentRole } from '../../forge/model/roles.js';
import { hostRunner } from '../../forge/sandbox/host.js';
import { eventually, gitFolder } from './fake-github/fixtures.js';
import { startFakeGitHub } from './fake-github/index.js';
import type { NewRepository } from './fake-github/repository.js';
import { scriptWith } from './pipeline.js';
import { BARE_ENV, BUGGY_PROJECT } from './project.js';
import { KEYRING, POLICY } from './runs.js';
import { tempDir } from './temp.js';

/** The issue that the honest script solves. */
export const ISSUE = 7;
/** A backlog can hold whole runs, so this is long enough for a busy machine and still tells a hang. */
const DRAIN_MS = 300_000;

/** Rejects when the signal aborts, or at once if it has. */
function aborted(signal?: AbortSignal): Promise<never> {
  return new Promise((_, reject) => {
    signal?.throwIfAborted();
    signal?.addEventListener('abort', () => reject(signal.reason));
  });
}

/** Scripted roles that a test can watch, and hold at their start. */
function roles(script: Script) {
  const scripted = scriptedEngine(script);
  const briefs: [AgentRole, string][] = [];
  const held = new Map<AgentRole, (signal?: AbortSignal) => Promise<unknown>>();
  const engine: Engine = {
    open(assignment) {
      const { role, brief, signal } = assignment;
      briefs.push([role, brief]);
      let inner: ReturnType<Engine['open']> | undefined = held.has(role) ? undefined : scripted.open(assignment);
      return {
        player: { engine: 'builtin', model: 'script', scripted: true },
        usage: () => inner?.usage() ?? { inputTokens: 0, cachedTokens: 0, outputTokens: 0, cost: 0 },
        async work(...args) {
          if (inner === undefined) await held.get(role)?.(signal);
          inner ??= scripted.open(assignment);
          return inner.work(...args);
        },
      };
    },
  };
  return {
    engine,
    briefs,
    played: () => briefs.map(([role]) => role),
    reached: (role: AgentRole) => eventually(() => briefs.some(([each]) => each === role)),
    /** Gives the function that lets the role go on. One that is `slowToStop` notices an abort only then. */
    hold(role: AgentRole, { slowToStop = false } = {}): () => void {
      let release = () => {};
      const released = new Promise<void>((resolve) => (release = resolve));
      held.set(role, (signal) => (slowToStop ? released : Promise.race([released, aborted(signal)])));
      return () => {
        held.delete(role);
        release();
      };
    },
  };
}

/** The App in this process, with the real pipeline, against the fake GitHub. */
export async function startTestApp(env: NodeJS.ProcessEnv = {}, { keepsPort = false } = {}) {
  const github = await startFakeGitHub();
  const dataDir = tempDir();
  let cast = roles(scriptWith());
  let service: Service;
  const links: string[] = [];
  let port = 0;
  const start = async (changes: NodeJS.ProcessEnv) => {
    const { id: appId, privateKey, webhookSecret, clientId, clientSecret } = github.app;
    const oauth = { GITHUB_CLIENT_ID: clientId, GITHUB_CLIENT_SECRET: clientSecret };
    service = await startApp({
      settings: readSettings({ ...github.env, ...oauth, ...env, ...changes }, { port }),
      credentials: { appId, privateKey, webhookSecret },
      workshop: { keyring: KEYRING, runner: hostRunner(BARE_ENV), engine: { open: (each) => cast.engine.open(each) } },
      dataDir,
      showLink: (url) => links.push(url),
      log: createLog(process.env.TEST_LOG ?? 'silent', []),
    });
    github.deliverTo(service.url);
    port = keepsPort ? Number(new URL(service.url).port) : 0;
  };
  await start({});

  const backlog = async (state: string) => {
    const metrics = await (await fetch(`${service.url}/metrics`)).text();
    return Number(new RegExp(`^forgegate_backlog\\{state="${state}"\\} (\\d+)`, 'm').exec(metrics)?.[1]);
  };
  const drained = async (...states: string[]) => {
    await eventually(async () => {
      await github.settled();
      for (const state of states) if ((await backlog(state)) !== 0) return false;
      return true;
    }, DRAIN_MS);
  };

  return {
    github,
    url: () => service.url,
    /** The one-time links that it has printed. */
    links,
    live: () => backlog('live'),
    /** Until every delivery has been judged. */
    judged: () => drained('waiting'),
    /** Until every order has ended too, and what the App's own writes set off. */
    idle: () => drained('waiting', 'live').then(() => drained('waiting', 'live')),
    /** The roles from now on. */
    cast(script: Script = scriptWith()) {
      cast = roles(script);
      return cast;
    },
    /** The buggy project with its issue, a maintainer and a triager. Runs are `quick`. */
    async repository(pipeline = '', { files = {}, ...options }: Partial<NewRepository> & { files?: object } = {}) {
      const policy = `${POLICY['.github/forge.yml']}pipeline: { default: quick, ${pipeline} }\n`;
      const from = await gitFolder({ ...BUGGY_PROJECT, '.github/forge.yml': policy, ...files });
      const repository = await github.createRepository({ from, ...options });
      repository.addUser('maintainer', 'maintain');
      repository.addUser('triager', 'triage');
      while (repository.openIssue({ title: 'Another issue' }) < ISSUE - 1);
      repository.openIssue({ title: 'Double is wrong', body: 'double(3) gives 5.' });
      const says = (number: number, kind: string) =>
        repository.comments(number).flatMap(({ body }) => (body.startsWith(`<!-- forgegate:${kind}`) ? [body] : []));
      return Object.assign(repository, {
        status: () => says(ISSUE, 'status').join('\nANOTHER STATUS\n'),
        replies: (number = ISSUE) => says(number, 'reply'),
        /** Such as `RED tests`, for each of the run's commits. */
        steps: async () =>
          (await repository.git('log', '--reverse', '--first-parent', '--format=%s', 'main..forge/7-double-is-wrong'))
            .split('\n')
            .map((subject) => subject.split(':')[0]),
      });
    },
    async restart(changes: NodeJS.ProcessEnv = {}, whileDown?: (dataDir: string) => Promise<unknown>) {
      await service.stop();
      await whileDown?.(dataDir);
      await start(changes);
    },
    async stop() {
      await service.stop();
      await github.stop();
    },
  };
}

export type TestApp = Awaited<ReturnType<typeof startTestApp>>;
