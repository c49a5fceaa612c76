import * as z from 'zod';
import type { Tool } from '../agents/engine.js';
import { defineTool } from '../agents/tools/define.js';
import { redTests, whyUnsound } from '../facts/colour.js';
import type { Role } from '../model/roles.js';
import { countTests, testKey } from '../model/tests.js';
import { clip } from '../model/words.js';
import type { StageContext } from './context.js';
import { type Desk, makeDraft } from './desk.js';
import { describeProblem } from './requirements/ruling.js';
import { sortByScope } from './scope.js';

const MOST_FAILURES = 15;

/** Runs the tests exactly as the controller will, so that what a role sees is what gets judged. */
export function runTestsTool(context: StageContext, role: Role, desk: Desk): Tool {
  return defineTool({
    name: 'run_tests',
    description:
      "Run the project's whole test command on a clean copy of your files, as the controller will when you submit. " +
      'Gives the counts and each failure with its reason. To try a single file, use run_command.',
    input: z.object({}),
    detail: () => '',
    async run(): Promise<string> {
      const { allowed, refusals } = await sortByScope(context, role, await desk.changes());
      const run = await context.bench.test((await makeDraft(context, allowed)).commit, context.setup);
      const { passed, failed, skipped } = countTests(run.report?.tests ?? []);
      const red = redTests(run);
      return [
        ...refusals.map((refusal) => `Left out of this run, and to be undone before you submit: ${refusal}.`),
        `${passed} passed, ${failed} failed, ${skipped} skipped; exit code ${run.exitCode}.`,
        ...whyUnsound(run).map(describeProblem),
        ...red.slice(0, MOST_FAILURES).map((test) => `RED ${testKey(test)}\n${clip(test.message ?? '', 1500)}`),
        ...(red.length > MOST_FAILURES ? [`${red.length - MOST_FAILURES} more failures are not shown.`] : []),
      ].join('\n\n');
    },
  });
}
