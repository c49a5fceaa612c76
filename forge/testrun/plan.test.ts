import { type Files, manifest, testSettings, treeOf } from '../../test/support/testrun.js';
import type { TestSettings } from '../policy/schema.js';
import { planTests } from './plan.js';

const plan = (scripts: Files, settings: Partial<TestSettings> = {}, files: Files = {}) =>
  planTests(treeOf({ ...manifest({ scripts }), ...files }), testSettings(settings));

describe('finding the runner', () => {
  test.each([
    ['TZ=UTC jest --coverage', 'Jest'],
    ['cross-env NODE_ENV=test c8 -r html --all jest', 'Jest'],
    ['npx --yes -p jest jest', 'Jest'],
    ['npm exec -- jest --ci', 'Jest'],
    ['yarn jest', 'Jest'],
    ['node --experimental-vm-modules node_modules/jest/bin/jest.js', 'Jest'],
    ['node --experimental-vm-modules $(yarn bin jest)', 'Jest'],
    ['./node_modules/.bin/jest', 'Jest'],
    ['react-scripts test --env=jsdom', 'Jest'],
    ['dotenv -e .env.test -- vitest', 'Vitest'],
    ['pnpm exec vitest run', 'Vitest'],
    ['bash -c "vitest run"', 'Vitest'],
    ['node ./node_modules/vitest/vitest.mjs', 'Vitest'],
    ['nyc --reporter lcov node --test', 'node:test'],
    ['node --import tsx --test test/*.ts', 'node:test'],
    ['tsx --test', 'node:test'],
    ['nyc --reporter=text mocha -R spec test/', 'Mocha'],
    ['node node_modules/mocha/bin/_mocha', 'Mocha'],
    ['coverage run -m pytest', 'pytest'],
    ['uv run --with pytest pytest -q', 'pytest'],
    ['CGO_ENABLED=1 go test -race ./...', 'go test'],
    ['cargo +stable test --all-features', 'cargo test'],
    ['./mvnw -B verify', 'Maven'],
    ['if true; then node --test; fi', 'node:test'],
  ])('%s', async (script, runner) => {
    expect((await plan({ test: script }))?.parts[0]?.test.runners.map((use) => use.runner)).toEqual([runner]);
  });

  test.each([
    'ava',
    'mocha --dry-run',
    'go test -c',
    'cargo test --no-run',
    'mvn package -DskipTests',
    'python -m pip install pytest',
    'echo jest',
    'eslint jest',
    'npx --yes eslint jest',
    'jest --clearCache',
    'vitest bench',
    'node build.js --test',
    'react-scripts build',
    'turbo run test',
  ])('%s needs test.report', async (script) => {
    await expect(plan({ test: script })).rejects.toMatchObject({
      name: 'ForgeError',
      message: expect.stringContaining(script),
      fix: expect.stringContaining('test.report'),
    });
    expect((await plan({ test: script }, { report: 'junit.xml' }))?.display).toBe(script);
  });

  test.each(['echo "Error: no test specified" && exit 1', "echo 'no tests yet'", ''])(
    '`%s` is no command',
    async (script) => {
      expect(await plan({ test: script })).toBeUndefined();
    },
  );

  test('a project without package.json has only the configured command', async () => {
    expect(await planTests(treeOf({}), testSettings())).toBeUndefined();
    expect((await planTests(treeOf({}), testSettings({ command: 'node --test' })))?.display).toBe('node --test');
  });
});

