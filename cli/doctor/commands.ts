import { TestBench } from '../../forge/facts/bench.js';
import { brokenSuites } from '../../forge/facts/colour.js';
import { chooseTestSetup } from '../../forge/facts/test-setups.js';
import { readFiles } from '../../forge/git/trees.js';
import { countTests } from '../../forge/model/tests.js';
import { plural } from '../../forge/model/words.js';
import { whyUnfit } from '../../forge/pipeline/baseline.js';
import type { Policy } from '../../forge/policy/schema.js';
import { openSandbox, sandboxKind } from '../../forge/sandbox/bubblewrap.js';
import type { CommandRunner } from '../../forge/sandbox/runner.js';
import type { TestRun } from '../../forge/testrun/types.js';
import type { Terminal } from '../terminal.js';
import { type Diagnosis, type Examined, fail, pass, skip, warn } from './diagnosis.js';
import type { Project } from './project.js';

export async function examineSandbox({ env, cwd }: Terminal): Promise<Examined<CommandRunner>> {
  const found = await openSandbox(env, cwd);
  const domains = env.FORGEGATE_ALLOWED_DOMAINS?.trim();
  const reach = domains ? ` The install step may reach only: ${domains}` : '';
  return { says: [pass(`Node ran in ${sandboxKind(env)}.${reach}`)], found };
}

export async function examineTests(
  { project, policy, runner }: { project?: Project; policy?: Policy; runner?: CommandRunner },
  { signal }: Terminal,
): Promise<Examined> {
  if (project === undefined || policy === undefined) return { says: [skip('It needs a commit and a valid policy.')] };
  const { repo, head } = project;
  const setup = await chooseTestSetup(await readFiles(repo, head), policy);
  if (runner === undefined) return { says: [skip(`Found \`${setup.plan.display}\`. It needs the sandbox to run.`)] };
  const bench = new TestBench(repo, { runner, signal, onEvent: () => {} }, repo.workTree);
  return { says: [judge(policy, await bench.test(head, setup))] };
}

function judge(policy: Policy, run: TestRun): Diagnosis {
  const problem = whyUnfit(policy, run);
  if (problem !== undefined) return { ...fail(problem.message, problem.fix), detail: problem.detail };

  const tests = (run.report?.tests ?? []).filter(({ synthetic }) => !synthetic);
  const broken = brokenSuites(run);
  const { passed, failed, skipped } = countTests(tests);
  const summary = `\`${run.command}\` ran in the sandbox: ${passed} passed, ${failed} failed, ${skipped} skipped.`;
  const fix = 'If they pass outside the sandbox, see whether they need the network, git history or your home.';
  if (broken.length > 0) return warn(`${summary} ${plural(broken.length, 'suite')} did not load.`, `Mend them. ${fix}`);
  if (failed > 0) return warn(summary, `Mend the failing tests. ${fix}`);
  return passed > 0
    ? pass(summary)
    : warn(summary, 'If there are tests, look for skips, filters, and files that the runner does not find.');
}
