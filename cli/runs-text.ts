import type { RunEvent } from '../forge/model/events.js';
import { clip, plural, shortId } from '../forge/model/words.js';
import { inColumns } from '../forge/report/columns.js';
import { plainText } from '../forge/report/escape.js';
import { noPaint, type Paint } from '../forge/report/paint.js';
import { describeDecision, describeEnd, describeWait, progressText } from '../forge/report/progress.js';
import { terminalLine } from '../forge/report/terminal.js';
import { costsText, describeDuration, describeTotal, describeUsage } from '../forge/report/usage.js';
import type { TimedEvent } from '../forge/runs/journal.js';
import type { RunHistory, RunView } from '../forge/runs/view.js';

export function runListText(runs: RunView[], { all, more }: { all: boolean; more: boolean }, paint: Paint): string {
  if (runs.length === 0) {
    return all ? 'No run is recorded on this machine.\n' : "No run is recorded here. --all lists every repository's.\n";
  }
  const headings = ['Run', 'State', 'Stage', 'Cost', 'Last seen (UTC)', all ? 'Repository' : ''];
  const rows = runs.map(({ name, state, awaits, stage = '', costs, updatedAt, place }) => [
    terminalLine(name),
    awaits === undefined ? state : `${state} (${awaits})`,
    stage,
    describeTotal(costs),
    timeOf(updatedAt),
    all ? terminalLine(place) : '',
  ]);
  const [heading = '', ...lines] = inColumns([headings, ...rows], [3]);
  const rest = more ? [`These are the latest ${runs.length}. \`forgegate runs show RUN\` also finds older ones.`] : [];
  return `${[paint('bold', heading), ...lines, ...rest].join('\n')}\n`;
}

export function runText(run: RunView, { stages, decisions }: RunHistory, paint: Paint): string {
  const facts = [
    ['State:', stateOf(run)],
    ...(run.awaits === undefined ? [] : [['Waits for:', describeWait(run.awaits, run.until)]]),
    ['Branch:', run.branch],
    ['Pipeline:', run.pipeline],
    ['Repository:', run.place],
    ['Id:', run.id],
    ['Started:', `${timeOf(run.startedAt)} UTC`],
    ['Last seen:', `${timeOf(run.updatedAt)} UTC`],
    ['Used:', `${plural(run.steps, 'step')} in ${describeDuration(run.minutes * 60_000)}`],
  ];
  const sealed = stages.map(({ at, stage, result, commit, subject }) => [
    timeOf(at),
    stage,
    result,
    shortId(commit),
    subject,
  ]);
  const { unsettled } = run;
  const held = `That includes the most that ${plural(unsettled.steps, 'unanswered call')} can cost: ${describeUsage(unsettled)}.`;
  const section = (title: string, lines: string[]): string[] =>
    lines.length === 0 ? [] : ['', paint('bold', title), ...lines.map((line) => `  ${line}`.trimEnd())];
  const table = (rows: string[][]): string[] => inColumns(rows.map((row) => row.map(terminalLine)));
  const lines = [
    paint('bold', `${terminalLine(run.name)}: ${clip(terminalLine(run.title), 200)}`),
    ...table(facts),
    ...section('Reason', run.reason ? plainText(run.reason).trimEnd().split('\n') : []),
    ...section('Stages', table(sealed)),
    ...section('Decisions', table(decisions.map((decided) => [timeOf(decided.at), describeDecision(decided)]))),
    ...section('Cost', [...costsText(run.costs).trimEnd().split('\n'), ...(unsettled.steps > 0 ? [held] : [])]),
  ];
  return `${lines.join('\n')}\n`;
}

export function eventsText(events: readonly TimedEvent[], paint: Paint): string {
  const lines = events.map(({ at, event }) => {
    const text = plainText(eventText(event)).trimEnd();
    return `  ${paint('dim', timeOf(at))}  ${text.replaceAll('\n', `\n${' '.repeat(23)}`)}\n`;
  });
  return `\n${paint('bold', 'Events')}\n${lines.join('')}`;
}

/** Also the events that live progress leaves out, and those of a later release. */
function eventText(event: RunEvent): string {
  if (event.type === 'decided') return describeDecision(event);
  if (event.type === 'run-ended') return describeEnd(event);
  if (event.type === 'model-step' && event.player.scripted) return '  a scripted reply';
  return progressText(event, noPaint) || event.type;
}

function stateOf({ state, stage }: RunView): string {
  const at = stage === undefined || state === 'ready' ? state : `${state}, at ${stage}`;
  return state === 'interrupted' ? `${at}. No process works on it; start it again to resume.` : at;
}

function timeOf(iso: string): string {
  return iso.slice(0, 19).replace('T', ' ');
}
