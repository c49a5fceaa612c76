import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import type { AddressInfo, ListenOptions, Socket } from 'node:net';
import { matchesDomainPatternWithPort } from '@anthropic-ai/sandbox-runtime/dist/sandbox/domain-pattern.js';
import { createHttpProxyServer } from '@anthropic-ai/sandbox-runtime/dist/sandbox/http-proxy.js';
import {
  canonicalizeHost,
  isValidHost,
  resolveParentProxy,
} from '@anthropic-ai/sandbox-runtime/dist/sandbox/parent-proxy.js';
import { createResolvedAddressGuard } from '@anthropic-ai/sandbox-runtime/dist/sandbox/resolved-address-guard.js';
import { NetworkConfigSchema } from '@anthropic-ai/sandbox-runtime/dist/sandbox/sandbox-config.js';
import { ForgeError } from '../model/errors.js';
import { type Environment, redact } from './secrets.js';

/** One command's only way out. */
export interface DomainProxy {
  address: string | AddressInfo;
  /** On macOS it listens on a port that every local program can reach. */
  token: string;
  /** Each `host:port` that was asked for and is not listed. */
  refused: Set<string>;
  close(): void;
}

/** The operator's list, or `undefined` when there is none and every domain is allowed. */
export function allowedDomains(env: Environment): string[] | undefined {
  const given = env.FORGEGATE_ALLOWED_DOMAINS?.trim();
  if (!given) return undefined;
  const domains = given.split(/[\s,]+/).filter(Boolean);
  const wrong = domains.find(
    (domain) => !NetworkConfigSchema.safeParse({ allowedDomains: [domain], deniedDomains: [] }).success,
  );
  if (wrong === undefined && domains.length > 0) return domains;
  throw new ForgeError(
    `FORGEGATE_ALLOWED_DOMAINS holds "${redact(wrong ?? given, [])}", which is not a domain.`,
    'List names such as example.com, *.example.com or example.com:8443, with commas between them and no https://.',
  );
}

export async function startDomainProxy(
  domains: readonly string[] | undefined,
  env: Environment,
  where: ListenOptions,
): Promise<DomainProxy> {
  const token = randomBytes(16).toString('hex');
  const refused = new Set<string>();
  const server = createHttpProxyServer({
    filter(port, host) {
      if (!isValidHost(host)) return false;
      const name = canonicalizeHost(host) ?? host;
      const listed = domains?.some((domain) => matchesDomainPatternWithPort(name, port, domain)) ?? true;
      if (!listed) refused.add(`${name}:${port}`);
      return listed;
    },
    // Whoever owns a listed name could point it at this machine.
    lookupFor: domains && createResolvedAddressGuard({ allowedDomains: domains }).lookupFor,
    parentProxy: resolveParentProxy({
      http: env.HTTP_PROXY ?? env.http_proxy ?? '',
      https: env.HTTPS_PROXY ?? env.https_proxy ?? env.HTTP_PROXY ?? env.http_proxy ?? '',
      noProxy: env.NO_PROXY ?? env.no_proxy ?? '',
    }),
    proxyAuthToken: token,
  });
  // `closeAllConnections` does not know of tunnels.
  const connections = new Set<Socket>();
  server.on('connection', (socket) => connections.add(socket.once('close', () => connections.delete(socket))));
  await once(server.listen(where), 'listening');
  return {
    address: server.address() as string | AddressInfo,
    token,
    refused,
    close(): void {
      server.close();
      for (const socket of connections) socket.destroy();
    },
  };
}
