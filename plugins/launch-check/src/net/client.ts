import { CheckError } from '../errors.js';
import { type Reply, type Sending, send } from './send.js';

const MOST_REDIRECTS = 5;
const MOST_BYTES_IN_ALL = 200_000_000;
const AT_ONCE = 6;

export class LeavesOrigin extends CheckError {
  readonly target: URL;

  constructor(from: URL, target: URL) {
    super(
      `${from} redirects to ${target.origin}, which is another origin.`,
      'If that is your site, give its address. For a protected preview, see --header.',
    );
    this.target = target;
  }
}

export interface Reach {
  /** Further origins that may be loaded from. */
  allowOrigin: readonly string[];
  /** Sent to the site's own origin alone. */
  headers: Record<string, string>;
}

/** Every request for the site passes through here, the browser's too, so these bounds hold for all of them. */
export class Client {
  origin: string;
  /** Every Set-Cookie header that the site has sent. */
  readonly cookies = new Set<string>();
  readonly deadline: AbortSignal;
  readonly #reach: Reach;
  readonly #known = new Map<string, Promise<Reply | CheckError>>();
  readonly #waiting: (() => void)[] = [];
  #busy = 0;
  #bytes = 0;

  constructor(url: URL, reach: Reach, deadline: AbortSignal) {
    this.origin = url.origin;
    this.#reach = reach;
    this.deadline = deadline;
  }

  mayLoad({ origin }: URL): boolean {
    return origin === this.origin || this.#reach.allowOrigin.includes(origin);
  }

  /** The first page. Its host may send it on to HTTPS, and that origin is then the site's. */
  async enter(url: URL): Promise<Reply> {
    const reply = await this.follow(url, {}).catch((error: unknown) => {
      const isUpgrade = error instanceof LeavesOrigin && url.protocol === 'http:' && error.target.protocol === 'https:';
      if (!isUpgrade || error.target.hostname !== url.hostname) throw error;
      this.origin = error.target.origin;
      return this.follow(error.target, {});
    });
    this.#known.set(reply.url.href, Promise.resolve(reply));
    return reply;
  }

  /** Asked for once. A failure is a result, since one bad link must not end the check. */
  get(url: URL): Promise<Reply | CheckError> {
    const known = this.#known.get(url.href) ?? this.#inTurn(() => this.attempt(url, {}));
    this.#known.set(url.href, known);
    return known;
  }

  /** What the browser has loaded need not be asked for again. */
  keep(url: URL, reply: Reply): void {
    if (reply.status === 200 && !this.#known.has(url.href)) this.#known.set(url.href, Promise.resolve(reply));
  }

  async attempt(url: URL, sending: Sending): Promise<Reply | CheckError> {
    try {
      return await this.follow(url, sending);
    } catch (error) {
      this.deadline.throwIfAborted();
      if (error instanceof CheckError) return error;
      throw error;
    }
  }

  async follow(start: URL, first: Sending): Promise<Reply> {
    let [url, sending] = [start, first];
    // A site may set a cookie, such as for the language, and redirect to itself.
    const jar = new Map<string, string>();
    for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects += 1) {
      if (!this.mayLoad(url)) throw new LeavesOrigin(start, url);
      if (this.#bytes > MOST_BYTES_IN_ALL)
        throw new CheckError(
          `${url} was not loaded, since the site has sent ${MOST_BYTES_IN_ALL / 1e6} MB.`,
          'Lower --pages.',
        );
      const isOwn = url.origin === this.origin;
      const reply = await send(
        url,
        { ...sending, headers: { ...sending.headers, ...(isOwn && this.#withCookies(sending, jar)) } },
        this.deadline,
      );
      this.#bytes += reply.body.length;
      for (const cookie of (isOwn && reply.headers['set-cookie']) || []) {
        this.cookies.add(cookie);
        jar.set(cookie.split('=', 1).join(), cookie.split(';', 1).join());
      }
      const { location } = reply.headers;
      const next = reply.status >= 300 && reply.status < 400 && location ? resolve(location, url) : undefined;
      if (next === undefined) return reply;
      if (reply.status < 307 || next.origin !== url.origin) sending = { statusOnly: sending.statusOnly };
      url = next;
    }
    throw new CheckError(
      `${start} redirects more than ${MOST_REDIRECTS} times, or in a loop.`,
      "Look at the host's redirect rules.",
    );
  }

  #withCookies({ headers }: Sending, jar: ReadonlyMap<string, string>): Record<string, string> {
    const cookie = [headers?.cookie, this.#reach.headers.cookie, ...jar.values()].filter(Boolean).join('; ');
    return { ...this.#reach.headers, ...(cookie && { cookie }) };
  }

  /** Two ports of this machine are a local build and its API, and will both have HTTPS once they are deployed. */
  isMixed(url: URL): boolean {
    return (
      url.protocol === 'http:' && url.origin !== this.origin && !(isLoopback(url) && this.origin.startsWith('http:'))
    );
  }

  async #inTurn<T>(work: () => Promise<T>): Promise<T> {
    if (this.#busy >= AT_ONCE) await new Promise<void>((go) => this.#waiting.push(go));
    else this.#busy += 1;
    try {
      return await work();
    } finally {
      const next = this.#waiting.shift();
      if (next === undefined) this.#busy -= 1;
      else next();
    }
  }
}

/** An http or https address, without its fragment or a login. */
export function resolve(reference: string, base: URL): URL | undefined {
  const url = URL.canParse(reference, base) ? new URL(reference, base) : undefined;
  if (url === undefined || !/^https?:$/.test(url.protocol)) return undefined;
  return Object.assign(url, { hash: '', username: '', password: '' });
}

export function isHtml({ headers, body }: Reply): boolean {
  return (
    /html/i.test(headers['content-type'] ?? '') || /^\s*<(!doctype html|html)/i.test(body.toString('utf8', 0, 200))
  );
}

export function isText({ headers }: Reply): boolean {
  return /text\/|javascript|json|xml/.test(headers['content-type'] ?? '');
}

/** The file's text. Many hosts answer any unknown path with the app's page, and that is not the file. */
export function fileText(reply: Reply | CheckError): string | undefined {
  if (reply instanceof CheckError || reply.status !== 200) return undefined;
  const text = reply.body.toString();
  // Some also call any file of an unknown kind HTML.
  return isHtml(reply) && /^\s*<(?!\?xml|urlset|sitemapindex)/.test(text) ? undefined : text;
}

export function isLoopback({ hostname }: URL): boolean {
  return /^(127(\.\d+){3}|\[::1\]|(.+\.)?localhost)$/.test(hostname);
}

export function pathOf(url: URL, origin: string): string {
  return url.origin === origin ? url.pathname + url.search : url.href;
}
