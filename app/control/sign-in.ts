import type { Logger } from 'pino';
import * as z from 'zod';
import { sha256Hex } from '../../forge/ledger/envelope.js';
import type { SignIn } from '../../web/api.js';
import { recordAudit } from '../store/audit.js';
import type { Database } from '../store/session.js';
import { type BrowserSession, endSession, newSecret, openSession } from '../store/sessions.js';
import { OPERATOR } from './gatekeeper.js';
import type { Accounts } from './host.js';
import { Refusal } from './refusal.js';
import type { SignInLimit } from './sign-in-limit.js';
import type { Visit } from './site.js';
import { isSame, readJson, redirect, sendJson } from './wire.js';

export const CALLBACK_PATH = '/auth/callback';

const SECONDS = { flow: 600, link: 3600, github: 8 * 3600, local: 7 * 86_400 };
/** A path on this server. A second slash or a backslash would make it another site's address. */
const OWN_PATH = /^\/(?!\/)[\w/?=&%.+-]{0,500}$/;

interface Options {
  db: Database;
  oauth: Accounts['oauth'];
  limit: SignInLimit;
  /** Where this server listens. */
  url: string;
  showLink: ((url: string) => void) | undefined;
  log: Logger;
}

/** The routes under /auth: through GitHub, or with a link that only the server's own terminal shows. */
export class SignInDesk {
  readonly #options: Options;
  #link: { digest: string; until: number } | undefined;

  constructor(options: Options) {
    this.#options = options;
    if (this.#offersLinks) this.#printLink();
  }

  async handle(line: string, visit: Visit): Promise<boolean> {
    const { request, response, site } = visit;
    if (request.method === 'POST' && !site.isOwnRequest)
      throw new Refusal(403, 'This request came from another site.', 'Use the page itself.');
    switch (line) {
      case 'GET /auth/ways': {
        const github = this.#options.oauth !== undefined && site.origin !== undefined;
        return sendJson(response, 200, { github, link: this.#offersLinks && site.isLocal } satisfies SignIn);
      }
      case 'GET /auth/github':
        return this.#leaveForGitHub(visit);
      case `GET ${CALLBACK_PATH}`:
        return this.#returnFromGitHub(visit);
      case 'POST /auth/link':
        await this.#requireLinks(visit);
        this.#printLink();
        return sendJson(response, 200, {});
      case 'POST /auth/redeem':
        return this.#redeemLink(visit);
      case 'POST /auth/sign-out':
        await endSession(this.#options.db, site.cookie('session') ?? '');
        site.setCookie(response, 'session', '', 0);
        return sendJson(response, 200, {});
      default:
        return false;
    }
  }

  get #offersLinks(): boolean {
    const { url, showLink } = this.#options;
    return showLink !== undefined && /^(127\.0\.0\.1|localhost|\[::1\])$/.test(new URL(url).hostname);
  }

  /** The code is in the fragment, which no proxy logs and no preview of the link sends. */
  #printLink(): void {
    const code = newSecret();
    this.#link = { digest: sha256Hex(code), until: Date.now() + SECONDS.link * 1000 };
    this.#options.showLink?.(`${this.#options.url}/#code=${code}`);
  }

  async #requireLinks({ request, site }: Visit): Promise<void> {
    await this.#options.limit(request);
    if (!this.#offersLinks || !site.isLocal)
      throw new Refusal(403, "A link works only on the server's own machine.", 'Sign in with GitHub.');
  }

  async #redeemLink(visit: Visit): Promise<true> {
    await this.#requireLinks(visit);
    const { code } = await readJson(visit.request, z.object({ code: z.string() }));
    if (this.#link === undefined || this.#link.until < Date.now() || !isSame(sha256Hex(code), this.#link.digest))
      throw new Refusal(401, 'This link has been used, or is too old.', 'Have a new one printed.');
    this.#link = undefined;
    await this.#admit(visit, {}, SECONDS.local);
    return sendJson(visit.response, 200, {});
  }

  async #leaveForGitHub({ request, response, site, query }: Visit): Promise<boolean> {
    const { oauth, limit } = this.#options;
    if (oauth === undefined || site.origin === undefined) return false;
    await limit(request);
    const [state, verifier] = [newSecret(), newSecret()];
    const next = Buffer.from(query.get('next')?.slice(0, 600) ?? '/').toString('base64url');
    site.setCookie(response, 'flow', [state, verifier, next].join('.'), SECONDS.flow);
    return redirect(response, oauth.authorizeUrl({ state, verifier, redirectUri: site.origin + CALLBACK_PATH }));
  }

  async #returnFromGitHub(visit: Visit): Promise<boolean> {
    const { request, response, site, query } = visit;
    const { oauth, limit, log } = this.#options;
    if (oauth === undefined || site.origin === undefined) return false;
    await limit(request);
    const [state, verifier = '', next = ''] = site.cookie('flow')?.split('.') ?? [];
    site.setCookie(response, 'flow', '', 0);
    // Without the state, another site could sign this browser in to an account of its own.
    if (state === undefined || !isSame(query.get('state'), state)) return redirect(response, '/?problem=expired');
    const code = query.get('code');
    if (code === null) return redirect(response, '/?problem=denied');
    const grant = await oauth
      .redeem({ code, verifier, redirectUri: site.origin + CALLBACK_PATH })
      .catch((error: unknown) => {
        log.warn({ err: error }, 'A sign-in with GitHub failed');
      });
    if (grant === undefined) return redirect(response, '/?problem=github');
    await this.#admit(visit, { github: grant }, Math.min(grant.seconds ?? SECONDS.github, SECONDS.github));
    const path = Buffer.from(next, 'base64url').toString();
    return redirect(response, OWN_PATH.test(path) ? path : '/');
  }

  async #admit({ response, site }: Visit, session: BrowserSession, seconds: number): Promise<void> {
    const { db } = this.#options;
    const [actor, detail] = session.github
      ? [session.github.account.login, 'With GitHub']
      : [OPERATOR, 'With a one-time link'];
    await recordAudit(db, { actor, via: 'web', action: 'sign in', detail });
    site.setCookie(response, 'session', await openSession(db, session, new Date(Date.now() + seconds * 1000)), seconds);
  }
}
