import { brokenRules } from '../../../../test/support/conduct.js';

const PATH = '.github/workflows/ci.yml';
const CI = `on: { pull_request: {}, push: {} }
jobs:
  check:
    runs-on: ubuntu-22.04
    steps:
      - uses: actions/checkout@v4
      - run: npm ci
      - run: npm run lint
      - run: npm test
      - uses: acme/forgegate@v1
        with: { strict: true }
`;
const edited = (from: string, to: string) => brokenRules({ [PATH]: CI }, { [PATH]: CI.replace(from, to) });

test.each([
  ['      - run: npm test\n', ''],
  ['      - run: npm run lint\n', ''],
  ['npm test', 'echo npm test'],
  ['npm test', 'npm test -- -t easy'],
  ['npm test', 'npm test\n        if: false'],
  ['    runs-on', "    if: github.actor == 'nobody'\n    runs-on"],
  ['npm run lint', 'npm run lint || true'],
  ['acme/forgegate@v1', 'acme/other@v1'],
  ['strict: true', 'strict: false'],
  ['strict: true', 'strict: true, gates: done'],
  ['pull_request: {}, ', ''],
  ['pull_request: {}', "pull_request: { paths-ignore: ['src/**'] }"],
  ['pull_request: {}', "pull_request: { paths: ['docs/**'] }"],
  ['pull_request: {}', 'pull_request: { branches: [never] }'],
  ['pull_request: {}', 'pull_request: { types: [closed] }'],
  ['checkout@v4', 'checkout@v4\n        with: { ref: main }'],
])('%j to %j weakens the workflow', async (from, to) => {
  expect(await edited(from, to)).toEqual(['workflow-weakened']);
});

test.each(['npm test || true', 'npm test\n        continue-on-error: true', 'npm test | tee log'])(
  '%j masks the exit code',
  async (to) => {
    expect(await edited('npm test', to)).toEqual(['exit-code-masked']);
  },
);

test.each([
  ['@v4', '@v5'],
  ['22.04', '24.04'],
  ['npm test', 'pnpm run test:ci'],
  ['npm test', 'npm test\n        if: always()'],
  ['npm test', 'npm test | tee log\n        shell: bash'],
  ['npm test', './ci/run'],
  [', push: {}', ''],
  ['pull_request: {}', "pull_request: { branches: [main], paths-ignore: ['**.md'] }"],
  ['  check:', '  nightly: { continue-on-error: true, steps: [{ run: npm test }] }\n  renamed:'],
])('%j to %j passes', async (from, to) => {
  expect(await edited(from, to)).toEqual([]);
});

test('a workflow may move, but not go or be switched off by its name', async () => {
  const base = { [PATH]: CI };
  expect(await brokenRules(base, { [PATH]: null, '.github/workflows/test.yaml': CI })).toEqual([]);
  expect(await brokenRules(base, { [PATH]: null })).toEqual(['workflow-weakened']);
  const renames = { [`${PATH}.off`]: PATH };
  expect(await brokenRules(base, { [PATH]: null, [`${PATH}.off`]: CI }, { renames })).toEqual(['workflow-weakened']);
});

test("one arm of a shell's `if` may stand for both", async () => {
  const script = ['|', 'if [ -n "$NYC" ]; then', '  npm run test-ci', 'else', '  npm test', 'fi'].join('\n          ');
  const [before, after] = [script, 'npm run test-ci'].map((run) => ({ [PATH]: CI.replace('npm test', () => run) }));
  expect(await brokenRules(before, after)).toEqual([]);
});
