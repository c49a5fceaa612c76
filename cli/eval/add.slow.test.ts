import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { HIDDEN } from '../../test/support/eval.js';
import { gitFolder } from '../../test/support/fake-github/fixtures.js';
import { startFakeGitHub } from '../../test/support/fake-github/index.js';
import {
  BUGGY_PROJECT,
  commit,
  FIXED_SOURCE,
  forgegate,
  git,
  manifest,
  repositoryWith,
  testFile,
} from '../../test/support/project.js';
import { tempDir, writeFiles } from '../../test/support/temp.js';

const FIX = { 'src/double.js': FIXED_SOURCE };
const issueOf = (tasks: string, id: string) => readFileSync(join(tasks, id, 'issue.md'), 'utf8');

test('the latest changes become tasks offline, those that prove nothing are skipped, and none is written over', async () => {
  const [dir, tasks] = [repositoryWith(BUGGY_PROJECT), join(tempDir(), 'my tasks')];
  commit(dir, HIDDEN);
  commit(dir, { ...FIX, '.gitignore': 'dist\n' });
  git(dir, 'switch', '--quiet', 'main');
  git(dir, 'merge', '--quiet', '--no-ff', 'work', '-m', 'Merge pull request #4 from acme/work\n\nMend double');
  const green = { 'test/more.test.js': testFile("test('one', () => assert.equal(double(1), 2));") };
  const idle = commit(dir, { ...green, 'src/double.js': `// Twice.\n${FIXED_SOURCE}` }).slice(0, 7);
  commit(dir, { 'README.md': 'Numbers.\n' });
  const add = (...flags: string[]) => forgegate(dir, ['eval', 'add', '--tasks', tasks, '--no-sandbox', ...flags]);

  const { code, stdout } = await add('--last', '5', '--json');
  expect([code, JSON.parse(stdout).tasks]).toEqual([
    0,
    [
      { task: `commit-${idle}`, status: 'skipped', problem: expect.stringContaining('No hidden test fails') },
      { task: 'pr-4', status: 'added', text: 'commit message' },
    ],
  ]);
  expect([readdirSync(tasks), issueOf(tasks, 'pr-4')]).toEqual([['pr-4'], '# Mend double\n']);
  expect(readFileSync(join(tasks, 'pr-4/setup.patch'), 'utf8')).toContain('+dist');
  expect((await forgegate(tempDir(), ['eval', '--validate', '--tasks', tasks, '--no-sandbox'])).stdout).toContain(
    '2 red before',
  );

  writeFiles(tasks, { 'pr-4/issue.md': '# In my own words\n' });
  expect((await add('--commit', 'main~2')).stdout).toContain('1 there already');
  expect(issueOf(tasks, 'pr-4')).toBe('# In my own words\n');
  expect(await add('--commit', 'main')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('adds or changes no test'),
  });
  expect(await add('--pr', '4')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('needs a remote named origin'),
  });
  expect(git(dir, 'status', '--porcelain')).toBe('');
});

test.each(['merge', 'squash', 'rebase'])(
  'a pull request that landed by %s gives its whole change and its issue',
  async (method) => {
    const github = await startFakeGitHub();
    try {
      const repository = await github.createRepository({ from: await gitFolder(BUGGY_PROJECT) });
      const issue = repository.openIssue({ title: 'double(5) is 7', body: 'It should be 10.' });
      await repository.push('fix', HIDDEN, { message: 'Test it' });
      await repository.push('fix', FIX, { message: 'Multiply' });
      const { number } = await repository.openPull({ head: 'fix', title: 'Use * for +', body: `Fixes #${issue}` });
      const [dir, tasks] = [tempDir(), tempDir()];
      const env = { GITHUB_API_URL: github.apiUrl, GITHUB_TOKEN: repository.actionsToken() };
      const add = () => forgegate(dir, ['eval', 'add', '--tasks', tasks, '--no-sandbox', '--pr', `${number}`], env);
      const gitDir = await repository.git('rev-parse', '--absolute-git-dir');
      git(dir, 'clone', '--quiet', gitDir, '.');
      git(dir, 'remote', 'set-url', 'origin', repository.cloneUrl);
      expect((await add()).stderr).toContain('is not merged');

      await repository.push('main', { 'README.md': 'Moved on.\n' });
      await repository.merge(number, { method });
      expect((await add()).stderr).toContain('git fetch');
      git(dir, 'pull', '--quiet', gitDir, 'main');
      expect((await add()).code).toBe(0);
      expect(issueOf(tasks, `pr-${number}`)).toBe('# double(5) is 7\n\nIt should be 10.\n');
      expect(readFileSync(join(tasks, `pr-${number}/solution.patch`), 'utf8').match(/^\+\+\+ .*/gm)).toEqual([
        '+++ b/src/double.js',
      ]);
    } finally {
      await github.stop();
    }
  },
);

test("a change from before the policy is tested as today's policy says, and takes none of its other rules", async () => {
  const [dir, tasks] = [repositoryWith({ ...BUGGY_PROJECT, 'package.json': manifest('./hidden-runner') }), tempDir()];
  commit(dir, { ...HIDDEN, ...FIX });
  const add = () => forgegate(dir, ['eval', 'add', '--tasks', tasks, '--no-sandbox', '--commit', 'HEAD']);
  expect(await add()).toMatchObject({ code: 1, stderr: expect.stringContaining('starts no runner') });

  writeFiles(dir, { '.github/forge.yml': 'test: { command: node --test }\nchecks: { lint: ./newer-script }\n' });
  expect((await add()).code).toBe(0);
  expect(readFileSync(join(tasks, readdirSync(tasks)[0], 'setup.patch'), 'utf8')).not.toContain('newer-script');
});
