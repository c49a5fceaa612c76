import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { packageFile } from '../../../forge/model/assets.js';
import type { App, Installation, Manifest, Repository, Token, User } from './state.js';
import { Deliveries } from './webhooks.js';

export const DEFAULT_OWNER = 'acme';

/** One repository, and the world around it. */
export interface Place {
  world: World;
  repository: Repository;
}

/** Everything that the fake GitHub knows. */
export class World {
  url = '';
  clockOffsetMs = 0;
  app: App;
  readonly root: string;
  readonly deliveries = new Deliveries(this);
  readonly repositories: Repository[] = [];
  readonly installations = new Map<string, Installation>();
  readonly tokens = new Map<string, Token>();
  readonly manifests = new Map<string, { manifest: Manifest; expiresAt: number }>();
  /** OAuth codes, with the query that each was asked for by. */
  readonly grants = new Map<string, { user: User; asked: Record<string, string> }>();
  readonly users = new Map<string, User>();
  #lastId = 1000;

  constructor(root: string) {
    this.root = root;
    this.app = this.newApp(parse(readFileSync(packageFile('app.yml'), 'utf8')));
  }

  now(): number {
    return Date.now() + this.clockOffsetMs;
  }

  /** In whole seconds, as GitHub's are, so two acts can share one. */
  timestamp(at = this.now()): string {
    return new Date(at).toISOString().replace(/\.\d+Z$/, 'Z');
  }

  nextId(): number {
    this.#lastId += 1;
    return this.#lastId;
  }

  /** Accounts come into being when they are first named. */
  user(login: string, type: User['type'] = login.endsWith('[bot]') ? 'Bot' : 'User'): User {
    const user = this.users.get(login) ?? { id: this.nextId(), login, type };
    this.users.set(login, user);
    return user;
  }

  /** So do installations, one for each owner. */
  installation(owner: string): Installation {
    const installation = this.installations.get(owner) ?? {
      id: this.nextId(),
      account: this.user(owner, 'Organization'),
      state: 'active',
      removedIds: new Set(),
      createdAt: this.timestamp(),
    };
    this.installations.set(owner, installation);
    return installation;
  }

  covered({ account, removedIds }: Installation): Repository[] {
    return this.repositories.filter(({ id, owner }) => owner === account && !removedIds.has(id));
  }

  findRepository(owner: string | undefined, name: string | undefined): Repository | undefined {
    return this.repositories.find((repository) => repository.owner.login === owner && repository.name === name);
  }

  newApp(manifest: Manifest): App {
    const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
    const slug = (manifest.name ?? 'app').toLowerCase().replace(/\W+/g, '-');
    this.user(`${slug}[bot]`);
    return {
      id: this.nextId(),
      slug,
      installationId: this.installation(DEFAULT_OWNER).id,
      privateKey: privateKey.export({ type: 'pkcs1', format: 'pem' }).toString(),
      webhookSecret: randomBytes(20).toString('hex'),
      clientId: `Iv1.${randomBytes(8).toString('hex')}`,
      clientSecret: randomBytes(20).toString('hex'),
      webhookUrl: manifest.hook_attributes?.url,
      permissions: manifest.default_permissions ?? {},
      events: manifest.default_events ?? [],
    };
  }
}
