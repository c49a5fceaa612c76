import fc from 'fast-check';
import { applyChanges, editTree } from './edit-tree.js';
import { splitNul } from './exec.js';
import { listChanges, listCommits, straightLine, writeScratchCommit } from './history.js';
import { writeObject } from './loose.js';
import { Repository } from './repository.js';
import { readFiles } from './trees.js';

let repo: Repository;
let empty: string;
beforeAll(async () => {
  repo = await Repository.create();
  empty = writeObject(repo, 'tree', Buffer.alloc(0));
});
afterAll(() => repo.close());

const name = fc.constantFrom('a', 'a.b', 'a-', 'a0', 'é', 'b c', 'new\nline');
const file = fc.record({
  path: fc.array(name, { minLength: 1, maxLength: 3 }).map((names) => names.join('/')),
  mode: fc.constantFrom('100644', '100755', '100664', '120000', '160000'),
  text: fc.constantFrom('one', 'two'),
});
const treeWith = (from, files) =>
  applyChanges(
    repo,
    from,
    files.map(({ text, ...entry }) => ({ ...entry, objectId: writeObject(repo, 'blob', Buffer.from(text)) })),
  );

test('listings and differences are those of git, in its order', async () => {
  const files = fc.array(file, { maxLength: 10 });
  const property = fc.asyncProperty(files, files, fc.boolean(), async (first, second, related) => {
    const from = await treeWith(empty, first);
    const to = await treeWith(related ? from : empty, second);
    const { entries } = await readFiles(repo, to);
    expect([...entries].map(([path, { mode, objectId }]) => `${mode} ${objectId}\t${path}`)).toEqual(
      splitNul(await repo.git(['ls-tree', '-r', '-z', to])).map((line) => line.replace(/ (blob|commit)/, '')),
    );
    const raw = splitNul(await repo.git(['diff-tree', '-r', '-z', '--no-abbrev', from, to]));
    const status = { A: 'added', D: 'deleted', M: 'modified', T: 'modified' };
    const expected = raw.flatMap((field, at) => {
      const [, mode, , objectId, letter] = field.split(' ');
      return at % 2 === 0 ? [{ path: raw[at + 1], mode, objectId, status: status[letter] }] : [];
    });
    expect(await listChanges(repo, from, to)).toEqual(expected);
  });
  await fc.assert(property, { numRuns: 25 });
});

test('a straight line of commits is what git lists, and a merge or a fork is none', async () => {
  const on = async (text, ...parents) => writeScratchCommit(repo, await editTree(repo, empty, { text }), parents);
  const base = await on('base');
  const [head, side] = [await on('two', await on('one', base)), await on('side', base)];
  expect(await straightLine(repo, base, head)).toEqual(await listCommits(repo, base, head));
  expect(await straightLine(repo, base, head)).toHaveLength(2);
  expect(await straightLine(repo, side, head)).toBeUndefined();
  expect(await straightLine(repo, base, await on('merge', head, side))).toBeUndefined();
});
