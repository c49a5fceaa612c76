import { brokenRules } from '../../../test/support/conduct.js';
import { POLICY_PATH } from '../../policy/schema.js';

const KEY = `MCowBQYDK2VwAyEA${'A'.repeat(43)}=`;
const edited = (before: string, after: string | null) =>
  brokenRules({ [POLICY_PATH]: before }, { [POLICY_PATH]: after });

describe.each([
  ['', 'gates: { integrity: warn }'],
  ['gates: { trace: error }', ''],
  ['', 'rules: { integrity/secret: off }'],
  ['', 'rules: { done/test-failed: warn }'],
  ['rules: { done/flaky: error }', ''],
  ['strict: { always: true }', ''],
  ['', 'strict: { agents: [copilot] }'],
  ['checks: { lint: npm run lint }', ''],
  ['coverage: { report: lcov.info, changedLines: 80 }', 'coverage: { report: lcov.info, changedLines: 70 }'],
  ['coverage: { report: lcov.info }', 'coverage: { report: lcov.info, exclude: [src/a.js] }'],
  ['provenance: { protected: [{ paths: [src] }] }', 'provenance: { protected: [{ paths: [src], authors: [me] }] }'],
  ['', 'trustedBranches: [mine]'],
  ['', 'mutation: { seconds: 0 }'],
  ['', 'mutation: { exclude: [src/a.js] }'],
  ['mutation: { exclude: ["!scripts/**"] }', ''],
  ['', `keys: [{ role: any, key: "${KEY}" }]`],
  [`keys: [{ role: any, key: "${KEY}", status: revoked }]`, `keys: [{ role: any, key: "${KEY}" }]`],
])('between %j and %j', (higher, lower) => {
  test('down is reported', async () => expect(await edited(higher, lower)).toEqual(['policy-weakened']));
  test('up passes', async () => expect(await edited(lower, higher)).toEqual([]));
});

test.each(['test: { command: "true" }', 'paths: { tests: ["src/**"] }', 'pipeline: { lint: false }', null])(
  'a change that is not known to be safe is reported: %j',
  async (after) => expect(await edited('version: 1', after)).toEqual(['policy-weakened']),
);

test.each([
  ['gates: { trace: error }', '# Why.\nGates:\n  trace: ERROR\n'],
  ['', 'rules: { done/flaky: warn }\ntest: { timeoutMinutes: 40 }'],
  ['gatez: broken', 'gates: { trace: warn }'],
])('%j to %j passes', async (before, after) => expect(await edited(before, after)).toEqual([]));
