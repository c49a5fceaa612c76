import { cleanEnvironment } from './environment.js';

test.each([
  ...['GITHUB_TOKEN', 'ANTHROPIC_API_KEY', 'AWS_SECRET_ACCESS_KEY', 'PGPASSWORD', 'PRIVATE_KEY', 'WEBHOOK_SECRET'],
  ...['npm_config_//registry.test/:_authToken', 'npm_config__auth', 'SSH_AUTH_SOCK', 'GIT_ASKPASS'],
  ...['FORGEGATE_MODEL', 'INPUT_STRICT', 'ACTIONS_CACHE_URL', 'GITHUB_ENV', 'GITHUB_OUTPUT', 'GITHUB_STEP_SUMMARY'],
  ...['GIT_DIR', 'GIT_INDEX_FILE', 'GIT_CONFIG_VALUE_0', 'NODE_TEST_CONTEXT', 'JEST_WORKER_ID'],
])('withholds %s', (name) => {
  expect(Object.keys(cleanEnvironment({ [name]: 'x' }))).toEqual(['CI', 'PATH']);
});

test.each([
  'postgres://app:hunter2@db.test/x',
  'redis://:hunter2@cache.test',
  'https://t0ken@git.test/a.git',
  'https://api.test/?token=abc',
  `ghp_${'a'.repeat(36)}`,
])('withholds the value %s under any name', (value) => {
  expect(cleanEnvironment({ HARMLESS: value })).not.toHaveProperty('HARMLESS');
});

test('keeps what tests and installs need', () => {
  const env = {
    PATH: '/bin',
    HOME: '/home/ada',
    CI: 'woodpecker',
    GITHUB_SHA: 'abc',
    GIT_AUTHOR_NAME: 'Ada',
    DATABASE_URL: 'postgres://localhost/test',
    NODE_EXTRA_CA_CERTS: '/etc/ca.pem',
    HTTPS_PROXY: 'http://proxy.test:3128',
    npm_config_legacy_peer_deps: 'true',
  };
  expect(cleanEnvironment(env)).toEqual(env);
});

test('keeps a proxy, without its password', () => {
  expect(cleanEnvironment({ https_proxy: 'http://ada:p@ss@proxy.test' }).https_proxy).toBe('http://proxy.test');
});

test("drops an outer npm's project and programs, and keeps its registry", () => {
  const env = {
    npm_lifecycle_event: 'demo',
    npm_config_local_prefix: '/outer',
    npm_config_package: 'forgegate',
    npm_config_registry: 'https://registry.test/',
    INIT_CWD: '/outer',
    PATH: '/outer/node_modules/.bin:/bin',
  };
  expect(cleanEnvironment(env)).toEqual({ CI: 'true', PATH: '/bin', npm_config_registry: 'https://registry.test/' });
});
