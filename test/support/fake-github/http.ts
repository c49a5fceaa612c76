import type { IncomingHttpHeaders } from 'node:http';
import type * as z from 'zod';
import type { World } from './state.js';

export interface Call {
  world: World;
  url: URL;
  params: Record<string, string | undefined>;
  headers: IncomingHttpHeaders;
  body: Buffer;
}

export interface Reply {
  status: number;
  headers?: Record<string, string>;
  /** A Buffer is sent as it is, anything else as JSON. */
  body?: unknown;
}

/** Keyed by method and path. `:name` matches one segment and `*name` the rest. */
export type Routes = Record<string, (call: Call) => Reply | Promise<Reply>>;

export class HttpError extends Error {
  readonly status: number;
  readonly errors: object[] | undefined;

  constructor(status: number, message: string, errors?: object[]) {
    super(message);
    this.status = status;
    this.errors = errors;
  }
}

export function found<T>(value: T | undefined): T {
  if (value === undefined) throw new HttpError(404, 'Not Found');
  return value;
}

export function validationFailed(resource: string, message: string): HttpError {
  return new HttpError(422, 'Validation Failed', [{ resource, code: 'custom', message }]);
}

export function checkBodyLength(resource: string, body: string | null | undefined): void {
  if ([...(body ?? '')].length > 65_536) {
    throw validationFailed(resource, 'Body is too long (maximum is 65536 characters)');
  }
}

export function input<T>(call: Call, schema: z.ZodType<T>): T {
  let json: unknown;
  try {
    json = JSON.parse(call.body.toString() || '{}');
  } catch {
    throw new HttpError(400, 'Problems parsing JSON');
  }
  const parsed = schema.safeParse(json);
  if (!parsed.success) throw new HttpError(422, `Invalid request.\n\n${parsed.error.message}`);
  return parsed.data;
}

export function page(call: Call, items: unknown[]): Reply {
  const size = Math.min(Number(call.url.searchParams.get('per_page') ?? 30), 100);
  const number = Number(call.url.searchParams.get('page') ?? 1);
  const next = new URL(call.url);
  next.searchParams.set('page', String(number + 1));
  return {
    status: 200,
    headers: number * size < items.length ? { link: `<${next}>; rel="next"` } : {},
    body: items.slice((number - 1) * size, number * size),
  };
}

export async function dispatch(routes: Routes, method: string, call: Omit<Call, 'params'>): Promise<Reply> {
  for (const [route, handle] of Object.entries(routes)) {
    const pattern = route.replace(/:(\w+)/g, '(?<$1>[^/]+)').replace(/\*(\w+)/, '(?<$1>.*)');
    const match = new RegExp(`^${pattern}$`).exec(`${method} ${call.url.pathname}`);
    if (match === null) continue;
    const params = Object.entries(match.groups ?? {}).map(([name, value]) => [name, decodeURIComponent(value)]);
    return handle({ ...call, params: Object.fromEntries(params) });
  }
  throw new HttpError(404, 'Not Found');
}
