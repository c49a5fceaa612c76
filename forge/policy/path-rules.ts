import type { Role } from '../model/roles.js';
import { HELD_OUT_FILE, isUnfinishedWork, LEDGER_FILE, parseRunFile } from '../model/run-folder.js';
import { oneLine } from '../model/words.js';
import { inAnySpelling, onTheWayTo } from './globs.js';
import type { PathRule } from './path-settings.js';
import type { Policy } from './schema.js';

export const PATH_RULE_KINDS = ['deny', 'require', 'suggest'] as const;
export type PathRuleKind = (typeof PATH_RULE_KINDS)[number];

export interface MatchedRule extends PathRule {
  kind: PathRuleKind;
  /** Its place in the policy, such as `pathRules.deny[0]`. */
  key: string;
  /** The one of its globs that covers the path. */
  glob: string;
}

/** The rules that cover a path, whichever roles they are for. */
export function rulesOn({ pathRules }: Policy, path: string): MatchedRule[] {
  if (isRunRecord(path)) return [];
  return PATH_RULE_KINDS.flatMap((kind) =>
    pathRules[kind].flatMap((rule, index) => {
      const glob = (kind === 'deny' ? onTheWayTo : inAnySpelling)(rule.paths)(path);
      return glob === undefined ? [] : [{ kind, key: `pathRules.${kind}[${index}]`, glob, ...rule }];
    }),
  );
}

/** A rule on all Markdown or JSON must not stop a run from keeping its record. */
function isRunRecord(path: string): boolean {
  const file = parseRunFile(path)?.file ?? '';
  const isNote = /^(issue|spec|design|tasks|review-\d+|verify)\.md$/.test(file);
  return isNote || file === LEDGER_FILE || file === HELD_OUT_FILE || isUnfinishedWork(file);
}

export function isFor({ roles }: PathRule, role: Role): boolean {
  return roles === undefined || roles.some((listed) => listed === role);
}

export function whyDenied(policy: Policy, role: Role, path: string): string | undefined {
  const rule = rulesOn(policy, path).find((each) => each.kind === 'deny' && isFor(each, role));
  return rule && `${path} is denied by \`${rule.key}\` (${rule.glob}): ${oneLine(rule.text).replace(/\.$/, '')}`;
}
