import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { tempDir } from '../../test/support/temp.js';
import { lockFolder } from './lock.js';

test('a folder has one holder at a time', async () => {
  const dir = tempDir();
  const first = await lockFolder(dir);
  await expect(lockFolder(dir)).rejects.toThrow(`Another Forgegate server is using ${dir}.`);
  await first.release();
  await (await lockFolder(dir)).release();
  expect(readdirSync(dir)).toEqual([]);
});

test('of many that start together, no two get the folder', async () => {
  const dir = tempDir();
  const attempts = await Promise.allSettled(Array.from({ length: 8 }, () => lockFolder(dir)));
  const held = attempts.flatMap((attempt) => (attempt.status === 'fulfilled' ? [attempt.value] : []));
  await Promise.all(held.map((lock) => lock.release()));
  expect(held.length).toBeLessThanOrEqual(1);
});

test('the lock of a killed process is taken over', async () => {
  const dir = tempDir();
  const listen = "require('net').createServer().listen(process.argv[1], () => console.log('held'))";
  const holder = spawn(process.execPath, ['-e', listen, join(dir, 'lock-0123abcd')]);
  await once(holder.stdout, 'data');
  const whileAlive = await lockFolder(dir).catch((error: Error) => error.message);
  holder.kill('SIGKILL');
  await once(holder, 'exit');
  expect(whileAlive).toContain('Another Forgegate server');
  await (await lockFolder(dir)).release();
  expect(readdirSync(dir)).toEqual([]);
});

test('a path that the kernel would cut is refused', async () => {
  await expect(lockFolder(join(tempDir(), 'x'.repeat(100)))).rejects.toThrow('too long');
});
