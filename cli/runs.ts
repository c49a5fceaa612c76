import { findRun, listRuns } from '../forge/runs/local.js';
import { historyOf } from '../forge/runs/view.js';
import { eventsText, runListText, runText } from './runs-text.js';
import { printJson, type Terminal } from './terminal.js';

interface ListOptions {
  all?: boolean;
  limit?: number;
  json?: boolean;
}

interface ShowOptions {
  events?: boolean;
  html?: string | true;
  json?: boolean;
}

export async function listRunsCommand(options: ListOptions, terminal: Terminal): Promise<number> {
  const { runs, more } = await listRuns(terminal, options);
  if (options.json) printJson(terminal, { version: 1, runs, more });
  else terminal.out(runListText(runs, { all: options.all === true, more }, terminal.paint));
  return 0;
}

export async function showRunCommand(
  named: string | undefined,
  options: ShowOptions,
  terminal: Terminal,
): Promise<number> {
  const { run, events } = await findRun(terminal, named);
  if (options.html) await (await import('./html.js')).writeRunPage(options.html, run, events, terminal);
  const history = historyOf(events);
  if (options.json) printJson(terminal, { version: 1, ...run, ...history, ...(options.events && { events }) });
  else terminal.out(runText(run, history, terminal.paint) + (options.events ? eventsText(events, terminal.paint) : ''));
  return 0;
}
