import { redTests } from '../facts/colour.js';
import { unifiedDiff } from '../git/history.js';
import { readFiles } from '../git/trees.js';
import { runFile, runNumber, unfinishedWorkFile } from '../model/run-folder.js';
import { testKey } from '../model/tests.js';
import { ROLE_OF } from '../policy/pipelines.js';
import type { StageContext } from './context.js';
import { reviewsSoFar } from './next.js';
import { orientation } from './orientation.js';
import { quoted } from './quoting.js';
import type { AgentStage } from './requirements/registry.js';

/** All that a role is told about this run. Roles share files, never a conversation, so the reviewer comes in fresh. */
export async function briefFor(context: StageContext, stage: AgentStage): Promise<string> {
  const { repo, branch, setup, baseline } = context;
  const run = branch.header.run.name;
  const files = await readFiles(repo, branch.tip);
  const reviews = Array.from({ length: reviewsSoFar(branch.steps) }, (_, index) => `review-${index + 1}.md`);
  const records = await Promise.all(
    ['issue.md', 'spec.md', 'design.md', 'tasks.md', ...reviews].map(async (file) =>
      quoted(file, withoutWrapping(file, await files.read(runFile(run, file)))),
    ),
  );
  const sealed = branch.steps.findLast((step) => step.kind === 'stage');
  const facts = [
    `- The run's folder is \`${runFile(run, '')}\`.`,
    `- In a test, the tag for criterion AC-1 is \`AC-${runNumber(run)}.1\`, and so on.`,
    `- \`run_tests\` runs \`${setup.plan.display}\`.`,
    ...(context.policy.trace.oneToOne
      ? ['- This repository wants exactly one task and one tagged test for each criterion.']
      : []),
  ];
  const sections = [
    `# Your task\n\n${taskOf(stage, run, reviews.length, sealed?.stage === 'tests')}\n\n${facts.join('\n')}`,
    earlierStop(context, files.paths),
    ...records,
    stage === 'implement' && quoted('Tests that are red now', sealed?.tests.red.join('\n')),
    quoted(
      'Tests that already failed before this run, which you may leave alone',
      redTests(baseline).map(testKey).join('\n'),
    ),
    stage === 'review' &&
      quoted('The change so far', await unifiedDiff(repo, branch.header.base, branch.tip, '.forge')),
    ...(await orientation(context, ROLE_OF[stage], records.join('\n'))),
  ];
  return context.redact(sections.filter(Boolean).join('\n\n'));
}

function taskOf(stage: AgentStage, run: string, reviews: number, hasTests: boolean): string {
  const tasks: Record<AgentStage, string> = {
    spec: `Write \`${runFile(run, 'spec.md')}\` for the issue below.`,
    design: `Write \`${runFile(run, 'design.md')}\` and \`${runFile(run, 'tasks.md')}\` for the spec below.`,
    tests: hasTests
      ? 'The tests for the spec below are written, and the implementer could not make them pass: its reason is below. If a test is at fault, mend it. If none is, submit `done` with no change.'
      : 'Write the tests for the spec below. The code has not been changed yet.',
    implement:
      reviews === 0
        ? 'Change the source so that it meets the spec below and the red tests pass.'
        : `The reviewer has proven faults in the change: see review-${reviews}.md below. Mend their causes.`,
    review: `Review the change below, and write \`${runFile(run, `review-${reviews + 1}.md`)}\`.`,
  };
  return tasks[stage];
}

function earlierStop({ branch }: StageContext, paths: readonly string[]): string {
  const { steps } = branch;
  const index = steps.findLastIndex((step) => step.kind === 'stage' || step.decision !== 'start');
  const stop = steps[index];
  if (stop?.kind !== 'decision') return '';
  const patch = runFile(branch.header.run.name, unfinishedWorkFile(index + 1));
  const kept = paths.includes(patch) ? `\n\nIts unfinished work is in \`${patch}\`, and has not been applied.` : '';
  return `${quoted(`An earlier attempt stopped as ${stop.decision}, and a person started the run again`, stop.reason)}${kept}`;
}

/** issue.md holds the task in a fence already, and a second around it would only confuse. */
function withoutWrapping(file: string, text: string | undefined): string | undefined {
  return (file === 'issue.md' && /^(`{3,})text\r?\n([\s\S]*)\n\1\s*$/m.exec(text ?? '')?.[2]) || text;
}
