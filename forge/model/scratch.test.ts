import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { tempDir } from '../../test/support/temp.js';
import { makeScratchFolder, removeAbandonedFolders, removeScratchFolder } from './scratch.js';

test('only the folders of processes that are known to be dead are removed', async () => {
  const own = makeScratchFolder();
  const alive = JSON.parse(readFileSync(`${own}.owner`, 'utf8'));
  await removeScratchFolder(own);
  expect([own, `${own}.owner`].filter(existsSync)).toEqual([]);

  const dead = { ...alive, pid: spawnSync('true').pid };
  const owners = {
    killed: dead,
    living: alive,
    remote: { ...dead, space: 'another container' },
    future: { ...dead, version: 2 },
    broken: null,
  };
  const parent = tempDir({
    ...Object.fromEntries(
      Object.entries(owners).flatMap(([name, owner]) => [
        [`forgegate-${name}/git/HEAD`, ''],
        [`forgegate-${name}.owner`, JSON.stringify(owner)],
      ]),
    ),
    'forgegate-nobody/report.json': '',
    'forgegate-linked.owner': JSON.stringify(dead),
  });
  const target = tempDir({ precious: '' });
  symlinkSync(target, join(parent, 'forgegate-linked'));

  await removeAbandonedFolders(parent);
  const left = new Set(readdirSync(parent).map((name) => name.slice(10, 16)));
  expect([...left].sort()).toEqual(['broken', 'future', 'living', 'nobody', 'remote']);
  expect(readdirSync(target)).toEqual(['precious']);
});
