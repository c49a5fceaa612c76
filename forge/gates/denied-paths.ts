import type { FileChange } from '../git/history.js';
import type { Problem } from '../model/problem.js';
import { listSome, oneLine, plural } from '../model/words.js';
import { isFor, type MatchedRule, rulesOn } from '../policy/path-rules.js';
import type { GitFacts, Judgement } from './gate.js';

const VERBS = { added: 'adds', modified: 'edits', deleted: 'deletes' } as const;

/**
 * The part of `provenance` that holds the policy's rules by path. A rule for everyone is held against the net change,
 * committed or not, and a rule for some roles against their sealed commits. A rename is a deletion and an addition.
 */
export function judgePathRules({ change, ledgers }: GitFacts): Judgement | undefined {
  const { policy, files } = change;
  if (files.length === 0 || policy.pathRules.deny.length + policy.pathRules.require.length === 0) return undefined;
  const forEveryone = files.flatMap((file) =>
    rulesOn(policy, file.path).flatMap((rule) => (rule.roles === undefined ? [{ who: 'The change', file, rule }] : [])),
  );
  const forRoles = ledgers.runs
    .flatMap(({ commits }) => commits)
    .flatMap(({ link, writes }) =>
      link === undefined ? [] : writes.map((file) => ({ file, role: link.predicate.role })),
    )
    .flatMap(({ file, role }) =>
      rulesOn(policy, file.path).flatMap((rule) =>
        rule.roles !== undefined && isFor(rule, role) ? [{ who: `The ${role} role`, file, rule }] : [],
      ),
    );
  const met = [...forEveryone, ...forRoles];
  const denied = met.filter(({ rule }) => rule.kind === 'deny');
  const required = new Set(met.flatMap(({ rule }) => (rule.kind === 'require' ? [`"${oneLine(rule.text)}"`] : [])));
  const count = new Set(denied.map(({ file }) => file.path)).size;
  return {
    summary: count === 0 ? 'no denied path changed' : `${plural(count, 'denied path')} changed`,
    problems: denied.map(({ who, file, rule }) => denial(who, file, rule)),
    notChecked: required.size > 0 ? [`What the policy requires of the changed paths: ${listSome([...required])}`] : [],
  };
}

function denial(who: string, { path, status, mode, objectId }: FileChange, { text }: MatchedRule): Problem {
  return {
    rule: 'provenance/denied-path',
    message: `${who} ${VERBS[status]} this file, which the policy denies: ${oneLine(text)}`,
    fix: 'Undo that, or have a maintainer waive this finding. `forgegate rules explain PATH` shows the rule.',
    path,
    content: `${mode} ${objectId}`,
  };
}
