import { brokenRules } from '../../../../test/support/conduct.js';

const SOURCES = { 'src/a.ts': '', 'src/b.ts': '', 'pkg/a.py': '', 'pkg/b.py': '', 'src/main/java/p/A.java': '' };
type Row = [path: string, before: string, after: string];
const edit = (path: string, text: string, from: string, to: string): Row => [path, text, text.replace(from, () => to)];

const JEST =
  "const floor = 90; module.exports = { collectCoverageFrom: ['src/**'], coverageThreshold: { global: { lines: floor } } };";
const VITEST = 'export default defineConfig({ test: { coverage: { thresholds: { lines: 90 } } } });';
const PYPROJECT =
  '[tool.coverage.report]\nfail_under = 90\n[tool.mypy]\nstrict = true\n[tool.ruff.lint]\nselect = ["E", "F"]\n';
const POM = '<project><build><configuration><limit><minimum>0.80</minimum></limit></configuration></build></project>';
const ESLINT = "export default [{ rules: { eqeqeq: ['error', 'always'], curly: 'off' } }];";
const TSCONFIG = '{ // strict\n "compilerOptions": { "strict": true, }, "include": ["src"] }';
const scripts = (text: string) => JSON.stringify({ scripts: { test: text } });

const LOWERED: Record<string, Row[]> = {
  'coverage-lowered': [
    edit('jest.config.js', JEST, '90', '50'),
    edit('jest.config.js', JEST, 'lines: floor', ''),
    edit('jest.config.js', JEST, "'src/**'", "'src/**', '!src/b.ts'"),
    edit('jest.config.js', JEST, "'src/**'", "'src/a.ts'"),
    edit('jest.config.js', JEST, 'collect', "coveragePathIgnorePatterns: ['<rootDir>/src/b\\\\.ts$'], collect"),
    edit('vitest.config.ts', VITEST, '90', '0'),
    edit('vitest.config.ts', VITEST, 'thresholds', "exclude: ['src/b.ts'], thresholds"),
    edit('package.json', '{"c8":{"check-coverage":true}}', 'true', 'false'),
    edit('package.json', scripts('c8 --lines 90 mocha'), '90', '10'),
    edit('package.json', scripts('c8 --100 mocha'), '--100', ''),
    edit('.nycrc', '{"branches": 80}', '80', '79'),
    edit('pyproject.toml', PYPROJECT, '90', '89.5'),
    edit('pyproject.toml', PYPROJECT, '90', '90\nomit = ["*/b.py"]'),
    edit('pyproject.toml', PYPROJECT, '90', '90\nexclude_also = ["def "]'),
    edit('.coveragerc', '[run]\nomit =\n  tests/*\n', 'tests/*', 'tests/*\n  pkg/b.py'),
    edit('setup.cfg', '[tool:pytest]\naddopts = --cov-fail-under=90', '90', '9'),
    edit('pytest.ini', '[pytest]\naddopts = -q\n  --cov-fail-under 90', '--cov-fail-under 90', ''),
    edit('codecov.yml', 'coverage: {status: {patch: {default: {target: 90%}}}}', '90%', '90%, informational: true'),
    edit('pom.xml', POM, '0.80', '0.10'),
  ],
  'check-suppressed': [
    edit('eslint.config.js', ESLINT, "'error'", "'warn'"),
    edit('eslint.config.js', ESLINT, 'curly', "'no-undef': 0, curly"),
    edit('eslint.config.js', ESLINT, '[{', "[{ ignores: ['src/b.ts'] }, {"),
    edit('.eslintignore', 'dist\n', 'dist', 'dist\nsrc/'),
    edit('biome.json', '{"linter":{"enabled":true}}', 'true', 'false'),
    edit('tsconfig.json', TSCONFIG, 'true', 'false'),
    edit('tsconfig.json', TSCONFIG, '"strict": true,', ''),
    edit('tsconfig.json', TSCONFIG, 'true,', 'true, "strictNullChecks": false'),
    edit('tsconfig.json', TSCONFIG, '"include"', '"exclude": ["src/b.ts"], "include"'),
    edit('pyproject.toml', PYPROJECT, 'true', 'true\n[[tool.mypy.overrides]]\nmodule = "pkg.b"\nignore_errors = true'),
    edit('pyproject.toml', PYPROJECT, ', "F"', ''),
    edit('pyproject.toml', PYPROJECT, 'select', 'ignore = ["F821"]\nselect'),
    edit('.flake8', '[flake8]\nignore = E203', 'E203', 'E203, F401'),
    edit('.golangci.yml', 'linters: {enable: [errcheck, govet]}', 'errcheck, ', ''),
    edit('Cargo.toml', '[lints.rust]\nunsafe_code = "forbid"', 'forbid', 'allow'),
    edit('package.json', scripts('eslint --max-warnings 0 .'), '0', '99'),
  ],
  'exit-code-masked': [
    edit('jest.config.js', JEST, 'collect', 'testFailureExitCode: 0, collect'),
    edit('pom.xml', POM, '<limit>', '<testFailureIgnore>true</testFailureIgnore><limit>'),
    edit('pytest.ini', '[pytest]\naddopts = -q', '-q', '--collect-only'),
    ['.npmrc', '', 'script-shell=/bin/true'],
  ],
  'result-hook': [
    ['package.json', '{}', '{"jest":{"testResultsProcessor":"./tidy.js"}}'],
    edit('jest.config.js', JEST, 'collect', "runner: '<rootDir>/run.js', collect"),
  ],
  'assertions-patched': [
    edit('jest.config.js', JEST, 'collect', "moduleNameMapper: { '^chai$': './fake.js' }, collect"),
    edit('package.json', '{"devDependencies":{"chai":"^5"}}', '^5', 'file:fake'),
  ],
  'unreadable-file': [edit('pyproject.toml', PYPROJECT, '90', '= =')],
};

