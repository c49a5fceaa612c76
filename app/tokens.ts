import type { Probot } from 'probot';
import { describeError, ForgeError } from '../forge/model/errors.js';
import { isTransient, statusOf } from '../github/client.js';

/** A token lives an hour. A fetch that begins with one must be able to finish. */
const REUSE_MS = 10 * 60_000;

export interface Scope {
  installation: number;
  /** Left out only to ask whether the installation still stands, and what it covers. */
  repository?: number;
  /** Left out, all that the installation has granted. */
  permissions?: { contents?: 'read' | 'write'; metadata?: 'read' };
}

/** It has no cause: a caller would read a 404 from here as "no such file" or "no such user". */
export class NoAccess extends ForgeError {}

/** Installation tokens. Each write gets a new one, so that no run outlives its token. Reads share one for a while. */
export class Tokens {
  readonly #probot: Probot;
  readonly #shared = new Map<string, { token: Promise<string>; until: number }>();

  constructor(probot: Probot) {
    this.#probot = probot;
  }

  async fresh({ installation, repository, permissions }: Scope): Promise<string> {
    const octokit = await this.#probot.auth();
    try {
      const { data } = await octokit.request('POST /app/installations/{installation_id}/access_tokens', {
        installation_id: installation,
        repository_ids: repository === undefined ? undefined : [repository],
        permissions,
      });
      return data.token;
    } catch (error) {
      if (isTransient(error)) throw error;
      const wanted = Object.entries(permissions ?? {}).map(([name, level]) => `"${name}: ${level}"`);
      const isShort = statusOf(error) === 422 && /permissions/i.test(describeError(error));
      throw new NoAccess(
        `GitHub gave the App no token for this repository (${describeError(error)}).`,
        isShort
          ? `Give the App the permission ${wanted.join(' and ')}, and have this installation accept it.`
          : 'Check APP_ID and the private key, and that the App is installed there with the permissions in app.yml.',
      );
    }
  }

  shared(scope: Scope): Promise<string> {
    const now = Date.now();
    // A map keeps the order of insertion, which here is that of expiry.
    for (const [key, { until }] of this.#shared) {
      if (until > now) break;
      this.#shared.delete(key);
    }
    const known = this.#shared.get(keyOf(scope));
    if (known !== undefined) return known.token;
    const token = this.fresh(scope);
    this.#shared.set(keyOf(scope), { token, until: now + REUSE_MS });
    token.catch(() => this.drop(scope));
    return token;
  }

  drop(scope: Scope): void {
    this.#shared.delete(keyOf(scope));
  }
}

function keyOf({ installation, repository, permissions }: Scope): string {
  return JSON.stringify([installation, repository, permissions]);
}
