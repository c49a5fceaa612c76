import { BUDGET_UNITS, type BudgetScope } from '../../model/budget.js';
import { AGENT_ROLES, type AgentRole } from '../../model/roles.js';
import { pipelinesOf } from '../../policy/choose-pipeline.js';
import { isFor } from '../../policy/path-rules.js';
import type { PathRule } from '../../policy/path-settings.js';
import type { Pipeline } from '../../policy/pipelines.js';
import type { Policy } from '../../policy/schema.js';

/** Whether a key's new value is at least as strict. `name` is what `*` stands for in the key. */
export type Comparison = (before: Policy, after: Policy, name: string) => boolean;

export const within = (part: readonly string[], whole: readonly string[]): boolean =>
  part.every((item) => whole.includes(item));

const HELD_OUT = ['none', 'asked', 'required'];

/** The keys that steer runs. A new model, prompt or command cannot be compared, so is always reported. */
export const RUNS_AS_STRICT: Record<string, Comparison> = {
  'pipeline.default': (before, after) =>
    provesAsMuch(pipelineNamed(after, after.pipeline.default), pipelineNamed(before, before.pipeline.default)),
  'pipeline.approve': (before, after) => within(before.pipeline.approve, after.pipeline.approve),
  // Whoever starts a run may choose any pipeline, so a new one is a new way in unless it asks all that `full` does.
  'pipelines.*': (before, after, name) => {
    const now = pipelineNamed(after, name);
    return now === undefined || provesAsMuch(now, pipelineNamed(before, name) ?? pipelineNamed(before, 'full'));
  },
  'budgets.*': (before, after, scope) =>
    BUDGET_UNITS.every((unit) => {
      const capIn = ({ budgets }: Policy): number => budgets[scope as BudgetScope]?.[unit] ?? Infinity;
      return capIn(after) <= capIn(before);
    }),
  'roles.*.scope': (before, after, name) => {
    const role = name as AgentRole;
    // A review blocks only with a test, so a reviewer who may write fewer is a lower bar too.
    return isNoWider(after, before, role) && (role !== 'reviewer' || testsAsWidely(after, before));
  },
  'pathRules.deny': ({ pathRules: before }, { pathRules: after }) =>
    before.deny.every((rule) => isKept(rule, after.deny)) &&
    after.deny.every(
      (rule) => !rule.roles?.includes('reviewer') || rule.roles.includes('tester') || isKept(rule, before.deny),
    ),
  // Their texts are instructions to the roles, so a new one is a new prompt.
  'pathRules.require': ({ pathRules: before }, { pathRules: after }) =>
    saysNothingNew(after.require, before.require) &&
    before.require.every((rule) =>
      isKept(
        rule,
        after.require.filter(({ text }) => text === rule.text),
      ),
    ),
  'pathRules.suggest': ({ pathRules: before }, { pathRules: after }) => saysNothingNew(after.suggest, before.suggest),
};

function pipelineNamed(policy: Policy, name: string): Pipeline | undefined {
  return pipelinesOf(policy).get(name);
}

function provesAsMuch(now: Pipeline | undefined, was: Pipeline | undefined): boolean {
  if (now === undefined || was === undefined) return false;
  // A limit on criteria keeps a short pipeline to small work. With more stages, it is no longer the same bargain.
  const keepsLimit =
    (now.criteria ?? Infinity) <= (was.criteria ?? Infinity) ||
    now.stages.includes('review') > was.stages.includes('review');
  return (
    (now.change === was.change || now.change === 'behaviour') &&
    within(was.stages, now.stages) &&
    within(was.approve, now.approve) &&
    HELD_OUT.indexOf(now.heldOut) >= HELD_OUT.indexOf(was.heldOut) &&
    keepsLimit
  );
}

function isNoWider(policy: Policy, other: Policy, role: AgentRole): boolean {
  const { add = [], remove = [], only } = policy.roles[role]?.scope ?? {};
  const than = other.roles[role]?.scope;
  return (
    within(add, than?.add ?? []) &&
    within(than?.remove ?? [], remove) &&
    (than?.only === undefined || (only !== undefined && within(only, than.only)))
  );
}

function testsAsWidely(after: Policy, before: Policy): boolean {
  const limits = ({ roles }: Policy): string =>
    JSON.stringify([roles.reviewer?.scope?.remove ?? [], roles.reviewer?.scope?.only]);
  return limits(after) === limits(before);
}

/** Whether `rules` still hold each of the rule's globs against all whom it bound. */
function isKept(rule: PathRule, rules: readonly PathRule[]): boolean {
  return rule.paths.every((glob) => {
    const same = rules.filter(({ paths }) => paths.includes(glob));
    if (rule.roles === undefined) return same.some(({ roles }) => roles === undefined);
    return AGENT_ROLES.every((role) => !isFor(rule, role) || same.some((each) => isFor(each, role)));
  });
}

function saysNothingNew(rules: readonly PathRule[], old: readonly PathRule[]): boolean {
  return rules.every((rule) => old.some(({ text }) => text === rule.text));
}
