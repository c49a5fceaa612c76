import { randomUUID } from 'node:crypto';
import { sql } from 'kysely';
import { readRunDossier } from '../../forge/dossier/read.js';
import { fetchCommits } from '../../forge/git/remote.js';
import { remoteTip } from '../../forge/git/remote-tip.js';
import { Repository } from '../../forge/git/repository.js';
import { readMemory } from '../../forge/memory/overview.js';
import { ForgeError } from '../../forge/model/errors.js';
import { runNumber } from '../../forge/model/run-folder.js';
import { redactDeep } from '../../forge/pipeline/redact-deep.js';
import type { RunSummary } from '../../forge/runs/journal.js';
import { presentIssue } from '../../github/present.js';
import type { GitHubApp } from '../github-app.js';
import { NOT_ALLOWED } from '../handlers/context.js';
import type { OwnEvent } from '../handlers/events.js';
import { listsAccount } from '../settings.js';
import { lastSeal } from '../store/desk.js';
import type { Store } from '../store/open.js';
import type { Seal } from '../work.js';
import { type GitHubPlace, githubPlace } from './github-places.js';
import type { Host } from './host.js';

interface Options {
  app: GitHubApp;
  store: Store;
  secrets: readonly string[];
  allowedAccounts: readonly string[] | undefined;
}

/** Evidence is read from GitHub each time, so that it shows the branch as it is. Requests go to the workers. */
export function githubHost({ app, store, secrets, allowedAccounts }: Options): Host<GitHubPlace['target']> {
  const sealOf = async ({ target }: GitHubPlace, run: RunSummary): Promise<Seal | undefined> => {
    const seal = await lastSeal(store.db, target.repository.id, run.name);
    return seal?.runId === run.id ? seal : undefined;
  };
  const openIssue = async ({ target, name }: GitHubPlace, number: number): Promise<{ title: string; body: string }> => {
    const issue = await presentIssue(app.client(target), number);
    if (issue?.isOpen) return { title: issue.title, body: issue.body };
    if (issue === undefined) throw new ForgeError(`${name} has no issue ${number}.`, 'Check its number.');
    throw new ForgeError(`Issue ${number} of ${name} is closed.`, 'Reopen it first.');
  };
  const ask = async (
    { target }: GitHubPlace,
    number: number,
    by: string,
    request: OwnEvent<'web'>['request'],
  ): Promise<void> => {
    const { installation, repository } = target;
    if (allowedAccounts !== undefined && !listsAccount(allowedAccounts, repository.owner)) throw NOT_ALLOWED;
    const event = JSON.stringify({ type: 'web', repository, number, by, request } satisfies OwnEvent<'web'>);
    await store.inbox.receive(`web-${randomUUID()}`, {
      installation,
      repository: repository.id,
      number,
      sender: by,
      event,
    });
  };

  return {
    places: async () => (await app.repositories()).map((listed) => githubPlace(app, listed)),
    pullOf: async (place, run) => (await sealOf(place, run))?.pull,
    issue: openIssue,
    start: (place, number, by, task) => ask(place, number, by, { do: 'start', task }),
    async decide(place, run, by, decision) {
      const number = Number(runNumber(run.name));
      if (decision.do !== 'cancel') await openIssue(place, number);
      // An order names an issue, and would otherwise reach whichever of its runs is the latest.
      const later = sql`
        select from runs where repository = ${run.repository} and number = ${String(number)} and started_at > ${new Date(run.startedAt)}`;
      if ((await later.execute(store.db)).rows.length > 0)
        throw new ForgeError(`Issue ${number} has a later run.`, 'Open that one.');
      await ask(place, number, by, { ...decision, branch: run.branch });
    },
    async memory({ target }, named) {
      const repo = await Repository.create();
      try {
        const [tip = ''] = await fetchCommits(repo, app.remote(target), [
          `refs/heads/${target.repository.default_branch}`,
        ]);
        return redactDeep(await readMemory(repo, tip, named), secrets);
      } finally {
        await repo.close();
      }
    },
    async dossier(place, run) {
      const { repository } = place.target;
      const [remote, seal] = [app.remote(place.target), await sealOf(place, run)];
      const repo = await Repository.create();
      try {
        const isGone = (await remoteTip(repo, remote, run.branch)) === '';
        if (isGone && seal?.pull === undefined)
          throw new ForgeError(
            `The branch ${run.branch} is not on GitHub.`,
            'The timeline is all that there is of this run.',
          );
        const refs = [
          `refs/heads/${repository.default_branch}`,
          isGone ? `refs/pull/${seal?.pull}/head` : `refs/heads/${run.branch}`,
        ];
        const [base, head] = (await fetchCommits(repo, remote, refs)) as [string, string];
        // The seal was read before the fetch, so a run that has moved on since does not look cut back.
        const context = { secrets, repository: app.repositoryId(repository.id), lastSealed: async () => seal };
        return await readRunDossier(repo, { id: run.id, name: run.name, base, head }, context);
      } finally {
        await repo.close();
      }
    },
  };
}
