import { parsePolicy } from './load.js';
import { DEFAULT_POLICY } from './schema.js';
import { pathClassifier } from './scopes.js';

test.each([
  [
    'test',
    [
      'test/a.js',
      'src/a.test.tsx',
      'pkg/__tests__/a.js',
      'test.js',
      'a/__snapshots__/a.snap',
      'a_test.go',
      'tests/.hidden',
      'test_a.py',
    ],
  ],
  [
    'harness',
    [
      'package.json',
      'a/package.json',
      'jest.config.ts',
      '.mocharc.yml',
      'tests/conftest.py',
      '.github/workflows/ci.yml',
      '.GitHub/forge.yml',
    ],
  ],
  ['record', ['.forge/runs/1-a/spec.md', '.forge']],
  ['source', ['src/latest.js', 'src/contest/a.js', 'src/spec/reader.ts', 'src/testing.js', 'README.md']],
])('%s paths', (kind, paths) => {
  expect(paths.map(pathClassifier(DEFAULT_POLICY))).toEqual(paths.map(() => kind));
});

test('the policy adds and removes paths, but cannot free the rules or the evidence', () => {
  const classify = pathClassifier(parsePolicy("paths: { tests: ['checks/**', '!src/fixtures/**'], harness: ['!**'] }"));
  const paths = ['checks/a.js', 'src/fixtures/a.js', 'package.json', '.github/forge.yml', '.forge/runs/1-a/spec.md'];
  expect(paths.map(classify)).toEqual(['test', 'source', 'source', 'harness', 'record']);
});

test('a file that the runner collects is a test', () => {
  expect(pathClassifier(DEFAULT_POLICY, ['checks.js'])('checks.js')).toBe('test');
});
