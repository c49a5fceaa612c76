import { createHash, randomBytes } from 'node:crypto';
import { apiToken, mintToken } from '../auth.js';
import { byId, type Call, found, HttpError, page, type Reply, type Routes } from '../http.js';
import { installationJson, repositoryJson } from '../payloads.js';
import { HOUR_MS, type Installation, type Repository, type User } from '../state.js';

/** Stands for a person's session on GitHub's site. Without it, they turn the App down. */
export const LOGIN_COOKIE = 'fake_github_login';

const TOKEN_HOURS = 8;

function authorize({ world, url, headers }: Call): Reply {
  const asked = Object.fromEntries(url.searchParams);
  if (asked.client_id !== world.app.clientId) throw new HttpError(404, 'Not Found');
  const login = new RegExp(`${LOGIN_COOKIE}=([\\w-]+)`).exec(headers.cookie ?? '')?.[1];
  const code = randomBytes(10).toString('hex');
  if (login !== undefined) world.grants.set(code, { user: world.user(login), asked });
  const answer = new URLSearchParams({ ...(login ? { code } : { error: 'access_denied' }), state: asked.state ?? '' });
  return { status: 302, headers: { location: `${asked.redirect_uri}?${answer}` } };
}

/** GitHub answers a refusal here with 200. */
function redeem({ world, body }: Call): Reply {
  const given = Object.fromEntries(new URLSearchParams(body.toString()));
  const grant = world.grants.get(given.code ?? '');
  world.grants.delete(given.code ?? '');
  const refuse = (error: string): Reply => ({ status: 200, body: { error } });
  if (given.client_id !== world.app.clientId || given.client_secret !== world.app.clientSecret)
    return refuse('incorrect_client_credentials');
  const challenge = createHash('sha256')
    .update(given.code_verifier ?? '')
    .digest('base64url');
  if (grant === undefined || (grant.asked.code_challenge ?? challenge) !== challenge)
    return refuse('bad_verification_code');
  if (given.redirect_uri !== grant.asked.redirect_uri) return refuse('redirect_uri_mismatch');
  const expiresAt = world.now() + TOKEN_HOURS * HOUR_MS;
  const token = mintToken(world, { user: grant.user, repositoryIds: [], permissions: {}, expiresAt });
  return {
    status: 200,
    body: { access_token: token, expires_in: TOKEN_HOURS * 3600, token_type: 'bearer', scope: '' },
  };
}

function person(call: Call): User {
  const token = apiToken(call);
  if (token?.user.type !== 'User') throw new HttpError(403, 'You must authenticate with a user access token');
  return token.user;
}

function reachable(call: Call, installation: Installation): Repository[] {
  return call.world.covered(installation).filter(({ roles }) => roles.has(person(call).login));
}

function installationsOf(call: Call): Installation[] {
  person(call);
  return [...call.world.installations.values()].filter(
    (each) => each.state !== 'deleted' && reachable(call, each).length > 0,
  );
}

export const oauthRoutes: Routes = {
  'GET /login/oauth/authorize': authorize,
  'POST /login/oauth/access_token': redeem,
  'GET /api/v3/user/installations': (call) =>
    page(
      call,
      installationsOf(call).map((each) => installationJson(call.world, each)),
      'installations',
    ),
  'GET /api/v3/user/installations/:id/repositories': (call) => {
    const listed = reachable(call, byId(installationsOf(call), call.params.id)).map((repository) => {
      const role = found(repository.roles.get(person(call).login));
      const permissions = { admin: role === 'admin', push: role !== 'read' && role !== 'triage', pull: true };
      return { ...repositoryJson(call.world, repository), permissions };
    });
    return page(call, listed, 'repositories');
  },
};
