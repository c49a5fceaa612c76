import * as z from 'zod';
import type { Tool } from '../agents/engine.js';
import { defineTool } from '../agents/tools/define.js';
import { describeFailures } from '../agents/tools/failures.js';
import { trimOutput } from '../agents/tools/trim.js';
import { redTests, whyUnsound } from '../facts/colour.js';
import { countTests } from '../model/tests.js';
import type { WorkContext } from './context.js';
import type { Draft } from './desk.js';
import { describeProblem } from './requirements/ruling.js';

/** Under what `describeProblem` keeps, which would cut the end off. */
const MOST_DETAIL_BYTES = 1800;

/** Runs the tests exactly as the controller will, so that what a role sees is what gets judged. */
export function runTestsTool(context: WorkContext, workSoFar: () => Promise<{ draft: Draft; notes: string[] }>): Tool {
  return defineTool({
    name: 'run_tests',
    description:
      "Run the project's whole test command on a clean copy of your files, as the controller will when you submit. " +
      'Gives the counts and each failure with its reason. To try a single file, use run_command.',
    input: z.object({}),
    detail: () => '',
    async run(): Promise<string> {
      const { draft, notes } = await workSoFar();
      const run = await context.bench.test(draft.commit, context.setup);
      const { passed, failed, skipped } = countTests(run.report?.tests ?? []);
      return [
        ...notes,
        `${passed} passed, ${failed} failed, ${skipped} skipped; exit code ${run.exitCode}.`,
        ...whyUnsound(run).map((problem) =>
          describeProblem({ ...problem, detail: trimOutput(problem.detail ?? '', MOST_DETAIL_BYTES) }),
        ),
        ...describeFailures(redTests(run)),
      ].join('\n\n');
    },
  });
}
