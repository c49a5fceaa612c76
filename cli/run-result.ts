import { isOnOrigin, pushToOrigin } from '../forge/git/remote.js';
import { listSome } from '../forge/model/words.js';
import type { Handover, RunResult } from '../forge/pipeline/types.js';
import { plainText } from '../forge/report/escape.js';
import { terminalLine, verdictText } from '../forge/report/terminal.js';
import { costsText, describeUsage } from '../forge/report/usage.js';
import { printJson, type Terminal } from './terminal.js';

interface Wishes {
  dir: string;
  push?: boolean;
  json?: boolean;
  /** The subjects of the stages that this command has sealed, which a long brief would push out of sight. */
  sealed?: readonly string[];
}

/** Waits for a run, says how it ended, pushes it if asked, and gives the exit code. */
export async function reportRun(running: Promise<RunResult>, wishes: Wishes, terminal: Terminal): Promise<number> {
  const result = await running.catch((error: unknown) => {
    if (terminal.signal.aborted)
      terminal.err('\nInterrupted. `forgegate continue` resumes the run after its last finished stage.\n');
    throw error;
  });
  const { outcome, handover } = result;
  if (wishes.json) printJson(terminal, { version: 1, ...result });
  else
    terminal.out(
      handover === undefined ? resultText(result, terminal) : handoverText(result, handover, wishes.sealed ?? []),
    );
  if (wishes.push) await push(wishes.dir, result, terminal);
  return outcome === 'ready' || outcome === 'no-change-needed' || handover?.objections.length === 0 ? 0 : 1;
}

/** A branch that origin has already, as the App's are, gives nothing away by moving. */
export async function push(
  dir: string,
  { branch, withheld }: Pick<RunResult, 'branch' | 'withheld'>,
  terminal: Terminal,
): Promise<void> {
  if (withheld && !(await isOnOrigin(dir, branch)))
    return terminal.err('Not pushed, since publishing has not been approved.\n');
  await pushToOrigin(dir, branch);
  terminal.err(`Pushed ${branch} to origin.\n`);
}

function resultText(result: RunResult, { paint }: Terminal): string {
  const { outcome, reason, branch, files, usage, verdict, awaits } = result;
  const lines = [
    verdict !== undefined && verdictText(verdict, paint),
    `${paint('bold', paint(outcome === 'ready' ? 'green' : 'yellow', outcome))}: ${plainText(reason)}`,
    outcome !== 'ready' && awaits === undefined && nextCommand(result),
    `Branch: ${branch}`,
    `Changes: ${terminalLine(listSome(files, 20)) || 'none'}`,
    `Cost: ${describeUsage(usage)}`,
    usage.inputTokens > 0 && `\n${costsText(result.costs).trimEnd()}`,
  ];
  return `\n${lines.filter(Boolean).join('\n')}\n`;
}

function nextCommand({ name, outcome, wayOn }: RunResult): string {
  if (wayOn?.decision === 'revise') return `To have that mended: forgegate revise ${name} "WHAT TO CHANGE"`;
  if (wayOn !== undefined) {
    const aim = wayOn.waive.length > 0 ? 'If those are right' : 'For a new verify';
    return [`${aim}: forgegate ${wayOn.decision} ${name}`, ...wayOn.waive.map((id) => `--waive ${id}`)].join(' ');
  }
  return `To start it again: forgegate retry ${name}${outcome === 'needs-input' ? ' "YOUR ANSWER"' : ''}`;
}

function handoverText(
  { reason, branch }: RunResult,
  { instructions, brief, objections }: Handover,
  sealed: readonly string[],
): string {
  const again = 'Mend that, then give `forgegate continue` again. `forgegate continue --brief` shows the brief.';
  const handIn = 'Hand its work in with `forgegate continue`.';
  const byHand = [
    '# Playing this role by hand',
    '',
    `1. Work in this checkout, on the run's branch: \`git switch ${branch}\`. Commit nothing.`,
    '2. Your own editor and shell stand in for the tools that are named below.',
    '3. `forgegate continue -m "SUMMARY"` stands in for `submit`. For an honest stop or a dispute, add `--status`.',
    '4. `--played-by NAME` puts the person or model that did the work in the ledger.',
  ].join('\n');
  const parts =
    objections.length > 0
      ? [reason, objections.map((objection) => `- ${objection}`).join('\n'), again]
      : [
          byHand,
          instructions.trim(),
          brief,
          [...sealed.map((subject) => `Sealed: ${subject}`), `${reason} ${handIn}`].join('\n'),
        ];
  return `\n${plainText(parts.join('\n\n'))}\n`;
}
