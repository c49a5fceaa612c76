import { cpSync, existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { packageFile } from '../forge/model/assets.js';
import { GATE_NAMES } from '../forge/model/rules.js';
import { exec } from './support/action.js';
import { describeWith } from './support/programs.js';
import { commit, git } from './support/project.js';
import { tempDir } from './support/temp.js';

describeWith(['npm'], 'installed outside the checkout', () => {
  const env = { ...process.env, npm_config_local_prefix: undefined };
  let source: string;

  async function npm(cwd: string, ...args: string[]) {
    const { code, stderr } = await exec('npm', args, { cwd, env });
    if (code !== 0) throw new Error(stderr);
  }

  // A copy, since packing rebuilds dist/ under the other tests' feet.
  beforeAll(() => {
    source = tempDir();
    const root = packageFile('.');
    for (const path of git(root, 'ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0')) {
      if (path !== '' && existsSync(join(root, path))) cpSync(join(root, path), join(source, path));
    }
    git(source, 'init', '--quiet');
    commit(source, {});
  });

  async function expectToWork(specifier: string) {
    const home = tempDir({ 'package.json': '{ "private": true }' });
    await npm(home, 'install', '--prefer-offline', specifier);
    const [bin, dir] = [join(home, 'node_modules/.bin/forgegate'), tempDir()];
    expect(await exec(bin, ['demo', '--dir', dir], { cwd: home })).toMatchObject({ code: 0, stderr: '' });
    const { code, stdout } = await exec(bin, ['check', '--json'], { cwd: dir });
    expect([code, JSON.parse(stdout).gates]).toMatchObject([0, GATE_NAMES.map((gate) => ({ gate, status: 'pass' }))]);
  }

  test("from npm pack's tarball, demo and check work", async () => {
    const out = tempDir();
    await npm(source, 'ci', '--prefer-offline');
    expect(existsSync(join(source, 'dist/cli.js'))).toBe(true);
    await npm(source, 'pack', '--pack-destination', out);
    await expectToWork(join(out, readdirSync(out)[0] as string));
  });

  test('from a git URL, demo and check work', () => expectToWork(`git+file://${source}`));
});
