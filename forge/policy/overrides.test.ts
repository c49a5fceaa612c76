import { AGENT_ROLES, type Role } from '../model/roles.js';
import { parsePolicy } from './load.js';
import { type Pipeline, UNRECORDED_PIPELINE } from './pipelines.js';
import { pathClassifier, scopeViolation } from './scopes.js';

function judge(settings: object, pipeline: Pipeline = UNRECORDED_PIPELINE) {
  const policy = parsePolicy(JSON.stringify(settings));
  const context = { run: '7-a', pipeline, policy, classify: pathClassifier(policy) };
  return (role: Role, path: string) => scopeViolation(role, { path, how: 'added' }, context);
}

describe('with every path added to every role', () => {
  const settings = {
    roles: Object.fromEntries(AGENT_ROLES.map((role) => [role, { scope: { add: ['**'] }, prompt: { file: 'P.md' } }])),
    provenance: { protected: [{ paths: ['infra', 'SECURITY.md'] }] },
    paths: { harness: ['test/sneaked.js'] },
    regenerate: [{ command: 'make lock', paths: ['yarn.lock'] }],
  };
  const writers = (path: string) => AGENT_ROLES.filter((role) => judge(settings)(role, path) === undefined);

  test.each<[string, string[]]>([
    ['docs/adr/1.md', [...AGENT_ROLES]],
    ['src/a.js', ['implementer']],
    ['package.json', ['tester', 'implementer']],
    ['test/a.js', ['tester', 'reviewer']],
    ['test/a\nb.js', ['tester', 'reviewer']],
    ['test/README.md', ['tester', 'reviewer']],
    ['test/sneaked.js', ['tester']],
    ['fixtures/a/package.json', ['tester']],
    ['conftest.py', ['tester']],
    ['jest.setup.js', ['tester']],
    ['SECURITY.md', ['implementer']],
    ['.forge/runs/7-a/spec.md', ['spec']],
  ])('%j is written by %j', (path, roles) => expect(writers(path)).toEqual(roles));

  test.each([
    '.github/forge.yml',
    '.GitHub/README.md',
    '.github./forge.yml',
    '.forge/runs/7-a/ledger.intoto.jsonl',
    '.forge/runs/8-b/spec.md',
    '.git/config',
    'vendor/.GIT/hooks/a.md',
    'P.md',
    'p.MD',
    'infra/package.json',
    'Infra/package.json',
    'yarn.lock',
  ])('nobody gains %s', (path) => expect(writers(path)).toEqual([]));

  test('a docs run gains nothing that could change behaviour', () => {
    const docs = judge(settings, { ...UNRECORDED_PIPELINE, change: 'docs', stages: ['implement', 'verify'] });
    expect(docs('implementer', 'package.json')).toMatch(/a docs run proves nothing/);
    expect(docs('implementer', 'README.md')).toBeUndefined();
  });
});

test('`only` and `remove` narrow a scope, `remove` outranks `add`, and the record stays writable', () => {
  const why = judge({
    roles: {
      implementer: { scope: { only: ['src'], remove: ['src/legacy/', 'a/package.json'], add: ['**/package.json'] } },
      spec: { scope: { remove: ['**'] } },
    },
  });
  expect(['src/a.js', 'package.json'].map((path) => why('implementer', path))).toEqual([undefined, undefined]);
  expect(why('implementer', 'lib/a.js')).toMatch(/outside `roles.implementer.scope.only`/);
  for (const path of ['src/legacy/a.js', 'src/Legacy/a.js', 'a/package.json'])
    expect(why('implementer', path)).toMatch(/scope.remove/);
  expect(why('implementer', 'src/a.test.js')).toMatch(/is a test or fixture/);
  expect(why('spec', '.forge/runs/7-a/spec.md')).toBeUndefined();
});

test('what is regenerated counts as a fixture, unless it is a lockfile or said to be source', () => {
  const policy = parsePolicy(
    'regenerate: [{ command: a, paths: [golden, uv.lock, go.sum] }, { command: b, paths: [gen, test/gen], source: true }]',
  );
  const paths = ['golden/a.js', 'uv.lock', 'go.sum', 'gen/a.js', 'test/gen/a.js'];
  expect(paths.map(pathClassifier(policy))).toEqual(['test', 'source', 'harness', 'source', 'test']);
});
