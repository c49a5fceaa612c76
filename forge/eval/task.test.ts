import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { tempDir } from '../../test/support/temp.js';
import { readTasks } from './task.js';

const folderWith = (changes: Record<string, string> = {}) =>
  tempDir({
    'project/a.js': '',
    'one/task.yml': 'version: 1\nkind: bug\nproject: ../project\n',
    'one/issue.md': '# A title\r\n\r\nIts text.\r\n',
    'one/tests.patch': 'tests',
    'one/solution.patch': 'solution',
    ...changes,
  });

test('a folder is a task or holds tasks, and one that is named twice is read once', () => {
  const dir = folderWith();
  expect(readTasks([dir, join(dir, 'one')])).toMatchObject([
    { id: 'one', kind: 'bug', title: 'A title', body: 'Its text.', project: join(dir, 'project') },
  ]);
  expect(() => readTasks([dir, folderWith()])).toThrow('Two tasks are called one');
  expect(() => readTasks([join(dir, 'project')])).toThrow('holds no task');
});

test('a task that lacks a file is an error, and is not left out', () => {
  const dir = folderWith();
  rmSync(join(dir, 'one/task.yml'));
  expect(() => readTasks([dir])).toThrow('lacks task.yml');
});

test.each([
  ['task.yml', 'version: 2\nkind: bug\nproject: .', 'upgrade Forgegate'],
  ['task.yml', 'version: 1\nkind: chore\nproject: .', 'kind: Invalid option'],
  ['task.yml', 'version: 1\nkind: bug\nproject: .\nhiden: x', 'hiden'],
  ['task.yml', 'version: 1\nkind: bug\nproject: .\ncommit: main', 'a full commit id'],
  ['task.yml', 'version: 1\nkind: bug\nproject: ../gone', 'is not a folder'],
  ['task.yml', 'version: [', 'not valid YAML'],
  ['issue.md', '#\n\nText', 'has no title'],
])('%s with %j is refused', (file, text, message) => {
  expect(() => readTasks([folderWith({ [`one/${file}`]: text })])).toThrow(message);
});
