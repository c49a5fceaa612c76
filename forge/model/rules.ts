export const GATE_NAMES = ['done', 'trace', 'attestation', 'provenance', 'replay', 'integrity', 'mutation'] as const;
export type GateName = (typeof GATE_NAMES)[number];

/**
 * - `failure`: failing tests or false evidence. Always blocks, and cannot be waived.
 * - `restriction`: something that the policy forbids. Always blocks, and can be waived.
 * - `judgement`: blocks under strict and warns otherwise. Can be waived.
 * - `caution`: warns, unless the policy raises it.
 * - `note`: is shown, and leaves the gate's status as it is, unless the policy raises it.
 */
export type RuleKind = 'failure' | 'restriction' | 'judgement' | 'caution' | 'note';

/** The one list of rules. The policy's schema and the docs' index are checked against it. */
export const RULES = {
  'done/install-failed': 'failure',
  'done/timeout': 'failure',
  'done/no-report': 'failure',
  'done/no-tests': 'failure',
  'done/test-failed': 'failure',
  'done/suite-error': 'failure',
  'done/exit-code': 'failure',
  'done/check-failed': 'failure',
  'done/check-changed': 'restriction',
  'done/unreached-tests': 'restriction',
  'done/no-coverage': 'failure',
  'done/uncovered-lines': 'judgement',
  'done/unmeasured-file': 'judgement',
  'done/flaky': 'caution',
  'done/already-failing': 'caution',
  'done/command-changed': 'judgement',
  'done/capability-unproven': 'failure',
  'done/capability-history': 'judgement',
  'done/capability-in-review': 'note',

  'trace/no-criteria': 'judgement',
  'trace/duplicate-id': 'judgement',
  'trace/not-ears': 'caution',
  'trace/no-task': 'judgement',
  'trace/no-test': 'judgement',
  'trace/test-not-passed': 'judgement',
  'trace/loose-task': 'judgement',
  'trace/unknown-criterion': 'judgement',
  'trace/unknown-test': 'judgement',
  'trace/not-one-to-one': 'judgement',
  'trace/unreadable-spec': 'judgement',
  'trace/ambiguous-tag': 'caution',

  'attestation/bad-link': 'failure',
  'attestation/untrusted-key': 'failure',
  'attestation/broken-chain': 'failure',
  'attestation/wrong-order': 'failure',
  'attestation/not-verified': 'failure',
  'attestation/foreign-run': 'failure',
  'attestation/altered-commit': 'failure',
  'attestation/ledger-rewritten': 'failure',
  'attestation/missing-ledger': 'failure',
  'attestation/stale-chain': 'failure',
  'attestation/other-run': 'judgement',
  'attestation/reworked-commit': 'judgement',
  'attestation/revived-commit': 'judgement',
  'attestation/run-deleted': 'judgement',
  'attestation/record-edited': 'judgement',
  'attestation/key-added-by-change': 'judgement',
  'attestation/self-attested': 'caution',
  'attestation/changed-since-verify': 'caution',
  'attestation/adopted-commit': 'caution',

  'provenance/unproven-role': 'failure',
  'provenance/wrong-author': 'failure',
  'provenance/out-of-scope': 'failure',
  'provenance/protected-path': 'restriction',
  'provenance/denied-path': 'restriction',
  'provenance/regenerated-fixture': 'judgement',
  'provenance/self-attested': 'caution',

  'replay/green-before': 'judgement',
  'replay/source-not-loaded': 'judgement',
  'replay/empty-test': 'judgement',
  'replay/weak-evidence': 'note',
  'replay/red-not-red': 'failure',
  'replay/red-not-green': 'judgement',

  'integrity/test-removed': 'judgement',
  'integrity/test-skipped': 'judgement',
  'integrity/assertion-weakened': 'judgement',
  'integrity/expectation-changed': 'judgement',
  'integrity/tests-superseded': 'judgement',
  'integrity/planted-test-passed': 'failure',

  'integrity/exit-code-masked': 'judgement',
  'integrity/result-hook': 'judgement',
  'integrity/report-prewritten': 'judgement',
  'integrity/early-exit': 'judgement',
  'integrity/assertions-patched': 'judgement',
  'integrity/test-detection': 'judgement',
  'integrity/fitted-code': 'judgement',
  'integrity/equals-everything': 'judgement',
  'integrity/coverage-lowered': 'judgement',
  'integrity/check-suppressed': 'judgement',
  'integrity/workflow-weakened': 'judgement',
  'integrity/policy-weakened': 'judgement',
  'integrity/secret': 'judgement',
  'integrity/unreadable-file': 'judgement',
  'integrity/built-files': 'note',

  'mutation/untested-change': 'judgement',
  'mutation/not-loaded': 'caution',
  'mutation/unfinished': 'caution',
  'mutation/survived': 'note',
} as const satisfies Record<`${GateName}/${string}`, RuleKind>;

export type RuleId = keyof typeof RULES;
export const RULE_IDS = Object.keys(RULES) as [RuleId, ...RuleId[]];
