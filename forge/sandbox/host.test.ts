import { spawn } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { tempDir } from '../../test/support/temp.js';
import { hostRunner } from './host.js';
import type { Command, CommandResult } from './runner.js';

function run(script: string, more: Partial<Command> = {}, env: Record<string, string> = {}): Promise<CommandResult> {
  const cwd = more.cwd ?? tempDir();
  return hostRunner({ PATH: process.env.PATH, ...env }).run({ script, cwd, writable: cwd, timeoutMs: 60_000, ...more });
}

function isRunning(pid: number): boolean {
  try {
    process.kill(pid, 0);
    // In a container with no init, a dead orphan stays listed as a zombie.
    return process.platform !== 'linux' || !readFileSync(`/proc/${pid}/stat`, 'utf8').includes(') Z');
  } catch {
    return false;
  }
}

async function eventually(condition: () => boolean): Promise<boolean> {
  for (let tries = 0; tries < 1000 && !condition(); tries += 1) await sleep(20);
  return condition();
}

const LEAVE_A_CHILD = 'sleep 600 & echo $! > pid.tmp; mv pid.tmp pid';

async function childOf(cwd: string): Promise<number> {
  await eventually(() => existsSync(join(cwd, 'pid')));
  return Number(readFileSync(join(cwd, 'pid'), 'utf8'));
}

test('gives the exit code, and both streams in their order', async () => {
  expect(await run('echo one; echo two >&2; echo three; exit 3')).toEqual({
    exitCode: 3,
    output: 'one\ntwo\nthree\n',
    timedOut: false,
  });
});

test('a command that reads standard input gets nothing', async () => {
  expect(await run('cat')).toEqual({ exitCode: 0, output: '', timedOut: false });
});

test('withholds secrets, and adds what the command asks for', async () => {
  const { output } = await run(
    'echo "$OPENAI_API_KEY|$TZ|$EXTRA|$PATH"',
    { env: { EXTRA: 'yes' }, pathPrefix: ['/first'] },
    { OPENAI_API_KEY: 'planted', TZ: 'UTC', PATH: '/bin' },
  );
  expect(output).toBe('|UTC|yes|/first:/bin\n');
});

test('keeps the start and the end of a long output', async () => {
  const { output } = await run('echo first; yes | head -c 3000000; echo last');
  expect(output).toMatch(/^first\n[y\n]+\[\d+ bytes cut from the middle\][y\n]+last\n$/);
  expect(output.length).toBeLessThan(300_000);
});

test('a missing folder is a failed command', async () => {
  const result = await run('true', { cwd: join(tempDir(), 'gone') });
  expect(result).toMatchObject({ exitCode: 127, output: expect.stringContaining('gone') });
});

test('stops at the time limit', async () => {
  expect(await run('sleep 600', { timeoutMs: 50 })).toMatchObject({ exitCode: null, timedOut: true });
});

test('ends a background child when the command exits', async () => {
  const cwd = tempDir();
  expect((await run(LEAVE_A_CHILD, { cwd })).exitCode).toBe(0);
  const pid = await childOf(cwd);
  expect(await eventually(() => !isRunning(pid))).toBe(true);
});

test('a child that left the group and holds the pipe does not hang it', async () => {
  const escaping = `const child = require('child_process').spawn('sleep', ['600'], { detached: true, stdio: 'inherit' });
    child.unref(); console.log(String(child.pid));`;
  const result = await run(`"${process.execPath}" escaping.cjs`, { cwd: tempDir({ 'escaping.cjs': escaping }) });
  expect(result).toEqual({ exitCode: 0, output: expect.stringMatching(/^\d+\n$/), timedOut: false });
  process.kill(Number(result.output));
});

test('an abort rejects, and ends the children', async () => {
  const cwd = tempDir();
  const controller = new AbortController();
  const running = run(`${LEAVE_A_CHILD}; wait`, { cwd, signal: controller.signal });
  const pid = await childOf(cwd);
  expect(isRunning(pid)).toBe(true);
  controller.abort(new Error('cancelled'));
  await expect(running).rejects.toThrow('cancelled');
  expect(await eventually(() => !isRunning(pid))).toBe(true);
});

test.each(['SIGINT', 'SIGKILL'] as const)('the children end when Forgegate gets %s', async (signal) => {
  const cwd = tempDir();
  const command = { script: `${LEAVE_A_CHILD}; wait`, cwd, writable: cwd, timeoutMs: 60_000 };
  const contents = `import { hostRunner } from './host.ts'; hostRunner().run(${JSON.stringify(command)});`;
  const stdin = { contents, resolveDir: fileURLToPath(new URL('.', import.meta.url)) };
  await build({ stdin, bundle: true, platform: 'node', outfile: join(cwd, 'parent.cjs') });
  const parent = spawn(process.execPath, [join(cwd, 'parent.cjs')], { stdio: 'ignore' });
  const pid = await childOf(cwd);
  expect(isRunning(pid)).toBe(true);
  parent.kill(signal);
  expect(await eventually(() => !isRunning(pid))).toBe(true);
});
