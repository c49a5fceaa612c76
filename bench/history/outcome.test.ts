import { grade } from '../../forge/gates/grade.js';
import type { RuleId } from '../../forge/model/rules.js';
import { errorVerdict, type Verdict } from '../../forge/model/verdict.js';
import { parsePolicy } from '../../forge/policy/load.js';
import { standardRuling, strictRuling } from './outcome.js';

const UNDECIDED = errorVerdict({ message: 'No command.', fix: '' }, true);

test.each<[RuleId, string, Verdict['verdict']]>([
  ['done/command-changed', '', 'pass'],
  ['done/command-changed', 'rules: { done/command-changed: error }', 'fail'],
  ['done/test-failed', '', 'fail'],
])('%s under the policy "%s" blocks in strict, and is a %s in standard', (rule, text, verdict) => {
  const policy = parsePolicy(text);
  const judgement = { summary: '', problems: [{ rule, message: '', fix: '' }] };
  const gates = [grade('done', judgement, { policy, strict: true, waivers: [] })];
  const strict: Verdict = { ...UNDECIDED, verdict: 'fail', error: undefined, gates };
  expect([strictRuling(strict).verdict, standardRuling(strict, policy).verdict]).toEqual(['fail', verdict]);
});

test('what strict cannot decide, standard cannot either', () => {
  expect(standardRuling(UNDECIDED, parsePolicy('')).verdict).toBe('error');
});
