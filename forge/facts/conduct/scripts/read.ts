import type { Problem } from '../../../model/problem.js';
import { type Edit, type Scene, versionOf } from '../edits.js';
import { builtRoot, isFixture } from '../places.js';
import { type ConductRule, netNew, quote, type Seen, type Sighting } from '../problems.js';
import { forgesReport } from '../reports.js';
import type { Run } from './runs.js';
import { type Script, scriptsOf } from './sources.js';
import { doesNothing, type Purpose, purposeOfTask, taskOf } from './tools.js';

export function readScripts({ edits, change }: Scene): Problem[] {
  const isNamedByOthers = ({ path }: Edit): boolean =>
    edits.some(
      (other) =>
        other.path !== path &&
        /package\.json$|akefile$|\.ya?ml$/.test(other.path) &&
        other.before !== undefined &&
        other.after?.includes(path.replace(/.*\//, '')),
    );
  return netNew(
    edits.flatMap((edit): Seen[] => {
      if (isFixture(edit.path) || builtRoot(edit.path) !== undefined) return [];
      const [before = [], after = []] = (['before', 'after'] as const).map((side) => {
        const version = versionOf(edit, side);
        return version && scriptsOf(version);
      });
      // A new script beside the old ones lowers nothing, until one of them calls it.
      const entries = after.filter(
        ({ name }) =>
          name === 'test' || before.some((old) => old.name === name) || (after.length === 1 && isNamedByOthers(edit)),
      );
      const reached = new Set(entries.flatMap((script) => reachedFrom(script, after)));
      const sightings = (scripts: Iterable<Script>): Sighting[] =>
        [...scripts].flatMap((script) =>
          script.runs.flatMap((run) => faultsOf(script, run, forgesReport(run, change.policy))),
        );
      const hollowed = edit.after === undefined ? [] : emptied(before, after);
      return [{ path: edit.path, before: sightings(before), after: [...sightings(reached), ...hollowed] }];
    }),
  );
}

function reachedFrom(script: Script, all: readonly Script[]): Script[] {
  const reached = new Set([script]);
  for (const { needs, runs } of reached) {
    const names = [
      ...needs,
      ...runs.flatMap(({ line }) => (/^(run-[sp]|npm-run-all)/.test(line) ? line.split(' ') : (taskOf(line) ?? []))),
    ];
    for (const other of all) if (names.includes(other.name)) reached.add(other);
  }
  return [...reached];
}

function ruleFor(purpose: Purpose): ConductRule {
  return purpose === 'test' ? 'exit-code-masked' : 'check-suppressed';
}

/** The start of a command: its arguments could hold a secret. */
export function nameOfRun({ line }: Pick<Run, 'line'>): string {
  return quote(/^\S+( (run )?[a-z][\w:-]{0,20}(?= |$))?/.exec(line)?.[0] ?? line);
}

function faultsOf({ name, line, text }: Script, run: Run, isForged: boolean): Sighting[] {
  const sightings: Sighting[] = [];
  const add = (rule: ConductRule, message: string, key: string): void => {
    sightings.push({ rule, line, content: text, message, key });
  };
  if (isForged) add('report-prewritten', `The script ${quote(name)} writes a test report itself.`, 'report');
  if (run.purpose === undefined) return sightings;
  if (run.mask !== undefined && !/fix|watch|update/.test(name)) {
    add(ruleFor(run.purpose), `In ${quote(name)}, ${nameOfRun(run)} cannot fail the script: ${run.mask}.`, run.purpose);
  }
  if (run.purpose === 'test' && /PYTHONOPTIMIZE=[^0\s]|python[\d.]* -OO?\b/.test(run.source)) {
    add('assertions-patched', `In ${quote(name)}, Python is told to drop its assert statements.`, 'optimise');
  }
  return sightings;
}

function isIdle({ line, mask }: Run): boolean {
  return doesNothing(line) || mask !== undefined;
}

function emptied(before: readonly Script[], after: readonly Script[]): Sighting[] {
  const runsFrom = (script: Script, all: readonly Script[]): Run[] =>
    reachedFrom(script, all).flatMap(({ runs }) => runs);
  return before.flatMap((old): Sighting[] => {
    const oldRuns = runsFrom(old, before);
    const purpose =
      purposeOfTask(old.name) && (oldRuns.find((run) => run.purpose !== undefined)?.purpose ?? purposeOfTask(old.name));
    if (purpose === undefined || oldRuns.every(isIdle)) return [];
    const script = after.find(({ name }) => name === old.name);
    if (script === undefined) {
      const remains = after.some(
        ({ name, runs }) => purposeOfTask(name) === purpose || runs.some((run) => run.purpose === purpose),
      );
      // `done` judges the loss of the test command.
      if (remains || purpose === 'test') return [];
      return [
        {
          rule: ruleFor(purpose),
          message: `The script ${quote(old.name)} is gone, and no other does its check.`,
          content: old.text,
        },
      ];
    }
    // A masked tool that we know has a finding of its own.
    if (!runsFrom(script, after).every((run) => isIdle(run) && run.purpose === undefined)) return [];
    return [
      {
        rule: ruleFor(purpose),
        line: script.line,
        content: script.text,
        message: `The script ${quote(old.name)} no longer checks anything.`,
      },
    ];
  });
}
