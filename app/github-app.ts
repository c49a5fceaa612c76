import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { Probot, type ProbotOctokit } from 'probot';
import * as z from 'zod';
import type { Clones } from '../forge/git/clones.js';
import { pushBranch, type Remote } from '../forge/git/remote.js';
import type { RepositoryId } from '../forge/model/repository.js';
import { isRateLimit, type RepositoryClient, statusOf } from '../github/client.js';
import { gitAuthorization, serverUrl } from '../github/urls.js';
import { createOctokitClass } from './octokit.js';
import type { Credentials } from './settings.js';
import { Tokens } from './tokens.js';

/** Octokit's own App authentication allows a new token five seconds to reach all of GitHub's servers. */
const NEW_TOKEN_PAUSES_MS = [500, 1500, 3000];

export interface Target {
  installation: number;
  repository: { id: number; name: string; owner: { login: string } };
}

type RequestOptions = { method: string; headers: object; query?: unknown };
type Send = (options: RequestOptions) => Promise<unknown>;

/** Our side of the GitHub App. Every token that it mints reaches one repository only. */
export class GitHubApp {
  readonly id: number;
  readonly probot: Probot;
  readonly #tokens: Tokens;
  readonly #clones: Clones | undefined;
  readonly #Octokit: typeof ProbotOctokit;
  readonly #serverUrl: string;
  #login: string | undefined;

  constructor(apiUrl: string, credentials: Credentials, log: Logger, clones?: Clones) {
    const { appId, privateKey, webhookSecret } = credentials;
    this.#Octokit = createOctokitClass(apiUrl, log);
    this.#serverUrl = serverUrl(apiUrl);
    this.probot = new Probot({
      appId,
      privateKey,
      secret: webhookSecret,
      baseUrl: apiUrl,
      Octokit: this.#Octokit,
      log,
    });
    this.id = appId;
    this.#tokens = new Tokens(this.probot);
    this.#clones = clones;
  }

  /** The name that the App comments under. Whoever registered it chose that, so GitHub is asked. */
  async login(): Promise<string> {
    if (this.#login === undefined) {
      const { data } = await (await this.probot.auth()).request('GET /app');
      this.#login = `${z.object({ slug: z.string() }).parse(data).slug}[bot]`;
    }
    return this.#login;
  }

  /** `beforeWrite` rejects to stop a write. */
  client({ installation, repository }: Target, beforeWrite?: () => Promise<void>): RepositoryClient {
    const scope = { installation, repository: repository.id };
    const hook = async (send: Send, options: RequestOptions): Promise<unknown> => {
      const sendWith = (token: string): Promise<unknown> => {
        // Octokit's inner hooks hold on to this object, so a copy would not reach them.
        Object.assign(options.headers, { authorization: `token ${token}` });
        return send(options);
      };
      if (isWrite(options)) {
        const token = await this.#tokens.fresh(scope);
        return untilKnown(async () => {
          await beforeWrite?.();
          return sendWith(token);
        });
      }
      return sendWith(await this.#tokens.shared(scope)).catch(async (error: unknown) => {
        // The token may be from before a suspension, or before a permission was granted.
        if (statusOf(error) !== 401 && (statusOf(error) !== 403 || isRateLimit(error))) throw error;
        this.#tokens.drop(scope);
        const token = await this.#tokens.shared(scope);
        return untilKnown(() => sendWith(token));
      });
    };
    const octokit = new this.#Octokit({ authStrategy: () => ({ hook }) });
    return { octokit, owner: repository.owner.login, repo: repository.name };
  }

  /** The URL comes from our settings and not from the payload, so a token only ever goes to our own GitHub. */
  remote({ installation, repository }: Target, beforeWrite?: () => Promise<void>): Remote {
    const url = `${this.#serverUrl}/${repository.owner.login}/${repository.name}.git`;
    const scope = { installation, repository: repository.id };
    const toWrite = async (): Promise<string> => {
      const token = await this.#tokens.fresh({ ...scope, permissions: { contents: 'write' } });
      await beforeWrite?.();
      return gitAuthorization(token);
    };
    // Git cannot ask again when a token is refused, so a remote shares none that was minted before it was made.
    const reading = new Tokens(this.probot);
    return {
      url,
      cache: this.#clones?.folderOf(this.repositoryId(repository.id)),
      authorization: async () =>
        gitAuthorization(await reading.shared({ ...scope, permissions: { contents: 'read' } })),
      push: (repo, push) => pushBranch(repo, { url, authorization: toWrite }, push),
    };
  }

  repositoryId(id: number): RepositoryId {
    return { host: new URL(this.#serverUrl).host, id: String(id) };
  }

  /** Every repository of every installation. */
  async repositories(): Promise<{ installation: number; repository: unknown }[]> {
    const app = await this.probot.auth();
    const found: { installation: number; repository: unknown }[] = [];
    for (const { id, suspended_at } of await app.paginate('GET /app/installations', { per_page: 100 })) {
      if (suspended_at) continue;
      const token = await this.#tokens.shared({ installation: id, permissions: { metadata: 'read' } });
      const listed = await this.withToken(token).paginate('GET /installation/repositories', { per_page: 100 });
      found.push(...listed.map((repository) => ({ installation: id, repository })));
    }
    return found;
  }

  withToken(token: string): InstanceType<typeof ProbotOctokit> {
    return new this.#Octokit({ auth: { token } });
  }

  /** Whether GitHub gives a token now. No answer counts as no. */
  reaches(installation: number, repository?: number): Promise<boolean> {
    return this.#tokens.fresh({ installation, repository, permissions: { metadata: 'read' } }).then(
      () => true,
      () => false,
    );
  }

  /** Removes this process's cached clone. */
  async forget(repository: number): Promise<void> {
    await this.#clones?.forget(this.repositoryId(repository));
  }
}

/** For a request with a token that was just minted. One that gets a 401 has had no effect, so a write is safe too. */
async function untilKnown(send: () => Promise<unknown>): Promise<unknown> {
  for (const pause of NEW_TOKEN_PAUSES_MS) {
    try {
      return await send();
    } catch (error) {
      if (statusOf(error) !== 401) throw error;
      await sleep(pause);
    }
  }
  return send();
}

function isWrite({ method, query }: RequestOptions): boolean {
  return typeof query === 'string' ? /^\s*mutation\b/.test(query) : method !== 'GET' && method !== 'HEAD';
}
