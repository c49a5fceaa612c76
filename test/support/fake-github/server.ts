import type { IncomingMessage, ServerResponse } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { credentials } from './auth.js';
import { Faults } from './faults.js';
import { dispatch, HttpError, type Reply, type Routes } from './http.js';
import { recordTraffic } from './recording.js';
import type { LoggedRequest } from './request-log.js';
import { actionRoutes } from './routes/actions.js';
import { appRoutes } from './routes/apps.js';
import { checkRoutes } from './routes/checks.js';
import { commitRoutes } from './routes/commits.js';
import { deliveryRoutes } from './routes/deliveries.js';
import { gitDataRoutes } from './routes/git-data.js';
import { gitRoutes } from './routes/git-http.js';
import { graphqlRoutes } from './routes/graphql.js';
import { installationRoutes } from './routes/installations.js';
import { issueRoutes } from './routes/issues.js';
import { oauthRoutes } from './routes/oauth.js';
import { pullRoutes } from './routes/pulls.js';
import { refRoutes } from './routes/refs.js';
import { repositoryRoutes } from './routes/repositories.js';
import { reviewRoutes } from './routes/reviews.js';
import type { World } from './world.js';

const ROUTES: Routes = {
  ...appRoutes,
  ...installationRoutes,
  ...oauthRoutes,
  ...deliveryRoutes,
  ...repositoryRoutes,
  ...issueRoutes,
  ...pullRoutes,
  ...reviewRoutes,
  ...checkRoutes,
  ...commitRoutes,
  ...actionRoutes,
  ...gitDataRoutes,
  ...refRoutes,
  ...graphqlRoutes,
  ...gitRoutes,
};

/** Answers requests, keeps their log, and fails the ones that a test asked it to. */
export class Responder {
  readonly requests: LoggedRequest[] = [];
  readonly faults = new Faults();
  routes: Routes = ROUTES;
  readonly #world: World;

  constructor(world: World) {
    this.#world = world;
  }

  async respond(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const world = this.#world;
    const { method = 'GET', headers } = request;
    const url = new URL(request.url ?? '/', world.url);
    const body = await buffer(request);
    const token = world.tokens.get(credentials(headers)?.secret ?? '');
    const line = `${method} ${url.pathname}`;
    const fault = this.faults.take(line, world.now());
    const answer = (): Promise<Reply> => dispatch(this.routes, method, { world, url, headers, body }).catch(errorReply);

    if (fault?.afterEffect) await answer();
    const reply = fault ?? (await answer());

    const isApi = url.pathname.startsWith('/api/');
    const raw = Buffer.isBuffer(reply.body) ? reply.body : undefined;
    const logged: LoggedRequest = {
      method,
      path: url.pathname,
      query: Object.fromEntries(url.searchParams),
      status: reply.status,
      body: isApi ? body.toString() : '',
      userAgent: headers['user-agent'] ?? '',
      caller: token && { login: token.user.login, repositoryIds: token.repositoryIds, permissions: token.permissions },
      answer: raw === undefined ? reply.body : reply.logged,
    };
    this.requests.push(logged);
    if (isApi) recordTraffic({ kind: 'request', ...logged });
    response.writeHead(reply.status, {
      date: new Date(world.now()).toUTCString(),
      ...(raw === undefined && { 'content-type': 'application/json; charset=utf-8' }),
      ...(reply.status === 401 && !isApi && { 'www-authenticate': 'Basic realm="GitHub"' }),
      ...reply.headers,
    });
    const sent = raw ?? Buffer.from(JSON.stringify(reply.body) ?? '');
    if (this.faults.takeCut(line)) response.write(sent.subarray(0, sent.length / 2), () => response.destroy());
    else response.end(sent);
  }
}

function errorReply(error: unknown): Reply {
  if (!(error instanceof HttpError)) return { status: 500, body: { message: `The fake GitHub broke: ${error}` } };
  return { status: error.status, body: { message: error.message, errors: error.errors } };
}
