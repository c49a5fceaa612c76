import type { IncomingMessage, ServerResponse } from 'node:http';
import type * as z from 'zod';
import type { Budgets } from '../../forge/model/budget.js';
import type { AccessRole } from '../../web/vocabulary.js';
import type { Database } from '../store/session.js';
import type { Gatekeeper, Principal } from './gatekeeper.js';
import type { Host } from './host.js';
import type { Streams } from './streams.js';

export interface Services {
  db: Database;
  host: Host;
  gatekeeper: Gatekeeper;
  streams: Streams;
  budgets: Budgets;
}

export interface Call<Query = unknown, Body = unknown> extends Services {
  who: Principal;
  /** The path's `{id}`. */
  id: string;
  query: Query;
  body: Body;
  request: IncomingMessage;
  response: ServerResponse;
  /** Who the same credentials stand for now. */
  whoNow(): Promise<Principal | undefined>;
}

/** One operation of the API. It is served, checked and documented from this alone. */
export interface Route<Query = unknown, Body = unknown, Answer = unknown> {
  method: 'GET' | 'POST' | 'DELETE';
  path: string;
  name: string;
  summary: string;
  role: AccessRole;
  query?: z.ZodType<Query>;
  body?: z.ZodType<Body>;
  /** Left out for a stream, which writes its own. */
  answer?: z.ZodType<Answer>;
  status?: number;
  handle(call: Call<Query, Body>): Promise<NoInfer<Answer>>;
}

export function route<Query, Body, Answer>(definition: Route<Query, Body, Answer>): Route {
  return definition;
}
