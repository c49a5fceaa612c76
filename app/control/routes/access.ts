import {
  type ApiToken,
  auditQuery,
  auditSchema,
  meSchema,
  newTokenSchema,
  tokenBody,
  tokenSchema,
  tokensSchema,
} from '../../../web/api.js';
import { isAtLeast } from '../../../web/vocabulary.js';
import { createToken, listTokens, revokeToken, type TokenRow } from '../../store/api-tokens.js';
import { readAudit, recordAudit } from '../../store/audit.js';
import type { Account } from '../../store/sessions.js';
import { OPERATOR, type Principal } from '../gatekeeper.js';
import type { Place } from '../host.js';
import { nameOf, placeNamed } from '../lookup.js';
import { notFound, Refusal } from '../refusal.js';
import { type Route, route } from '../route.js';

const DAY_MS = 86_400_000;
const MOST_ACTIVE_TOKENS = 20;

function describeToken(row: TokenRow, who: Principal): ApiToken {
  const { id, name, role, login, places, created_at, expires_at, used_at, revoked_at } = row;
  const isOwn = who.account === undefined || who.account.id === Number(row.user_id);
  // An admin may revoke anyone's token, and still learns of no repository that is closed to them.
  const shown = (place: Place): string => (isOwn || who.places.has(place.key) ? place.name : '(hidden)');
  return {
    ...{ id, name, role, owner: login ?? OPERATOR },
    repositories: places === null ? undefined : (JSON.parse(places) as Place[]).map(shown),
    createdAt: created_at.toISOString(),
    expiresAt: expires_at.toISOString(),
    lastUsedAt: used_at?.toISOString(),
    state: revoked_at !== null ? 'revoked' : expires_at < new Date() ? 'expired' : 'active',
  };
}

function whoseTokens({ kind, role, account }: Principal): Account | 'all' {
  if (role === 'admin') return 'all';
  if (kind !== 'token' && account !== undefined) return account;
  throw new Refusal(403, "Only an admin's token can list or revoke tokens.", 'Sign in with a browser.');
}

export const accessRoutes: Route[] = [
  route({
    method: 'GET',
    path: '/me',
    name: 'getMe',
    summary: 'Who the caller is, and its repositories',
    role: 'viewer',
    answer: meSchema,
    async handle({ who: { name, kind, role, places, csrf, problem }, host }) {
      const repositories = [...places.values()].map((place) => ({
        name: place.name,
        canWrite: place.canWrite && role !== 'viewer',
      }));
      repositories.sort((a, b) => a.name.localeCompare(b.name));
      return { name, kind, role, csrf, repositories, notice: problem ?? host.notice };
    },
  }),
  route({
    method: 'GET',
    path: '/tokens',
    name: 'listTokens',
    summary: "The caller's tokens, or for an admin everyone's",
    role: 'viewer',
    answer: tokensSchema,
    handle: async ({ db, who }) => ({
      tokens: (await listTokens(db, whoseTokens(who))).map((row) => describeToken(row, who)),
    }),
  }),
  route({
    method: 'POST',
    path: '/tokens',
    name: 'createToken',
    summary: 'Makes a token. Only a browser session can, so that no token outlives itself through another.',
    role: 'viewer',
    body: tokenBody,
    answer: newTokenSchema,
    status: 201,
    async handle({ db, who, body: { name, role, days, repositories } }) {
      const { account } = who;
      if (who.kind === 'token') throw new Refusal(403, 'A token cannot make another.', 'Sign in with a browser.');
      if (!isAtLeast(who.role, role))
        throw new Refusal(403, `Your own role is ${who.role}, and a token cannot have more.`, 'Choose a lower one.');
      if (repositories === undefined && account !== undefined)
        throw new Refusal(422, 'A token needs its repositories.', 'Choose up to 50.');
      const own = account === undefined ? [] : await listTokens(db, account);
      if (own.filter((row) => describeToken(row, who).state === 'active').length >= MOST_ACTIVE_TOKENS)
        throw new Refusal(409, `You have ${MOST_ACTIVE_TOKENS} active tokens.`, 'Revoke one first.');

      const places = repositories?.map((each) => placeNamed(who, each));
      const wanted = { name, role, places, owner: account, expiresAt: new Date(Date.now() + days * DAY_MS) };
      const { secret, row } = await db.transaction().execute(async (tx) => {
        await recordAudit(tx, { actor: who.name, via: who.via, action: 'create token', detail: `${name}, as ${role}` });
        return createToken(tx, wanted);
      });
      return { ...describeToken(row, who), token: secret };
    },
  }),
  route({
    method: 'DELETE',
    path: '/tokens/{id}',
    name: 'revokeToken',
    summary: 'Revokes a token at once',
    role: 'viewer',
    answer: tokenSchema,
    handle: ({ db, who, id }) =>
      db.transaction().execute(async (tx) => {
        const row = await revokeToken(tx, id, whoseTokens(who));
        if (row === undefined) throw notFound('token');
        const token = describeToken(row, who);
        await recordAudit(tx, {
          actor: who.name,
          via: who.via,
          action: 'revoke token',
          detail: `${token.name}, of ${token.owner}`,
        });
        return token;
      }),
  }),
  route({
    method: 'GET',
    path: '/audit',
    name: 'listAudit',
    summary: "The decisions in the caller's repositories, the latest first, and for an admin sign-ins and tokens too",
    role: 'viewer',
    query: auditQuery,
    answer: auditSchema,
    async handle({ db, who, query: { before, limit } }) {
      const rows = await readAudit(db, { scope: who.scope, isAdmin: who.role === 'admin', before, limit: limit + 1 });
      const entries = rows.slice(0, limit).map(({ id, at, actor, via, action, repository, place, run, detail }) => ({
        ...{ id: Number(id), at: at.toISOString(), actor, via, action, detail, run: run ?? undefined },
        repository: repository === null ? undefined : nameOf(who, repository, place ?? repository),
      }));
      return { entries, next: rows.length > limit ? entries.at(-1)?.id : undefined };
    },
  }),
];
