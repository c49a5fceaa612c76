import type { Logger } from 'pino';
import { ForgeError } from '../../forge/model/errors.js';
import type { RunHome, RunMeans } from '../../forge/pipeline/types.js';
import type { Display, Pipeline } from '../../github/host.js';
import type { GitHubApp, Target } from '../github-app.js';
import { listsAccount } from '../settings.js';
import type { Desk } from '../work.js';

/** What all runs share. */
export interface Workshop extends Pick<RunMeans, 'keyring' | 'engine' | 'runner' | 'secrets'> {
  /** Left out, the core's own. */
  pipeline?: Pipeline;
}

export interface Context {
  app: GitHubApp;
  desk: Desk;
  workshop: Workshop;
  /** The logins or ids of the accounts whose repositories are served. Left out, all of them. */
  allowedAccounts?: readonly string[];
  /** The `uses:` of the workflow that an onboarding pull request shows. */
  action?: string;
  log: Logger;
}

export const NOT_ALLOWED = new ForgeError(
  "This Forgegate server does not run for this repository's owner, so nothing was started.",
  'Ask its operator to add the account to FORGEGATE_ALLOWED_ACCOUNTS.',
);

export function isAllowed({ allowedAccounts }: Context, account: { login: string; id?: number }): boolean {
  return allowedAccounts === undefined || listsAccount(allowedAccounts, account);
}

/** `beforeWrite` rejects to stop a write to GitHub. */
export async function displayOf(
  { app, log }: Context,
  target: Target,
  beforeWrite?: () => Promise<void>,
): Promise<Display> {
  return {
    client: app.client(target, beforeWrite),
    author: await app.login(),
    onCommentError: (error) => log.warn({ err: error }, 'Could not write to the issue'),
  };
}

export function homeOf(
  { app, desk, workshop, log }: Context,
  target: Target & { repository: { default_branch: string } },
  beforeWrite?: () => Promise<void>,
): RunHome {
  return {
    remote: app.remote(target, beforeWrite),
    baseBranch: target.repository.default_branch,
    repository: app.repositoryId(target.repository.id),
    keyring: workshop.keyring,
    secrets: workshop.secrets,
    bookkeeper: desk.bookkeeper,
    lastSealed: (run) => desk.lastSeal(target.repository.id, run),
    onSealed: ({ predicate: { run, position }, digest }) =>
      desk
        .recordSeal(target.repository.id, run.name, { runId: run.id, position, digest })
        .catch((error: unknown) => log.warn({ err: error }, 'Could not store a link')),
  };
}
