import picomatch from 'picomatch';
import type { Role } from '../model/roles.js';
import { HELD_OUT_FILE, isUnfinishedWork, parseRunFile, runFile } from '../model/run-folder.js';
import type { Pipeline } from './pipelines.js';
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

/** `collected` are files that the runner took tests from: they are tests, whatever their names. */
export function pathClassifier(policy: Policy, collected: readonly string[] = []): Classify {
  const isHarness = matcher(HARNESS, policy.paths.harness, []);
  const isTest = matcher(TESTS, policy.paths.tests, collected);
  return (path) => {
    // No setting moves these two: they hold the rules and the evidence. Case is folded for macOS and Windows.
    if (/^\.forge(\/|$)/i.test(path)) return 'record';
    if (/^\.github(\/|$)/i.test(path)) return 'harness';
    if (isHarness(path)) return 'harness';
    return isTest(path) ? 'test' : 'source';
  };
}

function matcher(builtIn: string[], own: readonly string[], exact: readonly string[]): (path: string) => boolean {
  const options = { dot: true };
  const included = picomatch([...builtIn, ...own.filter((glob) => !glob.startsWith('!'))], options);
  const negated = own.filter((glob) => glob.startsWith('!') && glob.length > 1).map((glob) => glob.slice(1));
  const excluded = picomatch(negated, options);
  const listed = new Set(exact);
  return (path) => (included(path) || listed.has(path)) && !excluded(path);
}

export interface Write {
  path: string;
  how: 'added' | 'appended' | 'edited' | 'deleted';
}

const KIND_NAMES: Record<PathKind, string> = {
  record: "part of a run's record",
  harness: 'part of the harness or policy',
  test: 'a test or fixture',
  source: 'source',
};

/** The run in which a write is made. */
export interface ScopeContext {
  run: string;
  pipeline: Pipeline;
  policy: Policy;
  classify: Classify;
}

const isDocument = picomatch(
  [
    '**/*.{md,markdown,rst,adoc}',
    '{doc,docs}/**/*.{txt,png,jpg,jpeg,gif,svg,webp}',
    '**/{README,CHANGELOG,NEWS,AUTHORS}{,.txt}',
  ],
  { nocase: true },
);

/** Why `role` may not make this write, or `undefined` when it may. */
export function scopeViolation(
  role: Role,
  write: Write,
  { run, pipeline, classify }: ScopeContext,
): string | undefined {
  const kind = classify(write.path);
  const record = parseRunFile(write.path);
  const file = record?.run === run ? record.file : '';
  // The stage that finishes what an earlier attempt left takes that attempt away.
  if (isUnfinishedWork(file) && write.how === 'deleted') return undefined;
  const isNew = write.how === 'added' || (kind === 'test' && write.how === 'appended');
  const scopes: Record<Role, [allowed: boolean, scope: string]> = {
    controller: [file === 'issue.md' || isUnfinishedWork(file), `the issue and unfinished work in ${runFile(run, '')}`],
    spec: [file === 'spec.md' || (file === 'tasks.md' && !pipeline.stages.includes('design')), runFile(run, 'spec.md')],
    architect: [file === 'design.md' || file === 'tasks.md', `design.md and tasks.md in ${runFile(run, '')}`],
    tester: [kind === 'test' || file === HELD_OUT_FILE, 'tests and fixtures'],
    implementer:
      pipeline.change === 'docs'
        ? [kind === 'source' && isDocument(write.path), 'documents, in a docs run']
        : [kind === 'source', 'source'],
    // A line added inside an existing test can weaken it as surely as a line removed.
    reviewer: [
      isNew && (kind === 'test' || /^review-\d+\.md$/.test(file)),
      'its review, and new tests in new files or at the end of old ones',
    ],
    verifier: [file === 'verify.md' || (file === HELD_OUT_FILE && write.how === 'deleted'), runFile(run, 'verify.md')],
  };
  const [allowed, scope] = scopes[role];
  if (allowed) return undefined;
  const what = role === 'reviewer' && kind === 'test' ? 'an existing test file' : KIND_NAMES[kind];
  return `${write.path} is ${what}, and the ${role} role may write only ${scope}`;
}
