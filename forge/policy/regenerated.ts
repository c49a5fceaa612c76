import type { Role } from '../model/roles.js';
import { exactly, inAnySpelling } from './globs.js';
import { isProtected, whyClosed } from './overrides.js';
import type { Classify } from './path-kinds.js';
import type { Regenerator } from './path-settings.js';
import type { Policy } from './schema.js';

interface Setting {
  policy: Policy;
  classify: Classify;
}

type Paths = readonly { path: string }[];

/** The command whose output this path is, which closes it to every role's own hand. */
export function regeneratorOf(policy: Policy, path: string): Regenerator | undefined {
  const found = policy.regenerate.find(({ paths }) => inAnySpelling(paths)(path) !== undefined);
  return found && whyClosed(policy, path) === undefined ? found : undefined;
}

export function isTriggered({ paths, when, source }: Regenerator, role: Role, writes: Paths): boolean {
  // Code comes only from the implementer's stage, or whoever writes the tests could steer it.
  if (role === 'controller' || role === 'verifier' || (source && role !== 'implementer')) return false;
  return writes.some(
    ({ path }) =>
      !path.startsWith('.forge/') &&
      exactly(paths)(path) === undefined &&
      (when === undefined || inAnySpelling(when)(path) !== undefined),
  );
}

export function isOutputOf({ paths }: Regenerator, policy: Policy, path: string): boolean {
  return exactly(paths)(path) !== undefined && whyClosed(policy, path) === undefined;
}

/** Proven roles may write protected source and tests. A protected harness file was closed to them, and stays so. */
export function whyNotRegenerated({ policy, classify }: Setting, path: string): string | undefined {
  return classify(path) === 'harness' && isProtected(policy, path)
    ? `${path} is protected, and no setting opens it to a run`
    : undefined;
}

/** Tells which of a stage's writes the controller may have regenerated. */
export function isRegeneratedIn(
  { role, writes }: { role: Role; writes: Paths },
  setting: Setting,
): (path: string) => boolean {
  const { policy } = setting;
  const ran = policy.regenerate.filter((each) => isTriggered(each, role, writes));
  return (path) => ran.some((each) => isOutputOf(each, policy, path)) && whyNotRegenerated(setting, path) === undefined;
}
