import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { test } from 'node:test';
import { databaseFile } from './support/files.js';

test('an empty setting counts as unset', async (t) => {
  const cwd = dirname(databaseFile());
  const child = spawn(process.execPath, ['--import', import.meta.resolve('tsx'), resolve('src/main.ts')], {
    cwd,
    env: { ...process.env, LEDGER_DB: '', PORT: '0' },
  });
  t.after(() => child.kill('SIGKILL'));
  await Promise.race([once(child.stdout, 'data'), once(child, 'exit')]);
  assert.ok(existsSync(join(cwd, 'ledger.db')));
});
