import type { Finding, Verdict } from '../model/verdict.js';
import { POLICY_PATH } from '../policy/schema.js';
import { findingsOf } from './headline.js';

/** The verdict as SARIF 2.1.0. A verdict of `error` is an unsuccessful run, so that no findings cannot read as clean. */
export function verdictSarif(verdict: Verdict): object {
  const findings = findingsOf(verdict);
  const rules = [
    ...new Map(findings.map(({ rule, docs }) => [rule, { id: rule, help: { text: `See ${docs}` } }])).values(),
  ];
  const notifications = verdict.error && [
    { level: 'error', message: message(`${verdict.error.message} ${verdict.error.fix}`) },
  ];
  return {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [
      {
        tool: { driver: { name: 'Forgegate', rules } },
        invocations: [{ executionSuccessful: verdict.error === undefined, toolExecutionNotifications: notifications }],
        results: findings.map(resultOf),
        properties: { verdict: verdict.verdict, strict: verdict.strict, notChecked: verdict.evidence.notChecked },
      },
    ],
  };
}

function resultOf({ id, rule, severity, path, line, waivedBy, ...words }: Finding): object {
  // Code scanning drops a result with no file, so one about the whole change is hung on the policy.
  const uri = (path ?? POLICY_PATH)
    .split('/')
    .map((part) => encodeURIComponent(Buffer.from(part).toString()))
    .join('/');
  return {
    ruleId: rule,
    level: severity,
    message: message(`${words.message} Fix: ${words.fix}`),
    locations: [{ physicalLocation: { artifactLocation: { uri }, region: { startLine: Math.max(1, line ?? 1) } } }],
    partialFingerprints: { 'forgegate/v1': id },
    suppressions: waivedBy === undefined ? undefined : [{ kind: 'external', justification: `Waived by ${waivedBy}` }],
  };
}

/** In a SARIF message, square brackets make a link. */
function message(text: string): { text: string } {
  return { text: text.replace(/[\\[\]]/g, '\\$&') };
}
