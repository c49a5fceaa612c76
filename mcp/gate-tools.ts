import type { CallToolResult, McpServer, ServerContext } from '@modelcontextprotocol/server';
import * as z from 'zod';
import { auditFolder } from '../forge/facts/audit-folder.js';
import { checkFolder, type FolderRequest } from '../forge/gates/check-folder.js';
import { GATE_NAMES } from '../forge/model/rules.js';
import { noPaint } from '../forge/report/paint.js';
import { progressText } from '../forge/report/progress.js';
import { verdictText } from '../forge/report/terminal.js';
import { redact, secretValues } from '../forge/sandbox/secrets.js';
import { answer, base, dir, type Host } from './answers.js';
import { reportProgress } from './progress.js';

const ROOM = { findings: 10, rest: 'the structured result has them all' };
/** They leave the checkout as it was, but run the project's own commands, which may do anything. */
const RUNS_CODE = { readOnlyHint: false, destructiveHint: false, idempotentHint: true };

/** No tool takes a waiver or a command: the first is a person's decision, and the second would be a shell. */
export function addGateTools(server: McpServer, host: Host): void {
  // One at a time, since two runs of a project's tests could share a port or a database.
  let queue: Promise<unknown> = Promise.resolve();
  const judge = (
    folder: string | undefined,
    request: FolderRequest,
    context: ServerContext,
  ): Promise<CallToolResult> => {
    const progress = reportProgress(context);
    const signal = AbortSignal.any([host.signal, context.mcpReq.signal]);
    const judging = queue.then(() =>
      answer(host, folder, async (cwd) => {
        signal.throwIfAborted();
        const say = (text: string): void => progress.say(redact(text, secretValues(host.env)).trim());
        const verdict = await checkFolder(
          { cwd, env: host.env, signal, onEvent: (event) => say(progressText(event, noPaint)) },
          request,
        );
        return { json: verdict, text: verdictText(verdict, noPaint, ROOM), isError: verdict.verdict === 'error' };
      }),
    );
    queue = judging;
    return judging.finally(progress.stop);
  };

  server.registerTool(
    'check',
    {
      title: 'Check the change',
      description:
        "Judges the working tree against its base branch, as CI will: runs the project's tests, and looks for tests that were weakened or prove nothing. Takes as long as several runs of the tests.",
      inputSchema: z.strictObject({
        dir,
        base,
        gates: z
          .array(z.enum(GATE_NAMES))
          .min(1)
          .optional()
          .describe('Default: all. `done` alone runs the tests once.'),
        strict: z.boolean().default(true).describe("Whether judgement calls block, as on an agent's pull request."),
        head: z.boolean().optional().describe('Judge the last commit, not the working tree.'),
      }),
      annotations: RUNS_CODE,
    },
    ({ dir: folder, ...request }, context) => judge(folder, request, context),
  );

  server.registerTool(
    'trace',
    {
      title: 'Trace the spec to its tests',
      description:
        'Runs the tests, and says for each criterion of the specs that the change adds or edits whether it has a task and a passing test.',
      inputSchema: z.strictObject({ dir, base }),
      annotations: RUNS_CODE,
    },
    ({ dir: folder, ...request }, context) =>
      judge(folder, { ...request, gates: ['done', 'trace'], strict: true }, context),
  );

  server.registerTool(
    'verify',
    {
      title: "Verify runs' signatures",
      description:
        'Checks the signed chains of the runs in HEAD, and says which attested files have changed since. It runs no tests.',
      inputSchema: z.strictObject({
        dir,
        base,
        run: z.string().min(1).optional().describe("A run's number or folder name. Default: all."),
      }),
      annotations: { readOnlyHint: true, openWorldHint: false },
    },
    ({ dir: folder, ...asked }) =>
      answer(host, folder, async (cwd) => ({ json: (await auditFolder(cwd, asked)).audit })),
  );
}
