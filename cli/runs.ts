import { Repository } from '../forge/git/repository.js';
import { ForgeError } from '../forge/model/errors.js';
import { LOCAL_REPOSITORY } from '../forge/model/repository.js';
import { clip } from '../forge/model/words.js';
import { fileJournal } from '../forge/runs/files/journal.js';
import { repositoryKey } from '../forge/runs/journal.js';
import { historyOf, viewRun } from '../forge/runs/view.js';
import { eventsText, runListText, runText } from './runs-text.js';
import { printJson, type Terminal } from './terminal.js';

const MOST_LISTED = 50;

interface ListOptions {
  all?: boolean;
  limit?: number;
  json?: boolean;
}

interface ShowOptions {
  events?: boolean;
  json?: boolean;
}

export async function listRunsCommand(options: ListOptions, terminal: Terminal): Promise<number> {
  const { all = false, limit = MOST_LISTED } = options;
  const repository = all ? undefined : await repositoryAt(terminal.cwd);
  if (!all && repository === undefined) {
    throw new ForgeError(
      `${terminal.cwd} is not inside a git repository.`,
      "Run this from your project's checkout, or add --all.",
    );
  }
  const journal = fileJournal(terminal.env);
  const found = await journal.runs({ repository, limit: limit + 1 });
  const runs = await Promise.all(found.slice(0, limit).map((run) => viewRun(journal, run)));
  const more = found.length > limit;
  if (options.json) printJson(terminal, { version: 1, runs, more });
  else terminal.out(runListText(runs, { all, more }, terminal.paint));
  return 0;
}

export async function showRunCommand(
  named: string | undefined,
  options: ShowOptions,
  terminal: Terminal,
): Promise<number> {
  const journal = fileJournal(terminal.env);
  const repository = await repositoryAt(terminal.cwd);
  // A number or a name means something only within a repository. An id is the same anywhere.
  const summary =
    (named === undefined ? undefined : await journal.run(named)) ??
    (await journal.runs({ repository, named, limit: 1 }))[0];
  if (summary === undefined) {
    const where = repository === undefined ? 'on this machine' : 'in this repository';
    throw new ForgeError(
      `There is no record of ${named === undefined ? 'any run' : `the run "${clip(named, 100)}"`} ${where}.`,
      '`forgegate runs list --all` lists the runs that there are.',
    );
  }
  const run = await viewRun(journal, summary);
  const events = await journal.events(run.id);
  const history = historyOf(events);
  if (options.json) printJson(terminal, { version: 1, ...run, ...history, ...(options.events && { events }) });
  else terminal.out(runText(run, history, terminal.paint) + (options.events ? eventsText(events, terminal.paint) : ''));
  return 0;
}

async function repositoryAt(cwd: string): Promise<string | undefined> {
  try {
    const repo = await Repository.open(cwd);
    await repo.close();
    return repositoryKey(LOCAL_REPOSITORY, repo.workTree as string);
  } catch (error) {
    if (error instanceof ForgeError && error.message.endsWith('is not inside a git repository.')) return undefined;
    throw error;
  }
}
