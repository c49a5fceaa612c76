import { mkdtemp, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { readDossier, readRunDossier } from '../forge/dossier/read.js';
import type { Dossier } from '../forge/dossier/schema.js';
import { readWorkingRange } from '../forge/facts/working-range.js';
import { findBase } from '../forge/git/base.js';
import { currentBranch, resolveCommit } from '../forge/git/history.js';
import { Repository } from '../forge/git/repository.js';
import { describeError, ForgeError } from '../forge/model/errors.js';
import type { Verdict } from '../forge/model/verdict.js';
import { shortId } from '../forge/model/words.js';
import { redactDeep } from '../forge/pipeline/redact-deep.js';
import { noPaint } from '../forge/report/paint.js';
import { verdictText } from '../forge/report/terminal.js';
import type { TimedEvent } from '../forge/runs/journal.js';
import { historyOf, type RunView } from '../forge/runs/view.js';
import { secretValues } from '../forge/sandbox/secrets.js';
import { type SharedEvidence, sharedPage } from '../web/shared-page.js';
import { recallFlags } from './run-flags.js';
import { runText } from './runs-text.js';
import type { Terminal } from './terminal.js';

type Read = Pick<SharedEvidence, 'dossier' | 'problem'> & { title?: string };

/** A page with the verdict or the timeline alone is still worth having, and says what it lacks. */
async function readFrom(
  dir: string,
  read: (repo: Repository) => Promise<{ dossier: Dossier; title?: string }>,
): Promise<Read> {
  let repo: Repository | undefined;
  try {
    repo = await Repository.open(dir);
    return await read(repo);
  } catch (error) {
    if (error instanceof ForgeError) return { problem: describeError(error) };
    throw error;
  } finally {
    await repo?.close();
  }
}

async function write(
  named: string | true,
  evidence: Omit<SharedEvidence, 'writtenAt'>,
  plain: string,
  { cwd, env, err }: Terminal,
): Promise<void> {
  // Not in the working tree, where the next check would judge it.
  const file = named === true ? join(await mkdtemp(join(tmpdir(), 'forgegate-page-')), 'evidence.html') : named;
  const shared = redactDeep(
    { evidence: { ...evidence, writtenAt: new Date().toISOString() }, plain },
    secretValues(env),
  );
  await writeFile(resolve(cwd, file), await sharedPage(shared.evidence, shared.plain)).catch((error: unknown) => {
    throw new ForgeError(
      `Could not write ${file} (${describeError(error)}).`,
      'Give --html a file in a folder that exists.',
    );
  });
  err(`Wrote ${file}.\n`);
}

/** Call it before the check, whose commands could alter what is on disk. It gives the function that writes the page. */
export async function prepareCheckPage(
  named: string | true,
  asked: { base?: string; head?: boolean },
  terminal: Terminal,
): Promise<(verdict: Verdict) => Promise<void>> {
  const { title = 'Check', ...read } = await readFrom(terminal.cwd, async (repo) => {
    const { range, baseName } = await readWorkingRange(repo, asked);
    const branch = await currentBranch(repo);
    // As the gates see it, a release may hold squashed runs.
    const context = { secrets: secretValues(terminal.env), allowSquashed: branch === 'main' || branch === 'master' };
    return {
      dossier: await readDossier(repo, range, context),
      title: `${branch ?? shortId(range.head)} against ${baseName}`,
    };
  });
  return (verdict) => write(named, { title, verdict, ...read }, verdictText(verdict, noPaint), terminal);
}

export async function writeRunPage(
  named: string | true,
  view: RunView,
  events: TimedEvent[],
  terminal: Terminal,
): Promise<void> {
  const { env } = terminal;
  const { place, ...run } = view;
  const read = await readFrom(place, async (repo) => {
    const sealed = historyOf(events).stages.at(-1)?.commit;
    const head =
      (await resolveCommit(repo, `refs/heads/${run.branch}`)) ?? (sealed && (await resolveCommit(repo, sealed)));
    if (!head) throw new ForgeError(`The branch ${run.branch} is gone.`, 'Fetch it, and write the page again.');
    const { commit: base } = await findBase(repo, recallFlags({ env, dir: place, branch: run.branch }, {}).base);
    return { dossier: await readRunDossier(repo, { ...run, base, head }, { secrets: secretValues(env) }) };
  });
  await write(
    named,
    { ...read, title: run.title, run, events },
    runText({ ...run, place: '' }, historyOf(events), noPaint),
    terminal,
  );
}
