import { brokenSuites, redTests } from '../facts/colour.js';
import { unifiedDiff } from '../git/history.js';
import { readFiles } from '../git/trees.js';
import { runFile, runNumber, taskIn, unfinishedWorkFile } from '../model/run-folder.js';
import { testKey } from '../model/tests.js';
import { ROLE_OF } from '../policy/pipelines.js';
import type { StageContext } from './context.js';
import { isDecision, isImplemented, reviewsSoFar, stagesOf } from './next.js';
import { orientation } from './orientation.js';
import { quoted } from './quoting.js';
import { isStage } from './requirements/past.js';
import type { AgentStage } from './requirements/registry.js';
import { taskOf } from './stage-tasks.js';

/** All that a role is told about this run. Roles share files, never a conversation, so the reviewer comes in fresh. */
export async function briefFor(context: StageContext, stage: AgentStage): Promise<string> {
  const { repo, branch, setup, baseline } = context;
  const run = branch.header.run.name;
  const files = await readFiles(repo, branch.tip);
  const reviews = Array.from({ length: reviewsSoFar(branch.steps) }, (_, index) => `review-${index + 1}.md`);
  const failure = stagesOf(branch.steps).at(-1)?.callsBack ? ['verify.md'] : [];
  const records = await Promise.all(
    ['issue.md', 'spec.md', 'design.md', 'tasks.md', ...reviews, ...failure].map(async (file) =>
      quoted(file, withoutWrapping(file, await files.read(runFile(run, file)))),
    ),
  );
  const facts = [
    `- The run's folder is \`${runFile(run, '')}\`.`,
    `- In a test, the tag for criterion AC-1 is \`AC-${runNumber(run)}.1\`, and so on.`,
    `- \`run_tests\` runs \`${setup.plan.display}\`.`,
    ...(context.policy.trace.oneToOne
      ? ['- This repository wants exactly one task and one tagged test for each criterion.']
      : []),
  ];
  const said = maintainersWords(context);
  const sections = [
    `# Your task\n\n${taskOf(stage, branch)}\n\n${facts.join('\n')}`,
    earlierStop(context),
    unfinishedWork(context, stage, files.entries),
    ...records,
    ...said,
    stage === 'implement' && quoted('Tests that are red now', stagesOf(branch.steps).at(-1)?.tests.red.join('\n')),
    quoted(
      'Tests that already failed before this run, which you may leave alone',
      [...redTests(baseline).map(testKey), ...brokenSuites(baseline).map(({ file }) => file)].join('\n'),
    ),
    isImplemented(branch.steps) &&
      quoted('The change so far', await unifiedDiff(repo, branch.header.base, branch.tip, '.forge')),
    stage === 'review' && (await answerToLastReview(context)),
    ...(await orientation(context, ROLE_OF[stage], [...records, ...said].join('\n'))),
  ];
  return context.redact(sections.filter(Boolean).join('\n\n'));
}

/** The whole change no longer shows which lines are the fix, and those are what a later review must try hardest. */
async function answerToLastReview({ repo, branch }: StageContext): Promise<string> {
  const reviewed = branch.commitAt(branch.steps.findLastIndex((step) => isStage(step, 'review')));
  if (reviewed === undefined) return '';
  return quoted('What has changed since the last review', await unifiedDiff(repo, reviewed, branch.tip, '.forge'));
}

/** They hold for every later role, as the issue does. */
function maintainersWords({ branch: { steps } }: StageContext): string[] {
  return steps.flatMap((step, index) => {
    if (step.kind !== 'decision') return [];
    if (step.decision === 'revise')
      return [quoted('A follow-up from a maintainer, which overrides the issue', step.reason)];
    const stop = steps[index - 1];
    if (step.decision !== 'retry' || step.reason === '') return [];
    const question = stop?.kind === 'decision' && stop.decision === 'needs-input' ? stop.reason : undefined;
    return [
      quoted('A role asked', question),
      quoted(question ? 'A maintainer answered' : 'A maintainer added', step.reason),
    ];
  });
}

/** Why the role before did not finish, when no stage has been sealed since. */
function earlierStop({ branch }: StageContext): string {
  const stop = branch.steps.findLast(
    (step) => !isDecision(step, 'start', 'resume', 'wait', 'approve', 'retry', 'revise', 'rebase'),
  );
  if (stop?.kind !== 'decision') return '';
  if (stop.decision === 'dispute') return quoted('The implementer disputes a test', stop.reason);
  return quoted(`An earlier attempt stopped as ${stop.decision}, and a person started the run again`, stop.reason);
}

function unfinishedWork({ branch }: StageContext, stage: AgentStage, files: ReadonlyMap<string, unknown>): string {
  const patch = branch.steps
    .filter((step) => step.kind === 'decision' && step.by === ROLE_OF[stage])
    .map(({ position }) => runFile(branch.header.run.name, unfinishedWorkFile(position)))
    .findLast((path) => files.has(path));
  return patch === undefined ? '' : `Your role's unfinished work is in \`${patch}\`, and has not been applied.`;
}

/** issue.md holds the task in a fence already, and a second around it would only confuse. */
function withoutWrapping(file: string, text: string | undefined): string | undefined {
  return file === 'issue.md' && text !== undefined ? taskIn(text) : text;
}
