import { randomUUID } from 'node:crypto';
import type { CallToolResult, McpServer, ServerContext } from '@modelcontextprotocol/server';
import * as z from 'zod';
import { challenge } from '../forge/capabilities/admit.js';
import { exampleSchema, examplesSchema, linesOf, nameSchema, outlineSchema } from '../forge/capabilities/definition.js';
import { libraryOpener, type Opened } from '../forge/capabilities/open.js';
import { report } from '../forge/capabilities/quarantine.js';
import { type Builder, type Requester, request, shippedSummaries, standingOf } from '../forge/capabilities/request.js';
import { submitOwn } from '../forge/capabilities/submit.js';
import { summaryOf, viewAll, viewOf } from '../forge/capabilities/view.js';
import { withLessons } from '../forge/memory/overview.js';
import type { RunEvent } from '../forge/model/events.js';
import { noPaint } from '../forge/report/paint.js';
import { progressText } from '../forge/report/progress.js';
import { answer, base, dir, type Host } from './answers.js';
import { reportProgress } from './progress.js';

const MOST_LISTED = 200;
const WRITES = { readOnlyHint: false, destructiveHint: false };
const READS = { readOnlyHint: true, openWorldHint: false };

/** What the command line lends the server. */
export interface MemoryMeans {
  secrets: readonly string[];
  openBuilder(opened: Opened, signal: AbortSignal, onEvent: (event: RunEvent) => void): Promise<Builder>;
}

/** No tool approves, rolls back or dismisses: those are a person's decisions. */
export function addMemoryTools(server: McpServer, host: Host, { secrets, openBuilder }: MemoryMeans): void {
  const open = libraryOpener();
  // A client cannot choose this, so one session cannot pose as the other role.
  const by = `agent session ${randomUUID().slice(0, 8)}`;
  const withLibrary = (
    folder: string | undefined,
    context: ServerContext,
    work: (library: Opened['library'], requester: Requester) => Promise<object>,
  ): Promise<CallToolResult> => {
    const progress = reportProgress(context);
    return answer(host, folder, async (cwd) => {
      const opened = await open(cwd);
      const signal = AbortSignal.any([host.signal, context.mcpReq.signal]);
      const builder = (): Promise<Builder> =>
        openBuilder(opened, signal, (event) => progress.say(progressText(event, noPaint).trim()));
      return { json: await work(opened.library, { by, secrets, signal, builder }) };
    }).finally(progress.stop);
  };

  server.registerTool(
    'capability_request',
    {
      title: 'Run a proven function',
      description:
        'Call this before you write a small pure helper, such as a parser, normaliser, redactor or extractor. A trusted function with this intent or name is run with no model call. Near misses are offered and not run. Otherwise the configured engine builds one, which costs money. Only the outcomes `reused` and `built` carry a `result`.',
      inputSchema: z.strictObject({
        dir,
        intent: z.string().describe("What it should do, in a few words, or a capability's name"),
        payload: z.unknown().optional().describe('Any JSON value. Left out, you get the contract.'),
        examples: examplesSchema.optional().describe('Cases that a new one must pass, with made-up data'),
        isNew: z.boolean().optional().describe('None of the offers fits, so have one built'),
        build: z.boolean().default(true).describe('With false, no model is ever called'),
      }),
      annotations: WRITES,
    },
    ({ dir: folder, build, ...asked }, context) =>
      withLibrary(folder, context, (library, requester) =>
        request(library, asked, build ? requester : { ...requester, builder: undefined }),
      ),
  );

  server.registerTool(
    'capability_submit',
    {
      title: 'Submit your own function',
      description:
        'Offers a new capability, or a new version of one. It needs two normal cases with different results, an edge case, and a contract case that is refused. It answers only after another role has challenged it.',
      inputSchema: outlineSchema.extend({
        dir,
        name: nameSchema,
        source: z
          .string()
          .describe('A script with a top-level `function run(payload)`. No imports, Date, randomness or async code.'),
      }),
      annotations: WRITES,
    },
    ({ dir: folder, name, source, ...outline }, context) =>
      withLibrary(folder, context, (library, requester) =>
        submitOwn(library, name, { ...outline, source: linesOf(source) }, requester),
      ),
  );

  server.registerTool(
    'capability_challenge',
    {
      title: "Challenge another's function",
      description:
        "Adds adversarial cases to a candidate that another session submitted. Take each expected result from the capability's description, not from its code.",
      inputSchema: z.strictObject({ dir, name: nameSchema, cases: examplesSchema }),
      annotations: WRITES,
    },
    ({ dir: folder, name, cases }, context) =>
      withLibrary(folder, context, async (library, author) =>
        standingOf(await challenge(library, name, cases, author)),
      ),
  );

  server.registerTool(
    'capability_report',
    {
      title: 'Report a wrong result',
      description:
        'The case is run. If the result is not the one you expect, the version is quarantined and every later one must pass the case. It is kept in the repository, so a case with secrets or personal data is refused.',
      inputSchema: z.strictObject({ dir, name: nameSchema, case: exampleSchema }),
      annotations: WRITES,
    },
    ({ dir: folder, name, case: example }, context) =>
      withLibrary(folder, context, (library, author) => report(library, name, example, author)),
  );

  server.registerTool(
    'capabilities',
    {
      title: 'List capabilities, or show one',
      description: 'Each capability with its state and contract. With a name: its versions, source, cases and history.',
      inputSchema: z.strictObject({ dir, name: nameSchema.optional() }),
      annotations: READS,
    },
    ({ dir: folder, name }, context) =>
      withLibrary(folder, context, async (library) => {
        if (name !== undefined) return { version: 1, ...viewOf(await library.require(name)) };
        const names = library.names();
        const own = (await viewAll(library, names.slice(0, MOST_LISTED))).map(summaryOf);
        return { version: 1, capabilities: [...own, ...shippedSummaries(library)], more: names.length > MOST_LISTED };
      }),
  );

  server.registerTool(
    'lessons',
    {
      title: 'Find lessons of earlier runs',
      description:
        'What reviews proved and maintainers asked for in merged work like yours, best first, each with its test.',
      inputSchema: z.strictObject({
        dir,
        base,
        text: z.string().describe('Your task'),
        paths: z.array(z.string()).default([]).describe("The files that it concerns, from the repository's root"),
      }),
      annotations: READS,
    },
    ({ dir: folder, base: named, ...subject }) =>
      answer(host, folder, (cwd) =>
        withLessons(cwd, named, async (all) => ({ json: { version: 1, lessons: await all.query(subject, 8) } })),
      ),
  );
}
