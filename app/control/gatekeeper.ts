import type { IncomingMessage } from 'node:http';
import { sha256Hex } from '../../forge/ledger/envelope.js';
import { describeError } from '../../forge/model/errors.js';
import type { AccessRole } from '../../web/vocabulary.js';
import { listsAccount } from '../settings.js';
import { redeemToken, type TokenRow } from '../store/api-tokens.js';
import type { Scope } from '../store/scope.js';
import type { Database } from '../store/session.js';
import { type Account, derive, endSession, findSession } from '../store/sessions.js';
import type { Access, Accounts, Host, Place } from './host.js';
import { Refusal } from './refusal.js';
import type { Site } from './site.js';

/** How long someone who has lost access may go on reading. A write is always asked about anew. */
const ACCESS_MS = 60_000;
/** It has a space, so no GitHub account can have this name. */
export const OPERATOR = 'local operator';

export interface Principal {
  kind: 'github' | 'local' | 'token';
  name: string;
  /** For the audit log. */
  via: string;
  /** Left out for the local operator, and for the operator's tokens. */
  account?: Account;
  role: AccessRole;
  /** By key. */
  places: ReadonlyMap<string, Access>;
  scope: Scope;
  /** For a browser. */
  csrf?: string;
  /** Why `places` is empty, when the operator's could not be listed. */
  problem?: string;
}

interface Options {
  db: Database;
  host: Host;
  accounts: Accounts | undefined;
  admins: readonly string[];
}

/** Works out who a request is from, and what they can see. */
export class Gatekeeper {
  readonly #options: Options;
  readonly #known = new Map<string, { access: Promise<Access[] | undefined>; until: number }>();

  constructor(options: Options) {
    this.#options = options;
  }

  /** With an Authorization header, no cookie counts: otherwise a wrong token could ride on a session past the CSRF check. */
  async identify({ headers: { authorization } }: IncomingMessage, site: Site): Promise<Principal | undefined> {
    if (authorization === undefined) return this.#bySession(site);
    const row = await redeemToken(this.#options.db, authorization.replace(/^bearer +/i, ''));
    return row && this.#byToken(row);
  }

  async mayWrite({ account, role }: Principal, place: Access): Promise<boolean> {
    if (role === 'viewer' || !place.canWrite) return false;
    return (
      account === undefined || (await this.#options.accounts?.accessTo(place, account).catch(unknownAccess)) === 'write'
    );
  }

  async #bySession(site: Site): Promise<Principal | undefined> {
    const { db, accounts } = this.#options;
    const secret = site.cookie('session');
    const session = secret === undefined ? undefined : await findSession(db, secret);
    if (secret === undefined || session === undefined) return undefined;
    const browser = { via: 'web', csrf: derive(secret, 'csrf').toString('base64url') };
    if (session.github === undefined)
      return site.isLocal
        ? { kind: 'local', name: OPERATOR, role: 'admin', ...browser, ...(await this.#everything()) }
        : undefined;

    const { account, token } = session.github;
    const access = await this.#recall(sha256Hex(secret), async () => accounts?.placesOf(token)).catch(unknownAccess);
    if (access === undefined) return endSession(db, secret).then(() => undefined);
    return {
      kind: 'github',
      name: account.login,
      account,
      role: this.#roleOf(account, access),
      ...browser,
      ...only(access),
    };
  }

  /** A token can do no more than its owner still can. */
  async #byToken({ id, name, role, login, user_id, places }: TokenRow): Promise<Principal> {
    const token = { kind: 'token', via: `token ${name}`, name: login ?? OPERATOR, role } as const;
    const listed: Place[] | undefined = places === null ? undefined : JSON.parse(places);
    if (login === null)
      return {
        ...token,
        ...(listed ? only(listed.map((place) => ({ ...place, canWrite: true }))) : await this.#everything()),
      };

    const account = { login, id: Number(user_id) };
    const ask = async (place: Place): Promise<Access[]> => {
      const level = (await this.#options.accounts?.accessTo(place, account)) ?? 'none';
      return level === 'none' ? [] : [{ ...place, canWrite: level === 'write' }];
    };
    const list = async (): Promise<Access[]> => (await Promise.all((listed ?? []).map(ask))).flat();
    const access = (await this.#recall(id, list).catch(unknownAccess)) ?? [];
    return { ...token, account, role: role === 'admin' ? this.#roleOf(account, access) : role, ...only(access) };
  }

  /** The operator's view of the runs does not depend on GitHub being up. */
  async #everything(): Promise<Pick<Principal, 'places' | 'scope' | 'problem'>> {
    const list = async (): Promise<Access[]> =>
      (await this.#options.host.places()).map((place) => ({ ...place, canWrite: true }));
    return this.#recall(OPERATOR, list).then(
      (access = []) => ({ ...only(access), scope: 'all' }),
      (error: unknown) => ({
        places: new Map(),
        scope: 'all',
        problem: `The repositories could not be listed. ${describeError(error)}`,
      }),
    );
  }

  #roleOf(account: Account, access: readonly Access[]): AccessRole {
    if (listsAccount(this.#options.admins, account)) return 'admin';
    return access.some(({ canWrite }) => canWrite) ? 'maintainer' : 'viewer';
  }

  #recall(key: string, ask: () => Promise<Access[] | undefined>): Promise<Access[] | undefined> {
    const now = Date.now();
    // A map keeps the order of insertion, which here is that of expiry.
    for (const [each, { until }] of this.#known) {
      if (until > now) break;
      this.#known.delete(each);
    }
    const known = this.#known.get(key);
    if (known !== undefined) return known.access;
    const access = ask();
    this.#known.set(key, { access, until: now + ACCESS_MS });
    access.catch(() => this.#known.delete(key));
    return access;
  }
}

function only(access: readonly Access[]): Pick<Principal, 'places' | 'scope'> {
  return { places: new Map(access.map((place) => [place.key, place])), scope: access.map(({ key }) => key) };
}

function unknownAccess(): never {
  throw new Refusal(
    503,
    'GitHub did not say what you have access to, so nothing is shown or done.',
    'Try again shortly.',
    10,
  );
}
