import { createHash, randomBytes, timingSafeEqual } from 'node:crypto';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import { describeError } from '../../../model/errors.js';
import { clip, listSome } from '../../../model/words.js';
import { APIS, speaks } from './apis.js';
import { type Call, callModel, type Payer, Unreachable } from './caller.js';
import { Refusal, screen } from './screen.js';
import { listenOn } from './socket.js';
import { hideKey, send } from './upstream.js';

const COUNT_TOKENS = '/messages/count_tokens';
const MOST_BODY_BYTES = 32 * 1024 * 1024;
const MOST_CONNECTIONS = 64;
/** A refused request costs nothing, so no budget would end a program that repeats it. */
const MOST_REFUSALS_IN_A_ROW = 20;

/** Stands between one start of a program and its model. Everything that it receives is untrusted. */
export class ModelProxy {
  /** The program's stand-in for a key. It is worth nothing once this proxy has closed. */
  readonly token = `forgegate-${randomBytes(24).toString('hex')}`;
  /** Why the last request was not answered, if it was not. */
  trouble: string | undefined;
  readonly #payer: Payer;
  readonly #halt: (reason: unknown) => void;
  readonly #closing = new AbortController();
  readonly #server: Server;
  #queue: Promise<void> = Promise.resolve();
  #refusals = 0;
  #lastCall = 0;

  /** `halt` is called when the program must be ended: with `OverBudget`, `Unreachable`, or a fault of ours. */
  constructor(payer: Payer, halt: (reason: unknown) => void) {
    this.#payer = payer;
    this.#halt = halt;
    // A request may wait its turn behind a pause of hours.
    this.#server = createServer({ requestTimeout: 0 }, (request, response) => this.#accept(request, response));
    this.#server.maxConnections = MOST_CONNECTIONS;
    this.#server.keepAliveTimeout = 0;
  }

  listen(socket: string): Promise<void> {
    return listenOn(this.#server, socket);
  }

  /** When the program last had a reason to wait for its model. */
  lastBusy(): number {
    return Math.min(this.#lastCall, Date.now());
  }

  /** Resolves once every reservation is settled. */
  async close(): Promise<void> {
    this.#closing.abort();
    this.#server.close();
    this.#server.closeAllConnections();
    await this.#queue;
  }

  /** One at a time: a rate limit then holds for every call, and one body is in memory. */
  #accept(request: IncomingMessage, response: ServerResponse): void {
    if (!this.#hasToken(request)) {
      this.trouble = 'The program did not send the key that it was given.';
      refuse(response, new Refusal(401, this.trouble));
      return;
    }
    const left = new AbortController();
    response.once('close', () => left.abort());
    const signal = AbortSignal.any([left.signal, this.#closing.signal]);
    this.#queue = this.#queue.then(() =>
      this.#serve(request, response, signal).catch((error) => this.#fail(error, response, signal)),
    );
  }

  #hasToken({ headers }: IncomingMessage): boolean {
    const digest = (text: unknown): Buffer => createHash('sha256').update(String(text)).digest();
    const offered = [headers['x-api-key'], headers.authorization?.replace(/^Bearer /i, '')];
    return offered.some((key) => timingSafeEqual(digest(key), digest(this.token)));
  }

  async #serve(request: IncomingMessage, response: ServerResponse, signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    const { name, endpoint } = this.#payer.model;
    const [route = '', query] = (request.url ?? '').split('?');
    const isCount = route === `/v1${COUNT_TOKENS}`;
    const api = APIS.find(({ path }) => `/v1${path}` === (isCount ? '/v1/messages' : route));
    if (request.method !== 'POST' || api === undefined) {
      throw new Refusal(404, `${request.method} ${clip(route, 80)} is not passed on.`);
    }
    if (!speaks(endpoint.provider, api.name)) throw new Refusal(404, `${name} is not served at ${route}.`);
    const screened = screen(api, await readBody(request), endpoint.id);
    if (screened.dropped.length > 0) {
      const text = `The model was not sent these fields: ${clip(listSome(screened.dropped), 200)}.`;
      this.#payer.assignment.onEvent({ type: 'notice', text });
    }
    const path = `${isCount ? COUNT_TOKENS : api.path}${query === 'beta=true' ? '?beta=true' : ''}`;
    const call = { ...screened, api: { ...api, path }, headers: request.headers, signal };
    if (isCount) return this.#countTokens(call, response);
    this.#lastCall = Number.POSITIVE_INFINITY;
    try {
      await callModel(this.#payer, call, response);
    } finally {
      this.#lastCall = Date.now();
    }
    this.#refusals = 0;
    this.trouble = undefined;
  }

  /** It is free, so nothing is reserved. */
  async #countTokens({ api, body, headers, signal }: Call, response: ServerResponse): Promise<void> {
    const { endpoint } = this.#payer.model;
    try {
      const answer = await send(endpoint, { path: api.path, body, headers, signal });
      const text = answer.ok ? hideKey(await answer.text(), endpoint) : undefined;
      if (text === undefined) throw new Error(`HTTP ${answer.status}`);
      response.writeHead(200, { 'content-type': 'application/json' }).end(text);
    } catch (error) {
      throw new Refusal(404, `Tokens could not be counted (${hideKey(describeError(error), endpoint)}).`);
    }
  }

  #fail(error: unknown, response: ServerResponse, signal: AbortSignal): void {
    if (signal.aborted && error === signal.reason) {
      response.destroy();
      return;
    }
    if (error instanceof Refusal) {
      this.trouble = error.message;
      this.#refusals += 1;
      refuse(response, error);
      if (this.#refusals < MOST_REFUSALS_IN_A_ROW) return;
    }
    this.#closing.abort();
    const repeated = `${MOST_REFUSALS_IN_A_ROW} model calls in a row failed. The last: ${this.trouble}`;
    this.#halt(error instanceof Refusal ? new Unreachable(repeated) : error);
    response.destroy();
  }
}

async function readBody(request: IncomingMessage): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of request) {
      size += chunk.length;
      if (size <= MOST_BODY_BYTES) chunks.push(chunk);
    }
  } catch {
    throw new Refusal(400, 'The request broke off.');
  }
  if (size > MOST_BODY_BYTES) throw new Refusal(413, `The request is larger than ${MOST_BODY_BYTES} bytes.`);
  return Buffer.concat(chunks).toString();
}

/** In a shape that both Anthropic's and OpenAI's clients read. */
function refuse(response: ServerResponse, { status, message }: Refusal): void {
  if (response.writableEnded) return;
  if (response.headersSent) {
    response.destroy();
    return;
  }
  const error = { type: 'invalid_request_error', message: `Forgegate: ${message}` };
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify({ type: 'error', error }));
}
