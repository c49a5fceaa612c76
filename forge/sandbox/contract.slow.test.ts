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
import { describeWith, findProgram } from '../../test/support/programs.js';
import { tempDir, writeFiles } from '../../test/support/temp.js';
import { openSandbox } from './bubblewrap.js';
import { hostRunner } from './host.js';
import type { Command, CommandResult, CommandRunner } from './runner.js';

const KEY = `planted-${randomUUID()}`;

const REQUIRE = "import { createRequire as req } from 'node:module'; const require = req(import.meta.url);";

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
  const outfile = join(tempDir(), 'controller.mjs');
  await build({ stdin, bundle: true, platform: 'node', format: 'esm', banner: { js: REQUIRE }, outfile });
  return outfile;
}

// Each guard is also tried on the host runner, where the same command must succeed: that shows the test can fail.
describeWith(['bwrap', 'prlimit', 'flock', 'curl'], 'bubblewrap', () => contract({}));
describeWith(['bwrap', 'prlimit', 'flock', 'curl', 'socat'], 'sandbox-runtime', () =>
  contract({ FORGEGATE_ALLOWED_DOMAINS: '127.0.0.1' }),
);

function contract(choice: Record<string, string>): void {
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
  const env = { PATH: path.join(':'), HOME: home, UNSUSPECTED: KEY, ...choice };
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
    const inside = await read('cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline', 'sandbox');
    expect(inside).toContain('CI=true');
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
    const script = `curl -s ${url} || echo "curl $?"`;
    // At once, so that one command's network cannot rub off on another.
    const asked = [false, true, false, true, false, true];
    const results = await Promise.all(asked.map((network) => run(sandbox, script, { network })));
    ours.close();
    expect(results.map(({ output }) => output)).toEqual(asked.map((network) => (network ? 'reached' : 'curl 7\n')));
  });

  test('reaches a socket in its folder, as the host runner does, and none outside it', async () => {
    const where = checkout();
    const [inside, outside] = [join(where.writable, 'model.sock'), join(tempDir(), 'other.sock')];
    const servers = [inside, outside].map((path) =>
      createServer((_, response) => response.end('reached')).listen(path),
    );
    await Promise.all(servers.map((each) => once(each, 'listening')));
    const script = [inside, outside]
      .map((path) => `curl -s --unix-socket ${path} http://localhost; echo " $?"`)
      .join(';');
    const more = { ...where, sockets: [inside] };
    const outputs = [(await run(sandbox, script, more)).output, (await run(host, script, more)).output];
    for (const each of servers) each.close();
    expect(outputs).toEqual(['reached 0\n 7\n', 'reached 0\nreached 0\n']);
    await expect(run(sandbox, 'true', { sockets: [outside] })).rejects.toThrow('is outside');
  });

  test("commands that run at once see nothing of each other's", async () => {
    const places = ['a', 'b', 'c', 'd'].map((name) => ({ name, ...checkout({ mine: name }) }));
    const all = places.map(({ cwd }) => `${cwd}/mine`).join(' ');
    const script = `cat mine >>~/seen; cat mine >>"$TMPDIR/seen"; sleep 0.3; cat ~/seen "$TMPDIR/seen" ${all} 2>/dev/null`;
    const results = await Promise.all(places.map(({ cwd, writable }) => run(sandbox, script, { cwd, writable })));
    expect(results.map(({ output }) => output)).toEqual(['aaa', 'bbb', 'ccc', 'ddd']);
  });

  test('takes a long script, odd names and odd values as they are, and adds no file to the folder', async () => {
    const odd = `it's a "$(odd)" [name]*`;
    const writable = tempDir({ [`${odd}/file`]: '' });
    const script = `: ${"'x'".repeat(30_000)}; printf '%s\\n' "$ODD" "$PWD"; ls -A . ..`;
    const { output } = await run(sandbox, script, { writable, cwd: join(writable, odd), env: { ODD: odd } });
    expect(output).toBe(`${odd}\n${join(writable, odd)}\n.:\nfile\n\n..:\n${odd}\n`);
  });

  test('keeps a readable folder inside the writable one from being written', async () => {
    const where = checkout({ 'node_modules/lib.js': 'shared' });
    const modules = join(where.cwd, 'node_modules');
    const script = 'cat node_modules/lib.js; echo changed >node_modules/lib.js; touch own';
    expect((await run(sandbox, script, { ...where, readable: [modules] })).output).toMatch(/^shared/);
    expect(readFileSync(join(modules, 'lib.js'), 'utf8')).toBe('shared');
    expect(existsSync(join(where.cwd, 'own'))).toBe(true);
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

    test('when it is cancelled', async () => {
      const [where, cancel] = [checkout(), new AbortController()];
      const running = run(sandbox, `${DAEMON}; sleep 600`, { ...where, signal: cancel.signal });
      await eventually(() => existsSync(join(where.cwd, 'started')));
      cancel.abort(new Error('Cancelled'));
      await expect(running).rejects.toThrow('Cancelled');
      expect(await eventually(() => !isLocked(where.cwd))).toBe(true);
    });

    test('when Forgegate is killed while the sandbox is still starting', async () => {
      const where = checkout();
      // This prlimit holds the start back until the controller is dead, which a real one does for a few milliseconds.
      const bin = tempDir({
        prlimit: `#!/bin/sh
          if [ -e ${where.cwd}/probed ]; then kill -s KILL $PPID; /bin/sleep 1; fi
          : >${where.cwd}/probed; [ -e /proc/$PPID ] && exec ${findProgram('prlimit')} "$@"
          ${findProgram('prlimit')} "$@" >/dev/null 2>&1; : >${where.cwd}/ended`,
      });
      chmodSync(join(bin, 'prlimit'), 0o755);
      const program = await controller({ script: 'touch ran', timeoutMs: 600_000, ...where });
      spawn(process.execPath, [program], {
        stdio: 'ignore',
        env: { ...env, PATH: `${bin}:${env.PATH}`, TMPDIR: tempDir() },
      });
      expect(await eventually(() => existsSync(join(where.cwd, 'ended')))).toBe(true);
      expect(existsSync(join(where.cwd, 'ran'))).toBe(false);
    });

    test.each([false, true])('when Forgegate is killed (network: %s)', async (network) => {
      const where = checkout();
      const program = await controller({ script: `${DAEMON}; sleep 600`, timeoutMs: 600_000, network, ...where });
      const parent = spawn(process.execPath, [program], { stdio: 'ignore', env: { ...env, TMPDIR: tempDir() } });
      await eventually(() => existsSync(join(where.cwd, 'started')));
      expect(isLocked(where.cwd)).toBe(true);
      parent.kill('SIGKILL');
      expect(await eventually(() => !isLocked(where.cwd))).toBe(true);
    });
  });
}

describeWith(['bwrap', 'prlimit'], 'with the network', () => {
  test('installs from the registry', async () => {
    const where = checkout({ 'package.json': JSON.stringify({ dependencies: { picomatch: '4' } }) });
    const script = 'npm install --package-lock-only --no-audit && npm ci --no-audit';
    expect(await run(await openSandbox(), script, { ...where, network: true })).toMatchObject({ exitCode: 0 });
    expect(existsSync(join(where.cwd, 'node_modules/picomatch/package.json'))).toBe(true);
  });
});
