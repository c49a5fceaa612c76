import { execFileSync, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, existsSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { describeWith } from '../../test/support/programs.js';
import { tempDir, writeFiles } from '../../test/support/temp.js';
import { openSandbox } from './bubblewrap.js';
import { hostRunner } from './host.js';
import type { Command, CommandResult, CommandRunner } from './runner.js';

const KEY = `planted-${randomUUID()}`;

function checkout(files: Record<string, string> = {}): { cwd: string; writable: string } {
  const writable = tempDir({ 'repo/README.md': '' });
  writeFiles(join(writable, 'repo'), files);
  return { cwd: join(writable, 'repo'), writable };
}

function run(runner: CommandRunner, script: string, more: Partial<Command> = {}): Promise<CommandResult> {
  return runner.run({ script, timeoutMs: 120_000, ...checkout(), ...more });
}

async function eventually(condition: () => boolean): Promise<boolean> {
  for (let tries = 0; tries < 1000 && !condition(); tries += 1) await sleep(20);
  return condition();
}

/** A program that opens the sandbox (or the host runner) as Forgegate would, and prints one command's output. */
async function controller(command: Command): Promise<string> {
  const contents = `import { openSandbox } from './bubblewrap.ts'; import { hostRunner } from './host.ts';
    Promise.resolve(process.argv[2] === 'host' ? hostRunner() : openSandbox())
      .then((runner) => runner.run(${JSON.stringify(command)})).then(({ output }) => console.log(output));`;
  const stdin = { contents, resolveDir: fileURLToPath(new URL('.', import.meta.url)) };
  const outfile = join(tempDir(), 'controller.cjs');
  await build({ stdin, bundle: true, platform: 'node', outfile });
  return outfile;
}

// Each guard is also tried on the host runner, where the same command must succeed: that shows the test can fail.
describeWith(['bwrap', 'prlimit', 'flock'], 'the sandbox', () => {
  const home = tempDir({
    '.ssh/id': KEY,
    '.npmrc': `@acme:registry=https://registry.test/\n//registry.test/:_authToken=${KEY}\nproxy=http://a:${KEY}@proxy.test`,
    '.cargo/bin/greet': '#!/bin/sh\ncat "$(dirname "$0")/../lib/greeting"',
    '.cargo/lib/greeting': 'hello',
    '.cargo/credentials.toml': KEY,
    '.local/bin/tool': '',
    '.local/share/keyring': KEY,
  });
  const server = tempDir({ '.env': KEY, 'bin/start': KEY });
  const elsewhere = tempDir({ key: KEY });
  const path = [process.env.PATH, home, `${home}/.cargo/bin`, `${home}/.local/bin`, server, `${server}/bin`];
  const env = { PATH: path.join(':'), HOME: home, UNSUSPECTED: KEY };
  const host = hostRunner(env);
  let sandbox: CommandRunner;

  beforeAll(async () => {
    chmodSync(join(home, '.cargo/bin/greet'), 0o755);
    sandbox = await openSandbox(env, server);
  });

  test('runs Node and the toolchains on PATH, and keeps what it writes in its folder', async () => {
    const where = checkout();
    const script = 'greet; node -p "process.version" >&2; echo kept >../report; touch /tmp/a ~/b /dev/shm/c && exit 3';
    expect(await run(sandbox, script, where)).toEqual({
      exitCode: 3,
      output: `hello${process.version}\n`,
      timedOut: false,
    });
    expect(readFileSync(join(where.writable, 'report'), 'utf8')).toBe('kept\n');
  });

  test.each([
    ['the environment', 'env'],
    ['another folder', `cat ${elsewhere}/key`],
    ['a link to another folder', `ln -s ${elsewhere}/key link; cat link`],
    ["the user's home", `cat ${home}/.ssh/id`],
    ["the user's .npmrc", `cat ~/.npmrc ${home}/.npmrc`],
    ["a toolchain's credentials", `cat ${home}/.cargo/credentials.toml`],
    ['a keyring beside ~/.local/bin', `cat ${home}/.local/share/keyring`],
    ["the server's folder", `cat ${server}/.env ${server}/bin/start`],
  ])('shows no key in %s', async (_where, script) => {
    expect((await run(host, script)).output).toContain(KEY);
    expect((await run(sandbox, script)).output).not.toContain(KEY);
    expect((await run(sandbox, script, { network: true })).output).not.toContain(KEY);
  });

  test("shows no key through the controller's entry in /proc, nor bwrap's", async () => {
    const read = (script: string, runner: string): Promise<string> =>
      controller({ script, timeoutMs: 60_000, ...checkout() }).then((program) =>
        execFileSync(process.execPath, [program, runner], { env: { ...env, OPENAI_API_KEY: KEY }, encoding: 'utf8' }),
      );
    const parent = 'cat /proc/$PPID/environ /proc/$PPID/cmdline';
    expect(await read(parent, 'host')).toContain(KEY);
    const inside = await read(`${parent}; echo "parent $PPID"`, 'sandbox');
    expect(inside).toContain('parent 1\n');
    expect(inside).not.toContain(KEY);
  });

  test('has no capabilities, and only the public parts of /etc', async () => {
    const { output } = await run(sandbox, 'grep CapEff /proc/self/status; ls /etc /etc/ssl');
    expect(output).toMatch(/^CapEff:\t0+$/m);
    expect(output).toMatch(/^passwd$/m);
    expect(output).not.toMatch(/^(shadow|ssh|private|environment)$/m);
  });

  test('cannot write outside its folder, nor to a readable one', async () => {
    const [hidden, shared] = [tempDir(), tempDir({ 'lib.js': 'shared' })];
    const script = `cat ${shared}/lib.js; touch ${hidden}/new ${shared}/new`;
    const written = (): boolean[] => [hidden, shared].map((dir) => existsSync(join(dir, 'new')));
    expect((await run(sandbox, script, { readable: [shared] })).output).toMatch(/^shared/);
    expect(written()).toEqual([false, false]);
    await run(host, script);
    expect(written()).toEqual([true, true]);
  });

  test.each(['.git/config', '.git'])('hides %s, and keeps it from being changed or moved', async (file) => {
    const where = checkout({ [file]: KEY });
    const script = `cat ${file}; echo changed >${file}; mv .git moved; mv ../repo ../moved`;
    expect((await run(sandbox, script, where)).output).not.toContain(KEY);
    expect(readFileSync(join(where.cwd, file), 'utf8')).toBe(KEY);
    expect((await run(host, script, where)).output).toContain(KEY);
  });

  test('follows no link that an earlier command left in place of a folder', async () => {
    const where = checkout();
    const modules = join(where.cwd, 'node_modules');
    symlinkSync(elsewhere, modules);
    const { output } = await run(sandbox, 'cat node_modules/key', { ...where, readable: [modules] });
    expect(output).toContain('No such file');
    rmSync(where.cwd, { recursive: true });
    symlinkSync(elsewhere, where.cwd);
    await expect(run(sandbox, 'cat key', where)).rejects.toThrow('is not a real folder inside');
  });

  test("refuses to show the user's home or the server's folder", async () => {
    await expect(run(sandbox, 'true', { readable: [home] })).rejects.toThrow('may hold keys');
    await expect(run(sandbox, 'true', { cwd: server, writable: server })).rejects.toThrow('may hold keys');
  });

  test('reaches a port of ours only when it is given the network', async () => {
    const ours = createServer((_request, response) => response.end('reached'));
    await once(ours.listen(0, '127.0.0.1'), 'listening');
    const url = `http://127.0.0.1:${(ours.address() as AddressInfo).port}`;
    const script = `node -e "fetch('${url}').then((r) => r.text(), (e) => e.cause.code).then(console.log)"`;
    const [closed, open] = [await run(sandbox, script), await run(sandbox, script, { network: true })];
    ours.close();
    expect([closed.output, open.output]).toEqual(['ECONNREFUSED\n', 'reached\n']);
  });

  test('has a loopback of its own, for tests that start a server', async () => {
    const where = checkout({
      'serve.cjs': `const server = require('http').createServer((_, response) => response.end('own')).listen(0, async () => {
        console.log(await (await fetch('http://localhost:' + server.address().port)).text()); process.exit(); });`,
    });
    expect((await run(sandbox, 'node serve.cjs', where)).output).toBe('own\n');
  });

  test("passes on the registry's settings that hold no secret", async () => {
    const { output } = await run(sandbox, 'cat ~/.npmrc', { network: true });
    expect(output).toContain('@acme:registry=https://registry.test/');
  });

  test('installs from the registry', async () => {
    const where = checkout({ 'package.json': JSON.stringify({ dependencies: { picomatch: '4' } }) });
    const script = 'npm install --package-lock-only --no-audit && npm ci --no-audit';
    expect(await run(await openSandbox(), script, { ...where, network: true })).toMatchObject({ exitCode: 0 });
    expect(existsSync(join(where.cwd, 'node_modules/picomatch/package.json'))).toBe(true);
  });

  test.each([
    ['memory', 'node -e "globalThis.a = [1, 2, 3, 4, 5].map(() => Buffer.allocUnsafe(2 ** 30))"'],
    ['file size', 'truncate -s 3G sparse'],
  ])('limits %s', async (_what, script) => {
    expect((await run(host, script)).exitCode).toBe(0);
    expect((await run(sandbox, script)).exitCode).not.toBe(0);
  });

  describe('leaves no process behind', () => {
    const DAEMON = 'setsid flock lock sh -c "touch started; sleep 600" & until [ -e started ]; do sleep 0.05; done';
    const isLocked = (cwd: string): boolean =>
      execFileSync('sh', ['-c', 'flock -n lock true || echo locked'], { cwd }).length > 0;

    test('when the command exits', async () => {
      const where = checkout();
      expect((await run(sandbox, `${DAEMON}; flock -n lock true || echo locked`, where)).output).toBe('locked\n');
      expect(isLocked(where.cwd)).toBe(false);
    });

    test('at the time limit', async () => {
      const where = checkout();
      const result = await run(sandbox, `${DAEMON}; sleep 600`, { ...where, timeoutMs: 500 });
      expect(result).toMatchObject({ exitCode: null, timedOut: true });
      expect(await eventually(() => !isLocked(where.cwd))).toBe(true);
    });

    test('when Forgegate is killed', async () => {
      const where = checkout();
      const program = await controller({ script: `${DAEMON}; sleep 600`, timeoutMs: 600_000, ...where });
      const parent = spawn(process.execPath, [program], { stdio: 'ignore' });
      await eventually(() => existsSync(join(where.cwd, 'started')));
      expect(isLocked(where.cwd)).toBe(true);
      parent.kill('SIGKILL');
      expect(await eventually(() => !isLocked(where.cwd))).toBe(true);
    });
  });
});
