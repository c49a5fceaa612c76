import picomatch from 'picomatch';
import { AGENT_ROLES, type AgentRole } from '../model/roles.js';
import { exactly, foldPath } from './globs.js';
import type { Policy } from './schema.js';

/** `harness` decides how tests run or what is judged; `record` is a run's own file. */
export type PathKind = 'record' | 'harness' | 'test' | 'source';
export type Classify = (path: string) => PathKind;

const TESTS = [
  '**/{test,tests,__tests__,__mocks__,__snapshots__,__fixtures__,fixtures,testdata,e2e}/**',
  'spec/**',
  '**/*.{test,spec,test-d}.*',
  '**/*{-,_}test.*',
  '**/{test,tests,test-*}.{js,cjs,mjs,jsx,ts,cts,mts,tsx}',
  '**/test_*.py',
  '**/*.snap',
];

const HARNESS = [
  '**/{package.json,package-lock.json,npm-shrinkwrap.json,pnpm-lock.yaml,pnpm-workspace.yaml,yarn.lock,bun.lock,bun.lockb}',
  '**/{.npmrc,.yarnrc,.yarnrc.yml,.pnpmfile.cjs,.gitignore,.gitattributes,.gitmodules}',
  '**/{jest,vitest,vite,babel,eslint,prettier,playwright}.{config,setup,workspace}.*',
  '**/{setupTests.*,tsconfig.json,tsconfig.*.json,biome.json,biome.jsonc}',
  '**/.{babelrc,swcrc,mocharc,nycrc,c8rc,eslintrc,eslintignore,prettierrc,prettierignore}{,.*}',
  '**/{conftest.py,pytest.ini,tox.ini,setup.cfg,pyproject.toml,go.mod,go.sum,Cargo.toml,Cargo.lock,pom.xml,Makefile}',
  '{.husky,.yarn}/**',
];

/** The part of the harness that is loaded with the tests, and can change what they see as surely as a test can. */
const TEST_SETTINGS = [
  '**/{jest,vitest,playwright}.{config,setup,workspace}.*',
  '**/{setupTests.*,.mocharc,.mocharc.*,conftest.py,pytest.ini,tox.ini}',
];

/** `collected` are files that the runner took tests from: they are tests, whatever their names. */
export function pathClassifier(policy: Policy, collected: readonly string[] = []): Classify {
  const isHarness = matcher(HARNESS, policy.paths.harness, []);
  const isTest = matcher(TESTS, policy.paths.tests, collected);
  const prompts = promptFiles(policy);
  return (path) => {
    // No setting moves these: they hold the rules and the evidence. Case is folded for macOS and Windows.
    if (/^\.forge(\/|$)/i.test(path)) return 'record';
    if (/^\.github(\/|$)/i.test(path) || (prompts.size > 0 && prompts.has(foldPath(path)))) return 'harness';
    if (isHarness(path)) return 'harness';
    return isTest(path) || isRegeneratedFixture(policy, path) ? 'test' : 'source';
  };
}

/** Were it source, the gates would never try the old tests with its old content. */
function isRegeneratedFixture({ regenerate }: Policy, path: string): boolean {
  return regenerate.some(({ paths, source }) => !source && !isLockfile(path) && exactly(paths)(path) !== undefined);
}

export function isLockfile(path: string): boolean {
  return /(\.lock(b|file)?|[.-]lock\.(json|ya?ml|hcl)|(^|\/)(go\.sum|npm-shrinkwrap\.json))$/.test(path);
}

/** The roles whose prompt each file holds, by its folded path. */
export function promptFiles({ roles }: Policy): Map<string, AgentRole[]> {
  const files = new Map<string, AgentRole[]>();
  for (const role of AGENT_ROLES) {
    const file = roles[role]?.prompt?.file;
    if (file !== undefined) files.set(foldPath(file), [...(files.get(foldPath(file)) ?? []), role]);
  }
  return files;
}

/** Whether a file of this kind says what the tests expect. A harness file among the tests does. */
export function belongsToTests(policy: Policy, path: string, kind: PathKind): boolean {
  if (kind !== 'harness') return kind === 'test';
  return matcher(TEST_SETTINGS, [], [])(path) || matcher(TESTS, policy.paths.tests, [])(path);
}

function matcher(builtIn: string[], own: readonly string[], exact: readonly string[]): (path: string) => boolean {
  const options = { dot: true, flags: 's' };
  const included = picomatch([...builtIn, ...own.filter((glob) => !glob.startsWith('!'))], options);
  const negated = own.filter((glob) => glob.startsWith('!') && glob.length > 1).map((glob) => glob.slice(1));
  const excluded = picomatch(negated, options);
  const listed = new Set(exact);
  return (path) => (included(path) || listed.has(path)) && !excluded(path);
}

export const isDocument = picomatch(
  [
    '**/*.{md,markdown,rst,adoc}',
    '{doc,docs}/**/*.{txt,png,jpg,jpeg,gif,svg,webp}',
    '**/{README,CHANGELOG,NEWS,AUTHORS}{,.txt}',
  ],
  { nocase: true },
);
