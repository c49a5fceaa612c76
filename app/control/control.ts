import type { ServerResponse } from 'node:http';
import type { Logger } from 'pino';
import type { Budgets } from '../../forge/model/budget.js';
import { ForgeError } from '../../forge/model/errors.js';
import { API, isAtLeast } from '../../web/vocabulary.js';
import type { Handler } from '../http.js';
import type { WebSettings } from '../settings.js';
import type { Database } from '../store/session.js';
import { sendAsset } from './assets.js';
import { Gatekeeper, type Principal } from './gatekeeper.js';
import type { Accounts, Host } from './host.js';
import { openApi } from './openapi.js';
import { notFound, Refusal } from './refusal.js';
import type { Route, Services } from './route.js';
import { accessRoutes } from './routes/access.js';
import { decisionRoutes } from './routes/decisions.js';
import { figureRoutes } from './routes/figures.js';
import { memoryRoutes } from './routes/memory.js';
import { runRoutes } from './routes/runs.js';
import { SignInDesk } from './sign-in.js';
import { type SignInLimit, signInLimit } from './sign-in-limit.js';
import { Site, type Visit } from './site.js';
import { Streams } from './streams.js';
import { isSame, readJson, sendJson, validated } from './wire.js';

const ROUTES: readonly Route[] = [...runRoutes, ...decisionRoutes, ...figureRoutes, ...memoryRoutes, ...accessRoutes];

interface Options {
  db: Database;
  host: Host;
  /** Left out, only the local operator gets in. */
  accounts?: Accounts;
  settings: WebSettings;
  budgets: Budgets;
  /** Where the server listens. */
  url: string;
  publicUrl?: string;
  showLink?: (url: string) => void;
  log: Logger;
}

export interface Control {
  handle: Handler;
  close(): Promise<void>;
}

/** Mission Control: its pages, its sign-in and its API. */
export function createControl({
  db,
  host,
  accounts,
  settings,
  budgets,
  url,
  publicUrl,
  showLink,
  log,
}: Options): Control {
  const gatekeeper = new Gatekeeper({ db, host, accounts, admins: settings.admins });
  const services = { db, host, gatekeeper, budgets, streams: new Streams(settings.mostStreams) };
  const limit = signInLimit(settings.proxies);
  const signIn = new SignInDesk({ db, oauth: accounts?.oauth, limit, url, showLink, log });
  return {
    close: () => services.streams.close(),
    async handle(request, response) {
      const [, path = '', search] = /^([^?]*)\??(.*)$/.exec(request.url ?? '') ?? [];
      const visit = { request, response, site: new Site(request, publicUrl), query: new URLSearchParams(search) };
      try {
        if (path.startsWith('/auth/')) return await signIn.handle(`${request.method} ${path}`, visit);
        if (path.startsWith(`${API}/`)) return await callApi(path.slice(API.length), visit, services, limit);
        return await sendAsset(path, request, response);
      } catch (error) {
        return sendError(response, error, log);
      }
    },
  };
}

async function callApi(path: string, visit: Visit, services: Services, limit: SignInLimit): Promise<true> {
  const { request, response, site } = visit;
  if (path === '/openapi.json') return sendJson(response, 200, { ...openApi(ROUTES), version: undefined });
  const whoNow = (): Promise<Principal | undefined> => services.gatekeeper.identify(request, site);
  const who = await whoNow();
  if (who === undefined) {
    if (request.headers.authorization !== undefined) await limit(request);
    throw new Refusal(
      401,
      'You are not signed in, or your token has expired or was revoked.',
      'Sign in, or send a valid token.',
    );
  }
  const [found, id = ''] = findRoute(request.method, path);
  if (
    found.method !== 'GET' &&
    who.csrf !== undefined &&
    !(site.isOwnRequest && isSame(request.headers['x-csrf-token'], who.csrf))
  )
    throw new Refusal(403, 'This request did not come from Mission Control itself.', 'Reload the page, and try again.');
  if (!isAtLeast(who.role, found.role))
    throw new Refusal(
      403,
      `This needs the role ${found.role}, and yours is ${who.role}.`,
      who.kind === 'token' ? `Make a token with the role ${found.role}.` : 'Ask someone who can write there.',
    );

  const query = found.query && validated(found.query, Object.fromEntries(visit.query), 'query');
  const body = found.body && (await readJson(request, found.body));
  const answer = await found.handle({ ...services, who, whoNow, id, query, body, request, response });
  return found.answer === undefined || sendJson(response, found.status ?? 200, answer as object);
}

function findRoute(method: string | undefined, path: string): [Route, string | undefined] {
  for (const each of ROUTES) {
    const match = each.method === method && new RegExp(`^${each.path.replace('{id}', '([\\w-]{1,100})')}$`).exec(path);
    if (match) return [each, match[1]];
  }
  throw notFound('route');
}

function sendError(response: ServerResponse, error: unknown, log: Logger): true {
  if (response.headersSent) throw error;
  if (!(error instanceof ForgeError)) {
    log.error({ err: error }, 'A request to Mission Control failed');
    return sendJson(response, 500, { error: { message: 'The request failed.', fix: "The server's log says why." } });
  }
  const { status = 409, retryAfterSeconds } = error instanceof Refusal ? error : {};
  if (retryAfterSeconds !== undefined) response.setHeader('retry-after', retryAfterSeconds);
  return sendJson(response, status, { error: { message: error.message, fix: error.fix } });
}
