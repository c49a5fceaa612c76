import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { describeWith } from '../../test/support/programs.js';
import { tempDir } from '../../test/support/temp.js';
import { openSandbox } from './bubblewrap.js';
import type { Command, CommandRunner } from './runner.js';
import { openRuntime } from './runtime.js';
import { MACOS } from './runtime-platforms.js';

const servers: Server[] = [];
afterAll(() => {
  for (const server of servers) server.close();
});

async function listen(answer: (path: string) => string | Buffer = () => 'reached') {
  const asked: string[] = [];
  const server = createServer(({ url = '' }, response) => {
    asked.push(url);
    response.end(answer(url));
  });
  servers.push(server);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { asked, host: `127.0.0.1:${(server.address() as AddressInfo).port}` };
}

const envWith = (domains?: string, more = {}) => ({
  PATH: process.env.PATH,
  HOME: tempDir(),
  FORGEGATE_ALLOWED_DOMAINS: domains,
  ...more,
});

function install(runner: CommandRunner, script: string, more: Partial<Command> = {}) {
  const cwd = more.cwd ?? tempDir();
  return runner.run({ script, cwd, writable: cwd, network: true, timeoutMs: 120_000, ...more });
}

describeWith(['bwrap', 'prlimit', 'socat', 'curl'], 'the list of domains', () => {
  test('lets the install step reach what is listed, and names what it refused', async () => {
    const [listed, other] = [await listen(), await listen()];
    const sandbox = await openSandbox(envWith(`example.test, ${listed.host}`));
    for (const curl of ['curl -fs', 'curl -fs --proxytunnel']) {
      expect(await install(sandbox, `${curl} http://${listed.host}`)).toMatchObject({ exitCode: 0, output: 'reached' });
      expect((await install(sandbox, `${curl} http://${other.host}`)).output).toBe(
        `\nThe sandbox refused ${other.host}: not in FORGEGATE_ALLOWED_DOMAINS.\n`,
      );
    }
    expect((await install(sandbox, `curl -s --noproxy '*' http://${other.host}`)).exitCode).toBe(7);
    expect((await install(sandbox, `curl -s http://${listed.host}`, { network: false })).exitCode).toBe(7);
    expect([listed.asked.length, other.asked.length]).toEqual([2, 0]);
  });

  test('with no list, as on macOS, the install step reaches any', async () => {
    const { host } = await listen();
    expect((await install(await openRuntime(envWith(), tempDir()), `curl -s http://${host}`)).output).toBe('reached');
  });

  test("matches names and wildcards, and goes through the operator's proxy without showing its password", async () => {
    // The upstream proxy answers everything itself, so no name is looked up.
    const upstream = await listen();
    const HTTP_PROXY = `http://user:proxy-password@${upstream.host}`;
    const sandbox = await openSandbox(envWith('one.test *.two.test', { HTTP_PROXY }));
    const names = ['one.test', 'a.one.test', 'a.two.test', 'nottwo.test', 'one.test.other.test'];
    const { output } = await install(sandbox, `env; for name in ${names.join(' ')}; do curl -s http://$name/; done`);
    expect(upstream.asked).toEqual(['http://one.test/', 'http://a.two.test/']);
    expect(output).not.toContain('proxy-password');
  });

  test('npm installs from a listed registry', async () => {
    const source = tempDir({ 'package/package.json': '{"name":"tiny","version":"1.0.0"}' });
    execFileSync('tar', ['czf', 'tiny.tgz', 'package'], { cwd: source });
    const registry = await listen((path): string | Buffer => {
      const version = { name: 'tiny', version: '1.0.0', dist: { tarball: `http://${registry.host}/tiny.tgz` } };
      if (path.endsWith('.tgz')) return readFileSync(join(source, 'tiny.tgz'));
      return JSON.stringify({ name: 'tiny', 'dist-tags': { latest: '1.0.0' }, versions: { '1.0.0': version } });
    });
    const HOME = tempDir({ '.npmrc': `registry=http://${registry.host}/` });
    const cwd = tempDir({ 'package.json': '{"dependencies":{"tiny":"1"}}' });
    const sandbox = await openSandbox(envWith(registry.host, { HOME }));
    expect(await install(sandbox, 'npm install --no-audit --no-update-notifier', { cwd })).toMatchObject({
      exitCode: 0,
    });
    expect(existsSync(join(cwd, 'node_modules/tiny/package.json'))).toBe(true);
  });
});

test.each(['https://example.test', '*', '*.com', ','])('"%s" is no list of domains', async (domains) => {
  await expect(openSandbox(envWith(domains))).rejects.toThrow(`holds "${domains}", which is not a domain`);
});

// Only the text of the profile can be checked on Linux.
test('the profile for macOS opens the loopback only to a command with sockets', async () => {
  const rules = { readConfig: { denyOnly: ['/'] }, writeConfig: { allowOnly: ['/work'], denyWithinAllow: [] } };
  const profile = (sockets: string[]) => MACOS.wrap({ command: 'true', ...rules, sockets, proxy: undefined });
  expect(await profile([])).toContain('/usr/bin/sandbox-exec');
  expect(await profile([])).not.toContain('(allow network');
  expect(await profile(['/work/model.sock'])).toContain('(remote unix-socket (subpath "/work/model.sock"))');
});
