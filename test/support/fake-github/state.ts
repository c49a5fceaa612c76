import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { packageFile } from '../../../forge/model/assets.js';

export type Level = 'read' | 'write';
export type Permissions = Record<string, Level>;
export type RoleName = 'admin' | 'maintain' | 'write' | 'triage' | 'read';

export interface User {
  id: number;
  login: string;
  type: 'User' | 'Bot' | 'Organization';
}

export interface Comment {
  id: number;
  user: User;
  body: string;
  /** Every body that it has had, oldest first. */
  history: string[];
}

export interface Issue {
  id: number;
  number: number;
  title: string;
  body: string | null;
  user: User;
  state: 'open' | 'closed';
  labels: string[];
  comments: Comment[];
}

/** A pull request is an issue too, and takes its number from the same counter. */
export interface Pull extends Issue {
  head: string;
  base: string;
  draft: boolean;
  headSha: string;
  baseSha: string;
  /** The test merge, or `null` while the branches conflict. */
  mergeSha: string | null;
}

export interface Repository {
  id: number;
  owner: User;
  name: string;
  private: boolean;
  allowsDrafts: boolean;
  defaultBranch: string;
  gitDir: string;
  roles: Map<string, RoleName>;
  issues: (Issue | Pull)[];
}

export interface Token {
  user: User;
  repositoryIds: number[];
  permissions: Permissions;
  expiresAt: number;
}

export interface App {
  id: number;
  slug: string;
  installationId: number;
  privateKey: string;
  webhookSecret: string;
  webhookUrl?: string;
  permissions: Permissions;
  events: string[];
}

export interface Manifest {
  name?: string;
  url?: string;
  redirect_url?: string;
  hook_attributes?: { url: string };
  default_permissions?: Permissions;
  default_events?: string[];
}

export const HOUR_MS = 3_600_000;

/** Everything that the fake GitHub knows. */
export class World {
  url = '';
  clockOffsetMs = 0;
  app: App;
  readonly repositories: Repository[] = [];
  readonly tokens = new Map<string, Token>();
  readonly manifests = new Map<string, { manifest: Manifest; expiresAt: number }>();
  readonly users = new Map<string, User>();
  #lastId = 1000;

  constructor() {
    this.app = this.newApp(parse(readFileSync(packageFile('app.yml'), 'utf8')));
  }

  now(): number {
    return Date.now() + this.clockOffsetMs;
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

  findRepository(owner: string | undefined, name: string | undefined): Repository | undefined {
    return this.repositories.find((repository) => repository.owner.login === owner && repository.name === name);
  }

  newApp(manifest: Manifest): App {
    const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
    return {
      id: this.nextId(),
      slug: (manifest.name ?? 'app').toLowerCase().replace(/\W+/g, '-'),
      installationId: this.nextId(),
      privateKey: privateKey.export({ type: 'pkcs1', format: 'pem' }).toString(),
      webhookSecret: randomBytes(20).toString('hex'),
      webhookUrl: manifest.hook_attributes?.url,
      permissions: manifest.default_permissions ?? {},
      events: manifest.default_events ?? [],
    };
  }
}

export function isPull(issue: Issue | Pull): issue is Pull {
  return 'head' in issue;
}
