import type { Logger } from 'pino';
import { Probot, type ProbotOctokit } from 'probot';
import * as z from 'zod';
import type { Remote } from '../forge/git/remote.js';
import { describeError, ForgeError } from '../forge/model/errors.js';
import type { RepositoryId } from '../forge/model/repository.js';
import { isTransient, type RepositoryClient, statusOf } from '../github/client.js';
import { gitAuthorization, serverUrl } from '../github/urls.js';
import type { Labelling } from './labelling.js';
import { createOctokitClass } from './octokit.js';
import type { Credentials } from './settings.js';

type Target = Pick<Labelling, 'installation' | 'repository'>;
type RequestOptions = { headers: object };
type Send = (options: RequestOptions) => Promise<unknown>;

/** Our side of the GitHub App. Every token that it mints reaches one repository only. */
export class GitHubApp {
  readonly probot: Probot;
  readonly #Octokit: typeof ProbotOctokit;
  readonly #serverUrl: string;
  #login: string | undefined;

  constructor(apiUrl: string, credentials: Credentials, log: Logger) {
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
  }

  /** The name that the App comments under. Whoever registered it chose that, so GitHub is asked. */
  async login(): Promise<string> {
    if (this.#login === undefined) {
      const { data } = await (await this.probot.auth()).request('GET /app');
      this.#login = `${z.object({ slug: z.string() }).parse(data).slug}[bot]`;
    }
    return this.#login;
  }

  /** Mints a token at its first request, and another when GitHub refuses that one, since a run can outlast its hour. */
  client(target: Target): RepositoryClient {
    let token: string | undefined;
    const hook = async (send: Send, options: RequestOptions): Promise<unknown> => {
      const sendWithToken = async (): Promise<unknown> => {
        token ??= await this.#mint(target);
        // Octokit's inner hooks hold on to this object, so a copy would not reach them.
        Object.assign(options.headers, { authorization: `token ${token}` });
        return send(options);
      };
      return sendWithToken().catch((error: unknown) => {
        if (statusOf(error) !== 401 || token === undefined) throw error;
        token = undefined;
        return sendWithToken();
      });
    };
    const { owner, name } = target.repository;
    return { octokit: new this.#Octokit({ authStrategy: () => ({ hook }) }), owner: owner.login, repo: name };
  }

  /** The URL comes from our settings and not from the payload, so a token only ever goes to our own GitHub. */
  remote(target: Target): Remote {
    const { owner, name } = target.repository;
    return {
      url: `${this.#serverUrl}/${owner.login}/${name}.git`,
      authorization: async () => gitAuthorization(await this.#mint(target, { contents: 'write' })),
    };
  }

  repositoryId({ repository }: Target): RepositoryId {
    return { host: new URL(this.#serverUrl).host, id: String(repository.id) };
  }

  async #mint({ installation, repository }: Target, permissions?: { contents: 'write' }): Promise<string> {
    const octokit = await this.probot.auth();
    try {
      const { data } = await octokit.request('POST /app/installations/{installation_id}/access_tokens', {
        installation_id: installation.id,
        repository_ids: [repository.id],
        permissions,
      });
      return data.token;
    } catch (error) {
      if (isTransient(error)) throw error;
      // Without its cause: a caller would read a 404 from here as "no such file" or "no such user".
      throw new ForgeError(
        `GitHub gave the App no token for ${repository.owner.login}/${repository.name} (${describeError(error)}).`,
        'Check APP_ID and the private key, and that the App is installed there with the permissions in app.yml.',
      );
    }
  }
}