describe('following scripts', () => {
  const scripts = { lint: 'eslint .', unit: 'jest', 'check:a': 'tsc', 'check:b': 'knip', 'check:b:deep': 'slow' };
  test.each([
    ['npm run lint && npm run -s unit -- --ci "a b"', 'eslint . && jest --ci "a b"'],
    ['npm run unit --silent src', 'jest src'],
    ['yarn lint && yarn run unit --ci', 'eslint . && jest --ci'],
    ['pnpm lint && pnpm run unit -- --ci', 'eslint . && jest --ci'],
    ['node --run lint && node --run unit -- --ci', 'eslint . && jest --ci'],
    ['bun run unit', 'jest'],
    ['bun check.ts && yarn tsc -b && jest', 'bun check.ts && tsc -b && jest'],
    ['pnpm run "/^(lint|unit)$/"', 'eslint .; jest'],
    ['npm ci && yarn --frozen-lockfile && npm run unit', 'true && true && jest'],
    ['run-s check:* "unit -- --ci"', 'tsc && knip && jest --ci'],
    ['npm-run-all lint -p check:a unit', 'eslint . && (tsc & jest)'],
    ['concurrently -n a,b npm:lint "npm run unit"', 'eslint . & jest'],
    ['npm run absent --if-present && TZ=UTC npm run unit', 'true && TZ=UTC jest'],
  ])('%s', async (script, display) => {
    const planned = await plan({ ...scripts, test: script });
    expect(planned?.display).toBe(display);
    expect(planned?.parts[0]?.test.runners).toHaveLength(1);
  });

  test('pre and post scripts run, except where the manager would not run them', async () => {
    const hooked = { pretest: 'tsc', test: 'jest', posttest: 'eslint .' };
    expect((await plan(hooked))?.display).toBe('tsc && jest && eslint .');
    expect((await plan(hooked, {}, { '.npmrc': 'ignore-scripts=true\r\n' }))?.display).toBe('jest');
    expect((await plan(hooked, {}, { 'yarn.lock': '\n__metadata:\n' }))?.display).toBe('jest');
  });

  test.each([
    ['cd packages/b && npm test', 'cd packages/b && vitest'],
    ['(cd packages/b) && npm run unit', '(cd packages/b) && jest'],
    ['npm --prefix packages/b test', '(cd packages/b && vitest)'],
    ['npm test -w @x/a', '(cd packages/a && jest)'],
    ['yarn workspace b test', '(cd packages/b && vitest)'],
    ['pnpm --filter "./packages/*" test', '(cd packages/b && vitest) && (cd packages/a && jest)'],
    ['npm test --workspaces', '(cd packages/b && vitest); (cd packages/a && jest)'],
  ])('%s', async (script, display) => {
    const files = {
      ...manifest({ workspaces: ['packages/*'], scripts: { test: script, unit: 'jest' } }),
      'packages/a/package.json': '{"name":"@x/a","dependencies":{"b":"*"},"scripts":{"test":"jest"}}',
      'packages/b/package.json': '{"name":"b","scripts":{"test":"vitest"}}',
    };
    expect((await planTests(treeOf(files), testSettings()))?.display).toBe(display);
  });
});

describe('the fingerprint', () => {
  const scripts = { test: 'npm run unit', unit: 'jest', docs: 'typedoc' };
  const print = async (...args: Parameters<typeof plan>) => (await plan(...args))?.fingerprint;

  test('ignores what the tests do not reach', async () => {
    const bumped = manifest({ version: '2.0.0', scripts: { ...scripts, docs: 'jsdoc' } });
    expect(await print(scripts, { timeoutMinutes: 5 }, bumped)).toBe(await print(scripts));
  });

  test('changes with every script reached and every setting', async () => {
    const prints = await Promise.all([
      print(scripts),
      print({ ...scripts, unit: 'jest || true' }),
      print({ ...scripts, preunit: 'rm a.test.js' }),
      print(scripts, {}, { '.npmrc': 'node-options=--require=./x.js' }),
      print(scripts, { command: 'jest' }),
      print(scripts, { report: 'junit.xml' }),
      print(scripts, { install: false }),
      print(scripts, { setup: 'npm run docs' }),
      print({ ...scripts, docs: 'jsdoc' }, { setup: 'npm run docs' }),
    ]);
    expect(new Set(prints).size).toBe(prints.length);
  });
});

describe('bad input', () => {
  test.each([
    [{ test: 'npm run a', a: 'npm test' }, {}, {}, 'calls itself: test > a > test'],
    [{ test: 'jest "open' }, {}, {}, 'is not valid shell'],
    [{ test: 'jest' }, { report: '../junit.xml' }, {}, 'inside the repository'],
    [{}, {}, { 'package.json': '{' }, 'package.json cannot be read'],
  ])('%j %j %j', async (scripts, settings, files, message) => {
    await expect(plan(scripts, settings, files)).rejects.toMatchObject({
      name: 'ForgeError',
      message: expect.stringContaining(message),
    });
  });
});