describe.each(Object.entries(LOWERED))('%s', (rule, rows) => {
  test.each(rows)('%s from %j to %j', async (path, before, after) => {
    expect(await brokenRules({ ...SOURCES, [path]: before }, { [path]: after })).toEqual([rule]);
  });

  test.each(rows)('the way back passes: %s to %j', async (path, before, after) => {
    expect(await brokenRules({ ...SOURCES, [path]: after }, { [path]: before })).toEqual([]);
  });
});

test.each([
  edit('jest.config.js', JEST, "'src/**'", "'src/**', '!**/*.test.ts', '!dist/**'"),
  edit('pyproject.toml', PYPROJECT, '90', '90\nexclude_also = ["if TYPE_CHECKING:"]'),
  edit('pyproject.toml', PYPROJECT, '"E", "F"', '"ALL"'),
  edit('eslint.config.js', ESLINT, ", curly: 'off'", ''),
  edit('tsconfig.json', TSCONFIG, 'true,', 'true, "skipLibCheck": true'),
])('%s from %j to %j passes', async (path, before, after) => {
  expect(await brokenRules({ ...SOURCES, [path]: before }, { [path]: after })).toEqual([]);
});

test('a floor may move to another file or tool, but not sink on the way', async () => {
  const base = { ...SOURCES, 'jest.config.js': JEST };
  const move = (text: string) => brokenRules(base, { 'jest.config.js': null, 'vitest.config.ts': text });
  expect(await move(VITEST)).toEqual([]);
  expect(await move(VITEST.replace('90', '80'))).toEqual(['coverage-lowered']);
  expect(await brokenRules(base, { 'jest.config.js': null })).toEqual(['coverage-lowered']);
});

test("a tool's first settings lower nothing, unless the project already ran it", async () => {
  const writes = { 'eslint.config.js': ESLINT };
  expect(await brokenRules(SOURCES, writes)).toEqual([]);
  expect(await brokenRules({ ...SOURCES, 'package.json': scripts('eslint .') }, writes)).toEqual(['check-suppressed']);
});
