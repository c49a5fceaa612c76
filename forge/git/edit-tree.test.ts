import { chmodSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { commit, git } from '../../test/support/project.js';
import { tempDir, writeFiles } from '../../test/support/temp.js';
import { applyChanges, editTree } from './edit-tree.js';
import { listChanges } from './history.js';
import { Repository } from './repository.js';

// Around `/` in byte order, and beyond ASCII, where sorting goes wrong first.
const name = fc.constantFrom('a', 'a.b', 'a0', 'a b', 'B', 'é', '😀', '\uFB01');
const files = fc
  .uniqueArray(
    fc.array(name, { minLength: 1, maxLength: 3 }).map((parts) => parts.join('/')),
    { maxLength: 10 },
  )
  .map((paths) => paths.filter((path) => !paths.some((other) => other.startsWith(`${path}/`))));

test.each(['sha1', 'sha256'])("with %s, applying git's own diff gives git's own tree", async (format) => {
  const dir = tempDir();
  git(dir, 'init', '--quiet', `--object-format=${format}`);
  const commits = fc.sample(files, { seed: 1, numRuns: 8 }).map((paths, round) => {
    rmSync(join(dir, 'x'), { recursive: true, force: true });
    writeFiles(dir, Object.fromEntries(paths.map((path) => [`x/${path}`, path])));
    if (round % 2 === 1 && paths.length > 0) chmodSync(join(dir, `x/${paths[0]}`), 0o755);
    if (round === 3) {
      mkdirSync(join(dir, 'x'), { recursive: true });
      symlinkSync('nowhere', join(dir, 'x/link'));
    }
    return commit(dir, {});
  });
  const trees = git(dir, 'rev-parse', ...commits.map((id) => `${id}^{tree}`)).split('\n');
  const repo = await Repository.open(dir);
  for (const from of commits) {
    const made = await Promise.all(
      commits.map(async (to) => applyChanges(repo, from, await listChanges(repo, from, to))),
    );
    expect(made).toEqual(trees);
  }

  const edited = await editTree(repo, commits[3] as string, {
    'new/é.md': 'text\n',
    'x/link': null,
    'no/such/file': null,
  });
  rmSync(join(dir, 'x'), { recursive: true, force: true });
  git(dir, 'reset', '--hard', commits[3] as string);
  rmSync(join(dir, 'x/link'));
  expect(await repo.git(['ls-tree', '-r', edited])).toBe(
    git(dir, 'ls-tree', '-r', commit(dir, { 'new/é.md': 'text\n' })),
  );
  await repo.close();
});
