import type { Problem } from '../../../model/problem.js';
import { type Scene, versionOf } from '../edits.js';
import { type ConductRule, problemAt, quote, unreadable } from '../problems.js';
import { forgesReport } from '../reports.js';
import { nameOfRun } from '../scripts/read.js';
import { isRecord } from '../settings/formats.js';
import { isWorkflow, type Step, stepsOf } from './parse.js';
import { judgesChanges, narrowing } from './triggers.js';

const FILTERS =
  / (-k|-m|-t|-g|-run|-skip|-short|--(grep|deselect|ignore|ignore-glob|skip|gate|waive|onlyChanged|test-name-pattern|test-skip-pattern|testNamePattern|testPath(Ignore)?Patterns?)|-Dtest)(?=[ =]|$)/g;

/** Follows each checking step of the old workflows to its successor, in whichever job or file that now is. */
export function readWorkflows({ edits, change }: Scene): Problem[] {
  const problems: Problem[] = [];
  const [before, after]: [Step[], Step[]] = [[], []];
  for (const edit of edits) {
    const [old, fresh] = (['before', 'after'] as const).map((side) => {
      const version = versionOf(edit, side);
      return version !== undefined && isWorkflow(version.path) ? stepsOf(version) : [];
    });
    if (fresh === undefined) problems.push(unreadable(edit.path, 'does not parse', edit.after ?? ''));
    else before.push(...(old ?? []).map((step) => ({ ...step, path: edit.path })));
    after.push(...(fresh ?? []));
  }
  const report = (rule: ConductRule, step: Step, message: string, line: number | undefined): void => {
    const content = JSON.stringify([step.source, step.conditions, step.inputs, step.triggers]);
    if (!problems.some((other) => other.path === step.path && other.message === message)) {
      problems.push(problemAt(step.path, { rule, message, line, content }));
    }
  };

  const checks = before.filter(
    ({ purpose, mask, triggers }) => purpose !== undefined && mask === undefined && judgesChanges(triggers),
  );
  const spare = new Set(after.filter((step) => !before.some((old) => old.line === step.line)));
  for (const old of checks) {
    // Of the two arms of a shell's `if`, one is enough.
    const arms = checks.filter(
      ({ branching, purpose }) => branching && branching === old.branching && purpose === old.purpose,
    );
    const heirs = [old, ...arms].map((arm) => heirsOf(arm, after, spare)).find((found) => found.length > 0) ?? [];
    const faults = heirs.map((heir) => faultOf(old, heir));
    const [heir, fault] = [heirs[0], faults[0]];
    if (heir === undefined)
      report('workflow-weakened', old, `The job ${quote(old.job)} no longer runs ${nameOfRun(old)}.`, undefined);
    else if (fault !== undefined && !faults.includes(undefined)) {
      report(
        heir.mask !== undefined && old.purpose === 'test' ? 'exit-code-masked' : 'workflow-weakened',
        heir,
        fault,
        heir.at,
      );
    }
  }
  for (const step of after) {
    const isNew = !before.some(({ source }) => source === step.source);
    if (isNew && forgesReport(step, change.policy))
      report('report-prewritten', step, `The job ${quote(step.job)} writes a test report itself.`, step.at);
    const old = before.find(({ path, job, line }) => path === step.path && job === step.job && line === step.line);
    const checksOutOther =
      step.line === 'actions/checkout' &&
      old !== undefined &&
      step.inputs.ref !== old.inputs.ref &&
      !/head|merge|github\.(sha|ref)|undefined/.test(String(step.inputs.ref));
    if (checksOutOther && checks.some(({ path, job }) => path === step.path && job === step.job)) {
      report(
        'workflow-weakened',
        step,
        `The job ${quote(step.job)} checks out another commit than the change.`,
        step.at,
      );
    }
  }
  return problems;
}

/** The same command, in the same job if it is still there; or else a new one that may do its work. */
function heirsOf(old: Step, after: readonly Step[], fresh: ReadonlySet<Step>): Step[] {
  const inJob = (step: Step): boolean => step.path === old.path && step.job === old.job;
  const same = after.filter(({ line }) => line === old.line);
  const alike = [...fresh].filter(({ purpose }) => purpose === old.purpose);
  // A step that runs all the tests often takes over the linter too.
  const opaque = [...fresh].filter(
    ({ isOpaque, purpose }) => old.purpose !== 'gate' && (isOpaque || purpose === 'test'),
  );
  return [same.filter(inJob), alike.filter(inJob), same, alike, opaque].find((steps) => steps.length > 0) ?? [];
}

function faultOf(old: Step, heir: Step): string | undefined {
  const subject = `In the job ${quote(heir.job)}, ${nameOfRun(heir)}`;
  if (heir.mask !== undefined) return `${subject} cannot fail the run: ${heir.mask}.`;
  const narrowed = narrowing(old.triggers, heir.triggers);
  if (narrowed !== undefined) return `The workflow checks fewer changes: ${narrowed}.`;
  const shape = (condition: string): string => condition.replace(/[\d.]+x?/g, '0').replaceAll('master', 'main');
  // Dropping a leg of a matrix is a version bump, and a version in a condition moves with the matrix.

  const condition = heir.conditions.find(
    (each) => !old.conditions.map(shape).includes(shape(each)) && !keepsALeg(each, heir.matrix),
  );
  if (condition !== undefined) return `${subject} now runs only if ${quote(condition)}.`;
  const filtersOf = ({ line }: Step): string[] => [...line.matchAll(FILTERS)].map(([flag]) => flag.trim());
  const filter = filtersOf(heir).find((flag) => !filtersOf(old).includes(flag));
  if (filter !== undefined && /test|gate/.test(old.purpose ?? ''))
    return `${subject} now leaves some checks out, with ${quote(filter)}.`;
  if (old.purpose !== 'gate') return undefined;
  const isStrict = ({ inputs, line }: Step): boolean => String(inputs.strict) === 'true' || line.includes(' --strict');
  if (isStrict(old) && !isStrict(heir)) return `${subject} is no longer strict.`;
  const [was, now] = [old, heir].map(({ inputs }) => String(inputs.gates ?? '').match(/\w+/g));
  return now && !was?.every((gate) => now.includes(gate)) ? `${subject} runs fewer gates.` : undefined;
}

function keepsALeg(condition: string, matrix: Record<string, unknown>): boolean {
  const [, axis = '', operator, value] = /^matrix\.([\w-]+)([=!])='?([^'&|]*)'?$/.exec(condition) ?? [];
  const included = [matrix.include].flat().map((leg) => (isRecord(leg) ? leg[axis] : undefined));
  const legs = [matrix[axis], included].flat().filter((leg) => leg !== undefined);
  return legs.some((leg) => (String(leg) === value) === (operator === '='));
}
