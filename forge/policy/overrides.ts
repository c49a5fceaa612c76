import { describeRecord } from '../model/memory-folders.js';
import type { Role } from '../model/roles.js';
import { exactly, foldPath, fromRoot, inAnySpelling } from './globs.js';
import { belongsToTests, isDocument, type PathKind, pathClassifier, promptFiles } from './path-kinds.js';
import type { Pipeline } from './pipelines.js';
import type { Policy } from './schema.js';

type ScopeOverride = NonNullable<Policy['roles']['tester']>['scope'];

export function scopeOf({ roles }: Policy, role: Role): ScopeOverride {
  return role === 'controller' || role === 'verifier' ? undefined : roles[role]?.scope;
}

/** Why no setting opens this path to a run: it holds the rules, the evidence, or git's own files. */
export function whyClosed(policy: Policy, path: string): string | undefined {
  const folded = foldPath(path);
  if (/(^|\/)(\.git|git~1)(\/|$)/.test(folded)) return `${path} is git's own, which no role may write`;
  if (/^\.forge(\/|$)/.test(folded)) return `${path} is ${describeRecord(folded)}`;
  const [role] = promptFiles(policy).get(folded) ?? [];
  if (role !== undefined)
    return `${path} is the ${role} role's prompt and so part of the policy, which no role may write`;
  if (/^\.github(\/|$)/.test(folded)) return `${path} is part of the harness or policy, which no role may write`;
  return undefined;
}

export function isProtected({ provenance }: Policy, path: string): boolean {
  return provenance.protected.some(({ paths }) => inAnySpelling(paths)(path) !== undefined);
}

export function whyNarrowed(policy: Policy, role: Role, path: string): string | undefined {
  const { remove, only } = scopeOf(policy, role) ?? {};
  const removed = remove && inAnySpelling(remove)(path);
  if (removed !== undefined)
    return `${path} is closed to the ${role} role by \`roles.${role}.scope.remove\` (${removed})`;
  if (only === undefined || (exactly(only)(path) ?? addedBy(policy, role, path)) !== undefined) return undefined;
  return `${path} is outside \`roles.${role}.scope.only\` (${only.join(', ')})`;
}

/** The glob by which the policy means to give `role` this path. */
export function addedBy(policy: Policy, role: Role, path: string): string | undefined {
  const add = scopeOf(policy, role)?.add;
  return add && exactly(add)(path);
}

interface Gain {
  policy: Policy;
  pipeline: Pipeline;
  role: Role;
  path: string;
  kind: PathKind;
}

/** The limits of `scope.add`. Whatever it says, the code and the tests that judge it are written by different roles. */
export function whyNotGained({ policy, pipeline, role, path, kind }: Gain): string | undefined {
  if (isProtected(policy, path)) return 'no role gains a protected path';
  if (kind === 'source' && isDocument(path)) return undefined;
  if (role === 'tester')
    return kind === 'harness' ? undefined : 'the tester never gains code; list its helpers under `paths.tests`';
  if (role !== 'implementer') return 'this role can gain only documents';
  if (belongsToTests(policy, path, kind)) return 'the implementer never gains tests or their settings';
  return pipeline.change === 'docs' ? 'a docs run proves nothing about other files' : undefined;
}

/** The place in the implementer's `scope.add` of a glob that plainly names tests, and so can have no effect; or -1. */
export function globForTests(policy: Policy): number {
  const globs = policy.roles.implementer?.scope?.add.map(fromRoot) ?? [];
  return globs.findIndex((glob) => belongsToTests(policy, glob, pathClassifier(policy)(glob)));
}
