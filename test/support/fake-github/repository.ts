import { mintToken } from './auth.js';
import { git, refreshPulls } from './git.js';
import { found } from './http.js';
import { fullName, issueJson, type Json, labelJson, pullJson, repositoryJson, userJson } from './payloads.js';
import {
  type Comment,
  HOUR_MS,
  type Issue,
  isPull,
  type Level,
  type Permissions,
  type Pull,
  type Repository,
  type RoleName,
  type World,
} from './state.js';
import type { Deliveries, Delivery } from './webhooks.js';

/** What people do to a repository on GitHub's site, and what they would see there. */
export class FakeRepository {
  readonly id: number;
  readonly owner: string;
  readonly name: string;
  readonly fullName: string;
  readonly cloneUrl: string;
  readonly gitDir: string;
  readonly #world: World;
  readonly #state: Repository;
  readonly #deliveries: Deliveries;

  constructor(world: World, state: Repository, deliveries: Deliveries) {
    this.id = state.id;
    this.owner = state.owner.login;
    this.name = state.name;
    this.fullName = fullName(state);
    this.cloneUrl = `${world.url}/${this.fullName}.git`;
    this.gitDir = state.gitDir;
    this.#world = world;
    this.#state = state;
    this.#deliveries = deliveries;
  }

  addUser(login: string, role: RoleName): void {
    this.#state.roles.set(this.#world.user(login).login, role);
  }

  /** Returns the issue's number. Sends no webhook. */
  openIssue(issue: { title: string; body?: string; author?: string }): number {
    const { issues } = this.#state;
    return issues.push({
      id: this.#world.nextId(),
      number: issues.length + 1,
      title: issue.title,
      body: issue.body ?? null,
      user: this.#world.user(issue.author ?? 'reporter'),
      state: 'open',
      labels: [],
      comments: [],
    });
  }

  /** The live record: change it to edit or close the issue. */
  issue(number: number): Issue {
    return found(this.#state.issues[number - 1]);
  }

  /** Delivers `issues.labeled` each time, as if a label that was there had been taken off first. */
  label(number: number, name: string, sender: string): Promise<Delivery> {
    const issue = this.issue(number);
    issue.labels = [...new Set([...issue.labels, name])];
    return this.#deliveries.deliver('issues', {
      action: 'labeled',
      issue: issueJson(this.#world, this.#state, issue),
      label: labelJson(name),
      repository: repositoryJson(this.#world, this.#state),
      sender: userJson(this.#world, this.#world.user(sender)),
    });
  }

  addComment(number: number, author: string, body: string): void {
    const comment = { id: this.#world.nextId(), user: this.#world.user(author), body, history: [body] };
    this.issue(number).comments.push(comment);
  }

  comments(number: number): Comment[] {
    return [...this.issue(number).comments];
  }

  /** Leaves out a pull request whose refs are still being written. */
  pulls(): Pull[] {
    return this.#state.issues.filter(isPull).filter((pull) => pull.headSha !== '');
  }

  /** The `GITHUB_TOKEN` of a workflow with read-only permissions. */
  actionsToken(): string {
    return this.#token('github-actions[bot]', { contents: 'read', issues: 'read', pull_requests: 'read' });
  }

  /** A personal token with all that the person's role allows, workflows included. */
  userToken(login: string): string {
    const role = found(this.#state.roles.get(login));
    const level: Level = role === 'read' || role === 'triage' ? 'read' : 'write';
    return this.#token(login, { contents: level, issues: 'write', pull_requests: 'write', workflows: level });
  }

  /** The file at `GITHUB_EVENT_PATH`. `GITHUB_SHA` is its `pull_request.merge_commit_sha`. */
  async pullRequestEvent(number: number, action = 'opened'): Promise<Json> {
    await refreshPulls(this.#state);
    const pull = found(this.pulls().find((each) => each.number === number));
    return {
      action,
      number,
      pull_request: pullJson(this.#world, this.#state, pull),
      repository: repositoryJson(this.#world, this.#state),
      sender: userJson(this.#world, pull.user),
    };
  }

  /** Runs git in the bare repository and returns its trimmed output. */
  git(...args: string[]): Promise<string> {
    return git(this.gitDir, ...args);
  }

  #token(login: string, permissions: Permissions): string {
    return mintToken(this.#world, {
      user: this.#world.user(login),
      repositoryIds: [this.id],
      permissions: { ...permissions, metadata: 'read' },
      expiresAt: this.#world.now() + 24 * HOUR_MS,
    });
  }
}
