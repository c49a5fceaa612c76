export type Level = 'read' | 'write';
export type Permissions = Record<string, Level>;
export type RoleName = 'admin' | 'maintain' | 'write' | 'triage' | 'read';
export type Json = Record<string, unknown>;
export type MergeMethod = 'merge' | 'squash' | 'rebase';

export const HOUR_MS = 3_600_000;
export const ACTIONS_BOT = 'github-actions[bot]';
export const ACTIONS_APP_ID = 15_368;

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
  /** Who edited it last. */
  editor?: User;
  reactions: { id: number; user: User; content: string }[];
  createdAt: string;
  updatedAt: string;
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
  events: { id: number; event: string; actor: User; label?: string; createdAt: string }[];
  createdAt: string;
  updatedAt: string;
  closedAt: string | null;
}

export interface Review {
  id: number;
  user: User;
  state: 'approved' | 'changes_requested' | 'commented' | 'dismissed';
  body: string;
  commit: string;
  submittedAt: string;
  comments: { id: number; path: string; line: number; body: string }[];
}

/** A pull request is an issue too, and takes its number from the same counter. */
export interface Pull extends Issue {
  head: string;
  base: string;
  /** The repository that holds `head`, if it is another. */
  forkId?: number;
  draft: boolean;
  headSha: string;
  /** What the API says, which may lag behind `baseTip`. */
  baseSha: string;
  baseTip: string;
  /** The test merge, or `null` while the branches conflict. Once merged, the commit that the base moved to. */
  mergeSha: string | null;
  merged?: { by: User; commits: string[] };
  reviews: Review[];
  requestedReviewers: string[];
}

export interface CheckRun {
  id: number;
  appId: number;
  name: string;
  headSha: string;
  status: string;
  conclusion: string | null;
  externalId: string;
  detailsUrl: string | null;
  output: { title: string | null; summary: string | null; text: string | null };
  annotations: Json[];
  actions: Json[];
  startedAt: string;
  completedAt: string | null;
}

export interface Job {
  id: number;
  name: string;
  conclusion: string | null;
  /** The run's `createdAt` by default. */
  started_at?: string;
  steps?: { name: string }[];
}

export interface WorkflowRun {
  id: number;
  name: string;
  path: string;
  event: string;
  headSha: string;
  headBranch: string;
  pullNumbers: number[];
  status: 'queued' | 'in_progress' | 'completed';
  conclusion: string | null;
  /** The workflow's `run-name`. */
  displayTitle?: string;
  jobs: Job[];
  /** How each attempt began, and who asked. */
  attempts: { how: 'event' | 'rerun' | 'rerun-failed-jobs' | 'rerun-job'; by: string }[];
  createdAt: string;
}

/** As the API spells it, such as `{ type: 'branch_name_pattern', parameters: { operator, pattern } }`. */
export interface Rule {
  type: string;
  parameters?: Json;
}

export interface Ruleset {
  id: number;
  name: string;
  /** `~ALL`, `~DEFAULT_BRANCH`, or a pattern such as `refs/heads/forge/*`. */
  include: string[];
  exclude: string[];
  rules: Rule[];
  /** Logins that the rules do not bind. */
  bypass: string[];
}

export interface Settings {
  /** An archived repository refuses every write. */
  archived: boolean;
  allowsDrafts: boolean;
  /** "Allow GitHub Actions to create and approve pull requests". True here by default, though not on GitHub. */
  actionsMayOpenPulls: boolean;
  /** Pushes and API writes send their webhooks too, in the background. Off by default. People's acts always do. */
  sendsEvents: boolean;
  /** `base.sha` stays as it was until the head moves, while the test merge follows the base. Off by default. */
  baseShaLags: boolean;
  /** Patterns of branches whose classic protection requires signatures. The rules route does not show it. */
  classicSignedBranches: string[];
}

export interface Repository {
  id: number;
  owner: User;
  name: string;
  private: boolean;
  parent?: Repository;
  settings: Settings;
  defaultBranch: string;
  gitDir: string;
  roles: Map<string, RoleName>;
  issues: (Issue | Pull)[];
  rulesets: Ruleset[];
  checkRuns: CheckRun[];
  workflowRuns: WorkflowRun[];
  /** The end of the line of work on `refs/pull`. */
  refreshing: Promise<unknown>;
}

export interface Installation {
  id: number;
  account: User;
  state: 'active' | 'suspended' | 'deleted';
  /** The account's repositories that it does not cover. */
  removedIds: Set<number>;
  /** Set while the account has approved less than the App asks for. */
  permissions?: Permissions;
  createdAt: string;
}

export interface Token {
  user: User;
  repositoryIds: number[];
  permissions: Permissions;
  expiresAt: number;
  installation?: Installation;
}

export interface App {
  id: number;
  slug: string;
  /** The installation on `acme`, which owns repositories by default. */
  installationId: number;
  privateKey: string;
  webhookSecret: string;
  clientId: string;
  clientSecret: string;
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

export function isPull(issue: Issue | Pull): issue is Pull {
  return 'head' in issue;
}
