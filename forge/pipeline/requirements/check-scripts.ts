import { join } from 'node:path/posix';
import type { Change } from '../../facts/change.js';
import { grade } from '../../gates/grade.js';
import { applyChanges } from '../../git/edit-tree.js';
import { listChanges, writeScratchCommit } from '../../git/history.js';
import type { Problem } from '../../model/problem.js';
import { lastLines, listSome } from '../../model/words.js';
import type { CheckPlan } from '../../testrun/checks.js';
import type { Program } from '../../testrun/scripts/program.js';
import type { StageContext } from '../context.js';
import { describeWaivable } from './conduct.js';

/** The file after an interpreter and its flags, or a path that begins a command. */
const STARTED =
  /\b(?:node|tsx|ts-node|bun|(?:ba|z)?sh|python[\d.]*|ruby|perl|(?:deno|go|uv) run)(?: +-\S+)* +["']?([\w./-]+)|(?:^|[;&|(])\s*([\w.-]*\/[\w./-]+)/gm;

function startedBy({ scripts, dir }: Program): string[] {
  return scripts.flatMap(({ text, package: own }) =>
    [...text.matchAll(STARTED)].map(([, script, command]) => join(own?.dir ?? dir, script ?? command ?? '')),
  );
}

/** A check's command comes from the base, but a script that it starts counts as source, which a role may rewrite. */
export async function objectionsToCheckScripts(
  context: StageContext,
  change: Change,
  plan: CheckPlan,
): Promise<string[]> {
  const { repo, bench, branch, policy, request } = context;
  const started = new Set(plan.checks.flatMap(({ program }) => startedBy(program)));
  const edited = change.files.filter(({ path, status }) => status === 'modified' && started.has(path));
  if (edited.length === 0) return [];
  const paths = edited.map(({ path }) => path);
  const undo = (await listChanges(repo, change.head, change.mergeBase)).filter(({ path }) => paths.includes(path));
  const commit = await writeScratchCommit(repo, await applyChanges(repo, change.head, undo), [change.head]);
  const problems = (await bench.check(commit, plan, policy.test))
    .filter(({ exitCode }) => exitCode !== 0)
    .map(
      ({ name, output }): Problem => ({
        rule: 'done/check-changed',
        message: `The check "${name}" fails with ${listSome(paths)} as on the base.`,
        fix: 'Restore that, and mend what the check reports.',
        detail: lastLines(output),
        content: edited.map(({ objectId }) => objectId).join(),
      }),
    );
  const waivers = (await request.waivers?.(branch.name)) ?? [];
  return describeWaivable(grade('done', { summary: '', problems }, { policy, strict: true, waivers }).findings);
}
