import { join } from 'node:path';
import { BUGGY_PROJECT, forgegate, repositoryWith } from '../test/support/project.js';
import { writeFiles } from '../test/support/temp.js';

const POLICY = `
provenance: { protected: [{ paths: [src], authors: [maintainer] }] }
pathRules:
  deny: [{ paths: [lib, src/double.js], text: "Frozen.\\e[2J", roles: [implementer] }]
  require: [{ paths: [src/**], text: Document each export. }]
  suggest: [{ paths: [docs], text: Be brief. }]
regenerate: [{ command: npm run lock, paths: [package-lock.json], when: [package.json] }]
roles: { architect: { scope: { add: [docs] } } }
`;

let dir: string;
beforeEach(() => {
  dir = repositoryWith({ ...BUGGY_PROJECT, '.github/forge.yml': POLICY });
});

const explained = async (cwd: string, ...args: string[]) =>
  JSON.parse((await forgegate(cwd, ['rules', 'explain', '--json', ...args])).stdout);
const access = ({ roles }: { roles: { write: string }[] }) => roles.map(({ write }) => write).join(' ');

test('it says which rules apply and why, for a path given from the current folder', async () => {
  const { code, stdout } = await forgegate(join(dir, 'test'), ['rules', 'explain', '../src/double.js']);
  expect(code).toBe(0);
  expect(stdout).toMatchInlineSnapshot(`
"src/double.js
  Policy       .github/forge.yml in the working tree
  Kind         source
  Protected    by provenance.protected[0] (src), for maintainer, proven roles
  Regenerated  no

Rules
  deny         Frozen.�[2J
               pathRules.deny[0] covers it by src/double.js, for implementer
  require      Document each export.
               pathRules.require[0] covers it by src/**, for everyone

Who may write it
  spec         no: src/double.js is source, and the spec role may write only .forge/runs/RUN/spec.md
  architect    no: src/double.js is source, and the architect role may write only design.md and tasks.md in .forge/runs/RUN/, and \`roles.architect.scope.add\` (docs)
  tester       no: src/double.js is source, and the tester role may write only tests and fixtures
  implementer  no: src/double.js is denied by \`pathRules.deny[0]\` (src/double.js): Frozen.�[2J
  reviewer     no: src/double.js is source, and the reviewer role may write only its review, and new tests in new files or at the end of old ones
"
`);
});

test('the JSON tells regenerated files, appending, added scope and folders', async () => {
  const lock = await explained(dir, join(dir, 'package-lock.json'));
  expect(lock).toMatchObject({ version: 1, kind: 'harness', regenerated: { key: 'regenerate[0]' } });
  expect(access(lock)).toBe('no no no no no');
  expect(access(await explained(dir, 'test/two.test.js'))).toBe('no no yes no append');
  expect(access(await explained(dir, 'notes.orig'))).toBe('no no no no no');
  const docs = await explained(dir, 'docs/new.md');
  expect([access(docs), docs.rules[0].key]).toEqual(['no yes no yes no', 'pathRules.suggest[0]']);
  expect(await explained(join(dir, 'src'), '.')).toMatchObject({
    path: 'src',
    folder: true,
    rules: [{ kind: 'require' }],
  });
});

test("it reads the working tree's policy, or the one that --base names", async () => {
  writeFiles(dir, { '.github/forge.yml': '' });
  expect((await explained(dir, 'lib/a.js')).rules).toEqual([]);
  expect((await explained(dir, 'lib/a.js', '--base', 'main')).rules).toHaveLength(1);
});

test.each([
  [['../elsewhere'], /outside the repository/],
  [[''], /path is empty/],
  [['a', '--base', 'nope'], /"nope" is no branch/],
])('%j is an error', async (args, message) => {
  expect(await forgegate(dir, ['rules', 'explain', ...args])).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(message),
  });
});

test.each([
  ['.forge/lessons/a.md', 'is a lesson'],
  ['.forge/capabilities/a.json', "is part of a capability's history"],
  ['.forge/other.md', "is part of a run's record"],
])('no role may write %s, which %s', async (path, what) => {
  const { roles } = await explained(dir, path);
  expect(roles).toEqual(Array(5).fill(expect.objectContaining({ write: 'no', reason: expect.stringContaining(what) })));
});
