import { TestBench } from '../forge/facts/bench.js';
import type { Range } from '../forge/facts/change.js';
import { type CheckRequest, check } from '../forge/gates/check.js';
import type { Waiver } from '../forge/gates/grade.js';
import { requireHead } from '../forge/git/base.js';
import { fetchCommit, fetchRange } from '../forge/git/deepen.js';
import { readCommit } from '../forge/git/history.js';
import type { Remote } from '../forge/git/remote.js';
import { Repository } from '../forge/git/repository.js';
import { MissingCommit } from '../forge/ledger/content.js';
import { describeError, ForgeError } from '../forge/model/errors.js';
import type { CheckEvent } from '../forge/model/events.js';
import type { Verdict } from '../forge/model/verdict.js';
import { shortId } from '../forge/model/words.js';
import { hostRunner } from '../forge/sandbox/host.js';
import { gitAuthorization } from '../github/urls.js';
import type { Settings, Trigger } from './settings.js';

type OnEvent = (event: CheckEvent) => void;

export async function judge(settings: Settings, env: NodeJS.ProcessEnv, onEvent: OnEvent): Promise<Verdict> {
  const { trigger, serverUrl, token } = settings;
  const repo = await Repository.open(settings.dir).catch((cause: unknown) => {
    throw new ForgeError(
      `There is no checkout to judge. ${(cause as Error).message}`,
      'Run actions/checkout first, and give `path` if it has one.',
    );
  });
  try {
    const url = `${serverUrl}/${settings.owner}/${settings.repo}.git`;
    const remote: Remote = { url, authorization: token ? async () => gitAuthorization(token) : undefined };
    const range = await rangeOf(repo, trigger);
    await fetchRange(repo, remote, range.base, range.head);
    const request: CheckRequest = {
      ...range,
      branch: trigger.pull?.branch,
      author: trigger.pull?.author,
      defaultBranch: trigger.repository?.default_branch,
      fromFork: trigger.pull?.fromFork,
      allowSquashed: trigger.pull === undefined,
      repository: trigger.repository ? { host: new URL(serverUrl).host, id: String(trigger.repository.id) } : undefined,
      strict: settings.strict,
      gates: settings.gates,
      waivers: await waiversOf(settings, onEvent),
    };
    const bench = new TestBench(repo, { runner: hostRunner(env), onEvent }, repo.workTree);
    return await withOldBases(
      () => check(repo, bench, request),
      (commit) => fetchCommit(repo, remote, commit),
    );
  } finally {
    await repo.close();
  }
}

async function rangeOf(repo: Repository, trigger: Trigger): Promise<Range> {
  const head = await requireHead(repo);
  if (head === trigger.head) return { base: trigger.base, head };
  const [base, merged, ...more] = (await readCommit(repo, head)).parents;
  // The payload's base can lag behind the one that GitHub really merged into.
  if (trigger.pull && base !== undefined && merged === trigger.head && more.length === 0)
    return { base, head, headIs: 'test-merge' };
  throw new ForgeError(
    `The checkout is at ${shortId(head)}, which is neither this event's commit (${shortId(trigger.head)}) nor its test merge.`,
    'Use actions/checkout with no `ref`, and run Forgegate before any step that commits or switches branches.',
  );
}

/** A rebased run names the base that it began on, which can lie beyond a shallow clone. That shows before any test runs. */
async function withOldBases(
  attempt: () => Promise<Verdict>,
  fetch: (commit: string) => Promise<void>,
): Promise<Verdict> {
  for (const tried = new Set<string>(); ; ) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof MissingCommit) || tried.has(error.commit)) throw error;
      tried.add(error.commit);
      await fetch(error.commit).catch(() => {});
    }
  }
}

/** Without its waivers a change can only fare worse, so failing to read them is no reason to withhold a verdict. */
async function waiversOf({ trigger, token, apiUrl, owner, repo }: Settings, onEvent: OnEvent): Promise<Waiver[]> {
  if (trigger.pull === undefined || !token) return [];
  try {
    const [{ Octokit }, { readWaivers }] = await Promise.all([import('@octokit/core'), import('../github/waivers.js')]);
    const octokit = new Octokit({ baseUrl: apiUrl, auth: token, request: { signal: AbortSignal.timeout(60_000) } });
    return await readWaivers({ octokit, owner, repo }, trigger.pull.number);
  } catch (error) {
    onEvent({ type: 'notice', text: `Going on without waivers. ${describeError(error)}` });
    return [];
  }
}
