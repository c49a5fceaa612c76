import { execFileSync } from 'node:child_process';
import { commit, copyOf, git, repositoryWith } from '../../test/support/project.js';
import { Folders } from './folders.js';
import { listChanges } from './history.js';
import { snapshotSurveyed, writePaths } from './partial.js';
import { fetchBranches } from './remote.js';
import { Repository } from './repository.js';
import { readFiles, treeOf } from './trees.js';

const sh = (cwd, script) => execFileSync('sh', ['-ec', script], { cwd, stdio: 'pipe' });
let origin: string;
let repo: Repository;
let folders: Folders;
let base: string;

beforeAll(async () => {
  origin = repositoryWith({ 'src/a.js': 'right\n', 'src/deep/b.js': 'b\n', 'old.log': 'kept\n', 'dos.txt': 'a\r\n' });
  base = commit(origin, { '.gitignore': '*.log\nbuild\n.forge\n', '.gitattributes': '* text=auto\n' });
  repo = await Repository.create();
  await fetchBranches(repo, { url: origin }, ['work']);
  folders = new Folders(repo, true);
});
afterAll(() => repo.close());

test.each([
  ['nothing', 'touch src/a.js'],
  ['edits, modes and deletions', 'echo 1 >src/a.js; chmod +x src/deep/b.js; rm dos.txt'],
  ['new and ignored files', 'mkdir -p new/build; echo 1 | tee new/a new/build/b src/c.log old.log "src/*é" :x'],
  ['line endings', 'printf "a\\r\\nb\\r\\n" | tee dos.txt new.txt src/a.js'],
  ['a folder for a file, and a file for a folder', 'rm -r src/*; mkdir src/a.js; echo 1 | tee src/a.js/x src/deep'],
  ['a link for a folder', 'mv src/deep moved; ln -s ../moved src/deep'],
  ['very many files', 'for n in $(seq 120); do echo 1 >src/$n; done; echo 1 >src/x.log'],
  ["the run's own ignored folder", 'mkdir -p .forge/run .forge/other; echo 1 | tee .forge/run/a.log .forge/other/b'],
])('a snapshot of %s is what git adds, and can be undone', async (_, script) => {
  const plain = copyOf(origin);
  sh(plain, `${script}; git add --all; test ! -d .forge || git add --force .forge/run`);
  const { dir, survey, release } = await folders.lease(base);
  const tree = await treeOf(repo, base);
  const snapshot = () => snapshotSurveyed(repo, { dir, tree, ...survey() }, '.forge/run/');
  sh(dir, `${script}; mkdir node_modules; echo 1 >node_modules/x`);
  const seen = await snapshot();
  expect(seen).toBe(git(plain, 'write-tree'));

  const paths = (await listChanges(repo, seen, tree)).map(({ path }) => path);
  await writePaths(repo, dir, paths, { from: await readFiles(repo, seen), to: await readFiles(repo, tree) });
  expect(await snapshot()).toBe(tree);
  await release();
});

test('an edit with its old size and time is seen, and attributes of its own do not stop git', async () => {
  const { dir, survey } = await folders.lease(base);
  sh(dir, 'cp -p src/a.js ../old; echo wrong >src/a.js; touch -r ../old src/a.js');
  sh(dir, 'echo "* working-tree-encoding=UTF-16" >src/.gitattributes; mkfifo src/deep/.gitignore; echo 1 >src/deep/c');
  const seen = await snapshotSurveyed(repo, { dir, tree: base, ...survey() }, '.forge/run/');
  expect(await (await readFiles(repo, seen)).read('src/a.js')).toBe('wrong\n');
});
