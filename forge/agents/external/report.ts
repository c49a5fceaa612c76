import { constants } from 'node:fs';
import { open } from 'node:fs/promises';
import type { AgentRole } from '../../model/roles.js';
import type { Submission, Tool } from '../engine.js';

const MOST_REPORT_BYTES = 32_000;

export const RUN_TESTS = 'run_tests';
export const USE_CAPABILITY = 'use_capability';

/** `input` is JSON, as the program wrote it. */
export interface ToolWish {
  status: typeof RUN_TESTS | typeof USE_CAPABILITY;
  input?: string;
}

/** What a program left in its report: a submission, a wish to have one of our tools run, or something unreadable. */
export type Report = Submission | ToolWish | { status: 'malformed'; fix: string };

function statusesOf(role: AgentRole): Submission['status'][] {
  return [
    'done',
    'no-change-needed',
    'needs-input',
    'blocked',
    ...(role === 'implementer' ? ['dispute' as const] : []),
  ];
}

/** The shell commands that write the report, by name. */
export function reportCommands(role: AgentRole): Record<string, string> {
  const statuses = statusesOf(role).join('|');
  return {
    submit: `#!/bin/sh
usage() { echo "Usage: submit ${statuses} 'SUMMARY'" >&2; exit 2; }
case $1 in ${statuses}) ;; *) usage ;; esac
status=$1; shift
case $* in *[![:space:]]*) ;; *) usage ;; esac
printf '%s\\n%s\\n' "$status" "$*" >"$FORGEGATE_REPORT" && echo 'Submitted. End your turn now.'
`,
    [RUN_TESTS]: `#!/bin/sh
echo ${RUN_TESTS} >"$FORGEGATE_REPORT" && echo 'End your turn now. The results will be the next message.'
`,
    [USE_CAPABILITY]: `#!/bin/sh
printf '%s\\n%s\\n' ${USE_CAPABILITY} "$*" >"$FORGEGATE_REPORT" && echo 'End your turn now. The result will be the next message.'
`,
  };
}

/** The roles' prompts speak of the built-in engine's tools. */
export function standIns(role: AgentRole, tools: readonly Tool[]): string {
  const capabilities = tools.find(({ name }) => name === USE_CAPABILITY)?.description;
  const dispute = ' Use `dispute` for a test that is wrong: name it, and quote it beside the spec.';
  return `## Your tools

Where these instructions name \`run_command\` or a file tool, use your own shell and file tools. There is no git history.
Two more are shell commands on your PATH. Run one, then end your turn:

- \`submit STATUS 'SUMMARY'\`, where STATUS is one of: ${statusesOf(role).join(', ')}. Your work does not count until
  you have run it.${role === 'implementer' ? dispute : ''}
- \`${RUN_TESTS}\` has the controller run the tests exactly as it will when you submit. The results are your next
  message. For a quick look, run the project's tests in your own shell instead.
${capabilities === undefined ? '' : `\nA third works the same way: \`${USE_CAPABILITY} '{"intent": "NAME", "payload": JSON}'\`. ${capabilities}\n`}`;
}

/** Call it once the program has ended. The program may have left anything at this path: a link, or a pipe. */
export async function readReport(path: string, role: AgentRole): Promise<Report | undefined> {
  const file = await open(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK).catch(
    (error: NodeJS.ErrnoException) => (error.code === 'ENOENT' ? undefined : ('unreadable' as const)),
  );
  if (file === undefined) return undefined;
  const notAFile: Report = { status: 'malformed', fix: 'The report must be a plain file.' };
  if (file === 'unreadable') return notAFile;
  try {
    if (!(await file.stat()).isFile()) return notAFile;
    const { buffer, bytesRead } = await file.read(Buffer.alloc(MOST_REPORT_BYTES), 0, MOST_REPORT_BYTES, 0);
    return parseReport(buffer.toString('utf8', 0, bytesRead), role);
  } finally {
    await file.close();
  }
}

function parseReport(text: string, role: AgentRole): Report {
  const [first = '', ...rest] = text.replaceAll('\0', '').trim().split('\n');
  if (first.trim() === RUN_TESTS) return { status: RUN_TESTS };
  if (first.trim() === USE_CAPABILITY) return { status: USE_CAPABILITY, input: rest.join('\n') };
  const status = statusesOf(role).find((name) => name === first.trim());
  const summary = rest.join('\n').trim();
  if (status !== undefined && summary !== '') return { status, summary };
  const fix = `The report's first line must be one of ${statusesOf(role).join(', ')}, and a summary must follow.`;
  return { status: 'malformed', fix };
}
