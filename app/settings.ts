import { createPrivateKey } from 'node:crypto';
import { getPrivateKey } from '@probot/get-private-key';
import * as z from 'zod';
import type { Budgets } from '../forge/model/budget.js';
import { ForgeError } from '../forge/model/errors.js';
import { operatorBudgets } from '../forge/runs/budgets.js';

const httpUrl = z
  .url({ protocol: /^https?$/, error: 'expected an http or https URL' })
  .transform((url) => url.replace(/\/+$/, ''));

function wholeNumber(min: number, max: number): z.ZodType<number> {
  const error = `expected a whole number from ${min} to ${max}`;
  return z.coerce.number(error).int(error).min(min, error).max(max, error);
}

/** A bare `/`, `?` or `#` in a password makes the rest of it a host or a database, which errors would then quote. */
function isDatabaseUrl(text: string): boolean {
  // With a socket, the host is left out.
  const url = text.replace('@/', '@socket/');
  if (!/^postgres(ql)?:\/\//.test(url) || !URL.canParse(url) || /%(?![\da-f]{2})/i.test(text)) return false;
  const { username, pathname, search, hash } = new URL(url);
  return hash === '' && !pathname.includes('@') && (username !== '' || !/^[^=]*@/.test(search));
}

const accounts = z
  .string()
  .transform((list) => list.split(',').map((account) => account.trim()))
  .transform((entries) => entries.filter((account) => account !== ''))
  .refine(
    (entries) => entries.length > 0 && entries.every((account) => /^\w[\w-]*$/.test(account)),
    'expected logins or numeric ids, with commas between them',
  );

/** An entry of digits is an id alone. Anyone could register it as a login. */
export function listsAccount(entries: readonly string[], { login, id }: { login: string; id?: number }): boolean {
  return entries.some((entry) =>
    /^\d+$/.test(entry) ? entry === String(id) : entry.toLowerCase() === login.toLowerCase(),
  );
}

const environmentSchema = z.object({
  GITHUB_API_URL: httpUrl.optional(),
  GHE_HOST: z
    .string()
    .regex(/^[\w.-]+(:\d{1,5})?$/, 'expected a host name without https://')
    .optional(),
  GHE_PROTOCOL: z.enum(['https', 'http']).default('https'),
  GH_ORG: z
    .string()
    .regex(/^[\w-]+$/, "expected an organization's login")
    .optional(),
  HOST: z.string().default('127.0.0.1'),
  PORT: wholeNumber(0, 65_535).default(3000),
  LOG_LEVEL: z.enum(['trace', 'debug', 'info', 'warn', 'error', 'fatal', 'silent']).default('info'),
  FORGEGATE_PUBLIC_URL: httpUrl.optional(),
  FORGEGATE_CONCURRENCY: wholeNumber(1, 32).default(2),
  FORGEGATE_ALLOWED_ACCOUNTS: accounts.optional(),
  DATABASE_URL: z
    .string()
    .refine(isDatabaseUrl, 'expected postgres://USER:PASSWORD@HOST/NAME, with the password percent-encoded')
    .optional(),
  FORGEGATE_ACTION: z
    .string()
    .regex(/^[\w.-]+\/[\w./-]+@[\w./-]+$/, 'expected OWNER/REPO@REF')
    .optional(),
  FORGEGATE_CLONE_CACHE_GB: wholeNumber(1, 100_000).default(10),
  FORGEGATE_DATABASE_CONNECTIONS: wholeNumber(2, 100).default(8),
  FORGEGATE_LEASE_SECONDS: wholeNumber(1, 3600).default(30),
  FORGEGATE_RETENTION_DAYS: wholeNumber(1, 36_500).default(30),
  FORGEGATE_METRICS_TOKEN: z.string().min(16, 'expected at least 16 characters').optional(),
  GITHUB_CLIENT_ID: z.string().optional(),
  GITHUB_CLIENT_SECRET: z.string().optional(),
  FORGEGATE_ADMINS: accounts.optional(),
  FORGEGATE_PROXIES: wholeNumber(0, 10).default(0),
  FORGEGATE_MAX_STREAMS: wholeNumber(1, 10_000).default(200),
  FORGEGATE_WEB: z.enum(['on', 'off']).default('on'),
});

export interface Settings {
  apiUrl: string;
  host: string;
  port: number;
  logLevel: string;
  /** How many runs go on at once. */
  concurrency: number;
  /** The logins and ids of the accounts that may spend the model key. Without a list, all may. */
  allowedAccounts: string[] | undefined;
  /** Where an onboarding pull request's workflow finds the Action. */
  action?: string;
  cloneCacheBytes: number;
  /** Without it the database is embedded. It may hold a password. */
  databaseUrl?: string;
  databaseConnections: number;
  /** How long a silent process keeps its work. */
  leaseMs: number;
  retentionDays: number;
  metricsToken?: string;
  /** The caps that the operator set. */
  budgets: Budgets;
  /** The OTEL_* variables. */
  telemetry: NodeJS.ProcessEnv;
  /** Where GitHub and people reach this server. */
  publicUrl?: string;
  /** Who will own the App. Used only to register it. */
  organization?: string;
  /** Left out when Mission Control is turned off. */
  web?: WebSettings;
}

export interface WebSettings {
  oauth?: { clientId: string; clientSecret: string };
  admins: string[];
  /** How many proxies stand in front, each of which adds to X-Forwarded-For. */
  proxies: number;
  mostStreams: number;
}

export interface Credentials {
  appId: number;
  privateKey: string;
  webhookSecret: string;
}

export function readSettings(env: NodeJS.ProcessEnv, chosen: { host?: string; port?: number }): Settings {
  const parsed = environmentSchema.safeParse({ ...env, HOST: chosen.host ?? env.HOST, PORT: chosen.port ?? env.PORT });
  if (!parsed.success) {
    const problems = parsed.error.issues.map(({ path, message }) => `${path.join('.')} is not valid: ${message}.`);
    throw new ForgeError(problems.join(' '), 'Correct it or leave it unset.');
  }
  const { data } = parsed;
  const enterpriseUrl = data.GHE_HOST && `${data.GHE_PROTOCOL}://${data.GHE_HOST}/api/v3`;
  return {
    apiUrl: data.GITHUB_API_URL ?? enterpriseUrl ?? 'https://api.github.com',
    host: data.HOST,
    port: data.PORT,
    logLevel: data.LOG_LEVEL,
    concurrency: data.FORGEGATE_CONCURRENCY,
    allowedAccounts: data.FORGEGATE_ALLOWED_ACCOUNTS,
    action: data.FORGEGATE_ACTION,
    cloneCacheBytes: data.FORGEGATE_CLONE_CACHE_GB * 2 ** 30,
    databaseUrl: data.DATABASE_URL,
    databaseConnections: data.FORGEGATE_DATABASE_CONNECTIONS,
    leaseMs: data.FORGEGATE_LEASE_SECONDS * 1000,
    retentionDays: data.FORGEGATE_RETENTION_DAYS,
    metricsToken: data.FORGEGATE_METRICS_TOKEN,
    budgets: operatorBudgets(env).budgets,
    telemetry: Object.fromEntries(Object.entries(env).filter(([name]) => name.startsWith('OTEL_'))),
    publicUrl: data.FORGEGATE_PUBLIC_URL,
    organization: data.GH_ORG,
    web: data.FORGEGATE_WEB === 'off' ? undefined : webSettings(data),
  };
}

function webSettings(data: z.infer<typeof environmentSchema>): WebSettings {
  const { GITHUB_CLIENT_ID: clientId, GITHUB_CLIENT_SECRET: clientSecret } = data;
  return {
    oauth: clientId && clientSecret ? { clientId, clientSecret } : undefined,
    admins: data.FORGEGATE_ADMINS ?? [],
    proxies: data.FORGEGATE_PROXIES,
    mostStreams: data.FORGEGATE_MAX_STREAMS,
  };
}

/** `undefined` when no App is registered yet. Half a set of credentials is a mistake, and is refused. */
export function readCredentials(env: NodeJS.ProcessEnv): Credentials | undefined {
  if (!env.APP_ID && !env.PRIVATE_KEY && !env.PRIVATE_KEY_PATH) return undefined;
  if (!/^[1-9]\d*$/.test(env.APP_ID ?? '')) {
    throw new ForgeError('APP_ID is missing or is not a number.', "Set it to the App ID on the App's settings page.");
  }
  const privateKey = readPrivateKey(env);
  // Probot would fall back to a secret that everyone knows.
  if (!env.WEBHOOK_SECRET?.trim() || env.WEBHOOK_SECRET === 'development') {
    throw new ForgeError(
      "WEBHOOK_SECRET is missing or is Probot's public default, so anyone could pose as GitHub.",
      "Set it and the webhook secret on the App's settings page to the same random value.",
    );
  }
  return { appId: Number(env.APP_ID), privateKey, webhookSecret: env.WEBHOOK_SECRET };
}

function readPrivateKey(env: NodeJS.ProcessEnv): string {
  const fix = "Set PRIVATE_KEY to the text of the App's .pem file, or PRIVATE_KEY_PATH to its path.";
  // Given neither, the library would take any .pem file in the current folder.
  if (!env.PRIVATE_KEY && !env.PRIVATE_KEY_PATH) throw new ForgeError("The App's private key is missing.", fix);
  try {
    const pem = getPrivateKey({ env }) ?? '';
    if (createPrivateKey(pem).asymmetricKeyType !== 'rsa') throw new Error('The key is not RSA.');
    return pem;
  } catch (cause) {
    const source = env.PRIVATE_KEY ? 'PRIVATE_KEY' : `PRIVATE_KEY_PATH (${env.PRIVATE_KEY_PATH})`;
    throw new ForgeError(`${source} gives no readable RSA private key.`, fix, { cause });
  }
}
