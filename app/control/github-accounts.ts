import { createHash } from 'node:crypto';
import * as z from 'zod';
import { ForgeError } from '../../forge/model/errors.js';
import { statusOf } from '../../github/client.js';
import { accessOf } from '../../github/permissions.js';
import { serverUrl } from '../../github/urls.js';
import type { GitHubApp } from '../github-app.js';
import type { WebSettings } from '../settings.js';
import { NoAccess } from '../tokens.js';
import { githubPlace, targetSchema } from './github-places.js';
import type { Access, Accounts } from './host.js';

const EXCHANGE_MS = 15_000;

/** GitHub answers a refusal with 200 too. */
const grantSchema = z.union([
  z.object({ access_token: z.string().min(1), expires_in: z.number().optional() }),
  z.object({ error: z.string() }),
]);
const accountSchema = z.object({ login: z.string().min(1), id: z.int() });

export function githubAccounts(
  app: GitHubApp,
  { apiUrl, oauth }: { apiUrl: string } & Pick<WebSettings, 'oauth'>,
): Accounts {
  return {
    oauth: oauth && oauthFlow(app, `${serverUrl(apiUrl)}/login/oauth`, oauth),
    placesOf: (token) =>
      listAccess(app, token).catch((error: unknown) => {
        if (statusOf(error) === 401) return undefined;
        throw error;
      }),
    accessTo: (place, account) =>
      accessOf(app.client(targetSchema.parse(place.target)), account.login, account.id).catch((error: unknown) => {
        if (error instanceof NoAccess || (error instanceof Error && error.cause instanceof NoAccess)) return 'none';
        throw error;
      }),
  };
}

/** With a user's token, GitHub lists only what both that person and the App can reach. */
async function listAccess(app: GitHubApp, token: string): Promise<Access[]> {
  const octokit = app.withToken(token);
  const found: Access[] = [];
  for (const { id, suspended_at } of await octokit.paginate('GET /user/installations', { per_page: 100 })) {
    if (suspended_at) continue;
    const route = 'GET /user/installations/{installation_id}/repositories';
    for (const repository of await octokit.paginate(route, { installation_id: id, per_page: 100 })) {
      const { pull, push } = repository.permissions ?? {};
      if (pull) found.push({ ...githubPlace(app, { installation: id, repository }), canWrite: push === true });
    }
  }
  return found;
}

function oauthFlow(app: GitHubApp, url: string, client: NonNullable<WebSettings['oauth']>): Accounts['oauth'] {
  return {
    authorizeUrl({ redirectUri, state, verifier }) {
      const query = new URLSearchParams({
        ...{ client_id: client.clientId, redirect_uri: redirectUri, state },
        code_challenge: createHash('sha256').update(verifier).digest('base64url'),
        code_challenge_method: 'S256',
      });
      return `${url}/authorize?${query}`;
    },
    async redeem({ code, redirectUri, verifier }) {
      const response = await fetch(`${url}/access_token`, {
        method: 'POST',
        headers: { accept: 'application/json' },
        body: new URLSearchParams({
          ...{ client_id: client.clientId, client_secret: client.clientSecret },
          ...{ code, redirect_uri: redirectUri, code_verifier: verifier },
        }),
        signal: AbortSignal.timeout(EXCHANGE_MS),
      });
      const grant = grantSchema.parse(await response.json());
      if ('error' in grant) {
        throw new ForgeError(
          `GitHub refused the sign-in (${grant.error}).`,
          "Check GITHUB_CLIENT_ID, GITHUB_CLIENT_SECRET and the App's callback URL.",
        );
      }
      const { data } = await app.withToken(grant.access_token).request('GET /user');
      return { account: accountSchema.parse(data), token: grant.access_token, seconds: grant.expires_in };
    },
  };
}
