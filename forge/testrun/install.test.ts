import { chmodSync, existsSync, lstatSync, mkdirSync, readdirSync, realpathSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { tempDir, writeFiles } from '../../test/support/temp.js';
import { checkoutOf, type Files, manifest, recordingContext, testSettings } from '../../test/support/testrun.js';
import type { TestSettings } from '../policy/schema.js';
import { hostRunner } from '../sandbox/host.js';
import { copyBorrowed } from './dependencies/copy.js';
import { installDependencies } from './install.js';

const installed = (name: string, version: string, fields: object = {}): Files => ({
  [`node_modules/${name}/package.json`]: JSON.stringify({ name, version, ...fields }),
  [`node_modules/${name}/index.js`]: `module.exports = '${version}';`,
});
const app = manifest({ dependencies: { dep: '^1.0.0' } });
const npmLock = (packages: object): Files => ({ 'package-lock.json': JSON.stringify({ packages }) });

function link(dir: string, path: string, target: string): void {
  mkdirSync(dirname(join(dir, path)), { recursive: true });
  symlinkSync(target, join(dir, path));
}

/** The package managers on its PATH are scripts, so that nothing is fetched. */
async function install(
  files: Files,
  donors: string[],
  settings: Partial<TestSettings> = {},
  programs: Files = { npm: 'echo 11.0.0' },
) {
  const bin = tempDir(Object.fromEntries(Object.entries(programs).map(([name, text]) => [name, `#!/bin/sh\n${text}`])));
  for (const name of Object.keys(programs)) chmodSync(join(bin, name), 0o755);
  symlinkSync('/bin/sh', join(bin, 'sh'));
  const checkout = checkoutOf(files);
  const context = recordingContext(hostRunner({ PATH: bin }));
  const result = await installDependencies(checkout, { settings: testSettings(settings), donors }, context);
  const commands = context.events.flatMap((event) => (event.type === 'command' ? [event.command] : []));
  const notices = context.events.flatMap((event) => (event.type === 'notice' ? [event.text] : [])).join('\n');
  return { ...result, dir: checkout.dir, commands, notices };
}

describe('reusing an install', () => {
  test('links packages, leaves out caches and build output, and shows only node_modules', async () => {
    const donor = tempDir({ ...app, ...installed('dep', '1.2.0'), 'node_modules/.cache/x': '', 'dist/old.js': '' });
    const first = await install(app, [tempDir(), donor]);
    expect(first).toMatchObject({ readable: [join(donor, 'node_modules')], commands: [] });
    expect(lstatSync(join(first.dir, 'node_modules')).isDirectory()).toBe(true);
    expect(readdirSync(join(first.dir, 'node_modules'))).toEqual(['dep']);
    expect(existsSync(join(first.dir, 'dist'))).toBe(false);

    const second = await install(app, [first.dir]);
    expect(second).toMatchObject({ readable: [join(donor, 'node_modules')], commands: [] });
  });

  const workspace = {
    ...manifest({ workspaces: ['packages/*'] }),
    'packages/lib/package.json': '{"name":"@x/lib","dependencies":{"dep":"^2.0.0"}}',
    'packages/lib/cli.js': '',
  };
  function workspaceDonor(extra: Files = {}): string {
    const donor = tempDir({ ...workspace, ...extra });
    writeFiles(join(donor, 'packages/lib'), installed('dep', '2.0.0'));
    link(donor, 'node_modules/@x/lib', '../../packages/lib');
    link(donor, 'node_modules/.bin/lib', '../@x/lib/cli.js');
    return donor;
  }

  test('points workspace packages and their programs at the checkout', async () => {
    const donor = workspaceDonor();
    const first = await install(workspace, [donor]);
    for (const { dir, readable } of [first, await install(workspace, [first.dir])]) {
      expect(realpathSync(join(dir, 'node_modules/@x/lib'))).toBe(join(dir, 'packages/lib'));
      expect(realpathSync(join(dir, 'node_modules/.bin/lib'))).toBe(join(dir, 'packages/lib/cli.js'));
      expect(existsSync(join(dir, 'packages/lib/node_modules/dep/index.js'))).toBe(true);
      expect(readable).toEqual([join(donor, 'packages/lib/node_modules')]);
    }
  });

  test("is refused when a dependency would load the donor's workspace package", async () => {
    const donor = workspaceDonor(installed('plugin', '1.0.0', { peerDependencies: { '@x/lib': '*' } }));
    expect((await install(workspace, [donor])).notices).toContain('plugin would load @x/lib');
  });

  const locked = {
    ...app,
    ...npmLock({ 'node_modules/dep': { version: '1.2.0' }, 'node_modules/deep': { version: '3.0.0' } }),
  };
  const local = manifest({ dependencies: { dep: 'file:./dep' } });
  const withScript = manifest({ dependencies: { dep: '1' }, scripts: { postinstall: 'prisma generate' } });
  test.each([
    ['other dependencies', app, { ...manifest({ dependencies: { dep: '*' } }), ...installed('dep', '1.2.0') }],
    ['dep is not installed', app, { ...app, ...installed('other', '1.0.0') }],
    ['dep 0.9.0 installed', app, { ...app, ...installed('dep', '0.9.0') }],
    ['package-lock.json differs', locked, { ...app, ...npmLock({}), ...installed('dep', '1.2.0') }],
    [
      'deep is not the locked version',
      locked,
      { ...locked, ...installed('dep', '1.2.0'), ...installed('deep', '2.0.0') },
    ],
    ['patches/dep.patch differs', { ...app, 'patches/dep.patch': 'new' }, { ...app, ...installed('dep', '1.2.0') }],
    ["copy of the project's own files", local, { ...local, ...installed('dep', '1.0.0') }],
    ['postinstall script has to run', withScript, { ...withScript, ...installed('dep', '1.0.0') }],
  ])('is refused: %s', async (reason, files, donorFiles) => {
    const result = await install(files, [tempDir(donorFiles)]);
    expect(result.notices).toContain(reason);
    expect(result).toMatchObject({ readable: [], commands: [expect.stringMatching(/^npm (ci|install)/)] });
  });

  test('runs the part of prepare that builds', async () => {
    const files = manifest({
      dependencies: { dep: '1' },
      scripts: { prepare: 'husky && npm run build', build: ': > out.js' },
    });
    const result = await install(files, [tempDir({ ...files, ...installed('dep', '1.0.0') })]);
    expect(result.commands).toEqual(['true && : > out.js']);
    expect(existsSync(join(result.dir, 'out.js'))).toBe(true);
  });

  test('gives way to a real install when prepare fails', async () => {
    const files = manifest({ dependencies: { dep: '1' }, scripts: { prepare: 'false' } });
    const donor = tempDir({ ...files, ...installed('dep', '1.0.0') });
    const result = await install(files, [donor]);
    expect(result.commands).toEqual(['false', expect.stringContaining('npm install')]);
    expect(existsSync(join(result.dir, 'node_modules'))).toBe(false);
    expect(existsSync(join(donor, 'node_modules/dep/index.js'))).toBe(true);
  });

  test("can become a copy that keeps the shape of pnpm's store", async () => {
    const donor = tempDir(app);
    writeFiles(join(donor, 'node_modules/.pnpm/dep@1'), installed('dep', '1.0.0'));
    writeFiles(join(donor, 'node_modules/.pnpm/deep@2'), installed('deep', '2.0.0'));
    link(donor, 'node_modules/.pnpm/dep@1/node_modules/deep', '../../deep@2/node_modules/deep');
    link(donor, 'node_modules/dep', '.pnpm/dep@1/node_modules/dep');
    const { dir, readable } = await install(app, [donor]);
    await copyBorrowed(dir, readable);

    const dep = realpathSync(join(dir, 'node_modules/dep'));
    expect(dep).toBe(join(dir, 'node_modules/.pnpm/dep@1/node_modules/dep'));
    expect(realpathSync(join(dep, '../deep'))).toBe(join(dir, 'node_modules/.pnpm/deep@2/node_modules/deep'));
    expect(existsSync(join(donor, 'node_modules/dep/index.js'))).toBe(true);
  });

  test('covers a package in a folder of its own', async () => {
    const files = { 'web/package.json': app['package.json'] ?? '' };
    const donor = tempDir(files);
    writeFiles(join(donor, 'web'), installed('dep', '1.0.0'));
    expect((await install(files, [donor])).readable).toEqual([join(donor, 'web/node_modules')]);
  });
});

describe('installing', () => {
  const managers = { npm: 'echo 11.0.0', pnpm: 'echo 10.0.0', yarn: 'echo 4.0.0', bun: 'echo 1.0.0' };
  test.each([
    [{ 'package-lock.json': '{}' }, 'npm ci'],
    [{}, 'npm install'],
    [{ 'pnpm-lock.yaml': '' }, 'pnpm install --frozen-lockfile'],
    [{ 'yarn.lock': '' }, 'yarn install --frozen-lockfile'],
    [{ 'yarn.lock': '\n__metadata:\n' }, 'yarn install --immutable'],
    [{ 'bun.lock': '' }, 'bun install --frozen-lockfile'],
    [
      { 'yarn.lock': '', ...manifest({ packageManager: 'pnpm@10.0.0', dependencies: { a: '1' } }) },
      'pnpm install --no-lockfile',
    ],
  ])('%j uses %s', async (files, command) => {
    expect((await install({ ...app, ...files }, [], {}, managers)).commands).toEqual([
      expect.stringContaining(command),
    ]);
  });

  test('does nothing without dependencies, or when told not to', async () => {
    expect((await install(manifest({ scripts: { prepare: 'husky' } }), [])).commands).toEqual([]);
    expect((await install({ 'main.go': '' }, [])).commands).toEqual([]);
    expect((await install(app, [], { install: false })).commands).toEqual([]);
  });

  test("falls back to Corepack, with a release that reads the lockfile's format", async () => {
    const corepack = '[ "$1" = pnpm@8 ] && echo 8.0.0';
    const result = await install({ ...app, 'pnpm-lock.yaml': "lockfileVersion: '6.0'" }, [], {}, { corepack });
    expect(result).toMatchObject({ notices: 'Using pnpm 8.0.0 through Corepack.' });
    expect(result.failure).toBeUndefined();
  });

  test('a missing program is an error, and a failing install is a result', async () => {
    await expect(install({ ...app, 'yarn.lock': '' }, [])).rejects.toMatchObject({
      fix: expect.stringContaining('Install yarn'),
    });
    await expect(install(app, [], { install: 'poetry install' })).rejects.toMatchObject({ name: 'ForgeError' });
    const failed = await install(app, [], { install: 'echo no such version; exit 1' });
    expect(failed.failure).toMatchObject({ step: 'install', exitCode: 1, output: 'no such version\n' });
    expect((await install({ 'package.json': '{' }, [])).failure?.output).toContain('package.json cannot be read');
  });
});
