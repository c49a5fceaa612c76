import { parse } from 'yaml';
import { lineOf, type Version } from '../edits.js';
import { type Run, runsOf } from '../scripts/runs.js';
import { doesNothing, type Purpose, purposeOfTask } from '../scripts/tools.js';
import { isRecord } from '../settings/formats.js';

/** A command or an action in a workflow. */
export interface Step extends Run {
  path: string;
  job: string;
  at: number;
  /** The `if` of its job and its own, without those that only widen when it runs. */
  conditions: string[];
  inputs: Record<string, unknown>;
  matrix: Record<string, unknown>;
  /** The events that start its workflow, with their filters. */
  triggers: Record<string, Record<string, unknown>>;
  /** It may check something in a way that we do not know: a script of the project's, or another workflow. */
  isOpaque: boolean;
  /** The whole script that it is a line of, where that has an `else`. */
  branching?: string;
}

const ACTIONS: [Purpose, RegExp][] = [
  ['gate', /forgegate/i],
  ['lint', /lint|pre-commit\/action|ruff-action|clippy|staticcheck/i],
  ['security', /codeql-action\/analyze|dependency-review|gitleaks|trivy|zizmor|gosec|govulncheck|audit|semgrep/i],
  ['types', /pyright|mypy/i],
];
const ALWAYS = /^(always\(\)|success\(\)(\|\|failure\(\))?|!cancelled\(\)|true)$/;

export function isWorkflow(path: string): boolean {
  return /^\.github\/(workflows\/[^/]+|actions\/.*\/action)\.ya?ml$/.test(path);
}

const recordOf = (value: unknown): Record<string, unknown> => (isRecord(value) ? value : {});

/** `undefined` when the file is not YAML. */
export function stepsOf({ path, text }: Version): Step[] | undefined {
  let workflow: Record<string, unknown>;
  try {
    workflow = recordOf(parse(text, { logLevel: 'error', merge: true }));
  } catch {
    return undefined;
  }
  const events = workflow.runs === undefined ? workflow.on : 'workflow_call';
  const triggers = Object.fromEntries(
    isRecord(events)
      ? Object.entries(events).map(([name, filters]) => [name, recordOf(filters)])
      : [events].flat().map((name) => [String(name), {}]),
  );
  const jobs = recordOf(workflow.jobs ?? { action: workflow.runs });
  return Object.entries(jobs).flatMap(([name, value]) => {
    const job = recordOf(value);
    const steps = Array.isArray(job.steps) ? job.steps.map(recordOf) : [{ uses: job.uses, with: job.with }];
    const defaultShell = [job, workflow].map(({ defaults }) => recordOf(recordOf(defaults).run).shell).find(Boolean);
    // A job that waits for a skipped one is skipped too.
    const awaited = job.if === undefined ? [job.needs].flat().map((other) => recordOf(jobs[String(other)]).if) : [];
    return steps.flatMap((step) => {
      const conditions = [job.if, step.if, ...awaited.filter((each) => /^\W*false\W*$/.test(String(each)))]
        .flatMap((each) => (each === undefined ? [] : String(each).replace(/\$\{\{|\}\}|\s/g, '')))
        .filter((each) => !ALWAYS.test(each));
      const isExcused = [job, step].some(
        (part) => !/^(undefined|false)$|matrix\./.test(String(part['continue-on-error'])),
      );
      const first = String(step.run ?? step.uses)
        .trim()
        .split('\n')[0] as string;
      const shared = {
        path,
        job: name,
        at: lineOf(text, `${name}:`, first),
        conditions,
        inputs: recordOf(step.with),
        matrix: recordOf(recordOf(job.strategy).matrix),
        triggers,
        branching: /^\s*else$/m.test(String(step.run)) ? String(step.run) : undefined,
      };
      return commandsOf(step, String(step.shell ?? defaultShell ?? '')).map((run) => ({
        ...shared,
        ...run,
        mask: isExcused ? 'it has `continue-on-error`' : run.mask,
      }));
    });
  });
}

function commandsOf({ run, uses, name }: Record<string, unknown>, shell: string): (Run & { isOpaque: boolean })[] {
  if (typeof uses === 'string') {
    const line = uses.replace(/@.*/, '');
    const isOwnGate = line === './' && /forgegate/i.test(String(name));
    const purpose = isOwnGate
      ? 'gate'
      : (ACTIONS.find(([, pattern]) => pattern.test(line))?.[0] ??
        (/\.ya?ml$/.test(line) ? purposeOfTask(line) : undefined));
    return [{ line, purpose, source: uses, mask: undefined, isOpaque: /^\.\/|\.ya?ml$/.test(line) }];
  }
  if (run === undefined || run === null) return [];
  const script = String(run).replace(/\$\{\{(.*?)\}\}/g, (_, inner: string) => `$${inner.trim().replace(/\W/g, '_')}`);
  const options = {
    errexit: !shell.includes('{0}') || /\s-\w*e/.test(shell),
    pipefail: shell === 'bash' || shell.includes('pipefail'),
  };
  return runsOf(script, options).map((each) => ({
    ...each,
    isOpaque:
      !doesNothing(each.line) &&
      /^(\$|make|just|task|(ba)?sh |\S+\.sh|(npm|pnpm|yarn) run )|^\.\//.test(
        `${each.source.startsWith('./') ? './' : ''}${each.line}`,
      ),
  }));
}
