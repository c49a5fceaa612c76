import type { IncomingMessage, ServerResponse } from 'node:http';
import { isFromThisMachine } from '../http.js';

export interface Visit {
  request: IncomingMessage;
  response: ServerResponse;
  site: Site;
  query: URLSearchParams;
}

type CookieName = 'session' | 'flow';

/** The address by which one browser knows this server, and its cookies there. */
export class Site {
  /** Never from the Host header of a stranger's request. `undefined` when no browser may sign in by this way. */
  readonly origin: string | undefined;
  readonly isLocal: boolean;
  readonly #request: IncomingMessage;

  constructor(request: IncomingMessage, publicUrl: string | undefined) {
    this.#request = request;
    this.isLocal = isFromThisMachine(request);
    this.origin = this.isLocal ? `http://${request.headers.host}` : publicUrl && new URL(publicUrl).origin;
  }

  get isOwnRequest(): boolean {
    return this.origin !== undefined && this.#request.headers.origin === this.origin;
  }

  cookie(name: CookieName): string | undefined {
    return new RegExp(`(?:^|;\\s*)${this.#nameOf(name)}=([\\w.~-]+)`).exec(this.#request.headers.cookie ?? '')?.[1];
  }

  /** Lax, since Strict would withhold it on the way back from GitHub, and from every link in a comment there. */
  setCookie(response: ServerResponse, name: CookieName, value: string, seconds: number): void {
    const attributes = `Path=/; Max-Age=${seconds}; HttpOnly; SameSite=Lax${this.#isSecure ? '; Secure' : ''}`;
    response.appendHeader('set-cookie', `${this.#nameOf(name)}=${value}; ${attributes}`);
  }

  get #isSecure(): boolean {
    return this.origin?.startsWith('https:') === true;
  }

  /** The prefix keeps a sibling domain from setting it. The port keeps two local servers from signing each other out. */
  #nameOf(name: CookieName): string {
    return this.#isSecure ? `__Host-forgegate-${name}` : `forgegate-${name}-${this.#request.socket.localPort}`;
  }
}
