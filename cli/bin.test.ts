import { packageFile } from '../forge/model/assets.js';
import { exec } from '../test/support/action.js';
import { BARE_ENV, BUGGY_PROJECT, commit, FIXED_SOURCE, repositoryWith } from '../test/support/project.js';

// Imported on demand, a bundled CommonJS package has no named exports. Tests of the source cannot see that.
test('the built bin reads a pnpm workspace file', async () => {
  const dir = repositoryWith({ ...BUGGY_PROJECT, 'pnpm-workspace.yaml': 'onlyBuiltDependencies: []\n' });
  commit(dir, { 'src/double.js': FIXED_SOURCE });
  const args = [packageFile('dist/cli.js'), 'check', '--base', 'main', '--gate', 'done', '--json'];
  const { stdout } = await exec(process.execPath, args, { cwd: dir, env: BARE_ENV });
  expect(JSON.parse(stdout)).toMatchObject({ verdict: 'pass', gates: [{ summary: '1 passed' }] });
});
