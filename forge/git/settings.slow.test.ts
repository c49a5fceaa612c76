import { execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { startMockModel } from '../../test/support/mock-model.js';
import { scriptWith } from '../../test/support/pipeline.js';
import { BARE_ENV, BUGGY_PROJECT, commit, FIXED_SOURCE, git, repositoryWith } from '../../test/support/project.js';
import { POLICY, RUN, SECRET } from '../../test/support/runs.js';
import { tempDir, writeFiles } from '../../test/support/temp.js';
import { packageFile } from '../model/assets.js';
import { runNumber } from '../model/run-folder.js';
import { chooseRunName } from '../pipeline/naming.js';
import { editTree } from './edit-tree.js';
import { unifiedDiff, writeScratchCommit } from './history.js';
import { fetchBranches, pushBranch } from './remote.js';
import { Repository } from './repository.js';

const HOOKS = `pre-commit prepare-commit-msg commit-msg post-commit post-checkout post-merge post-index-change pre-push
  pre-receive update post-receive post-update push-to-checkout reference-transaction pre-auto-gc`.split(/\s+/);

/** Every program that a setting can name, each of which leaves a file of its name in `marks`. */
function markers() {
  const [marks, programs] = [tempDir(), tempDir()];
  const program = (name, then = '') => {
    writeFileSync(join(programs, name), `#!/bin/sh\ntouch ${marks}/${name}\n${then}\n`);
    chmodSync(join(programs, name), 0o755);
    return join(programs, name);
  };
  for (const hook of HOOKS) program(hook);
  const config = `
    [core]
      hooksPath = ${programs}
      fsmonitor = ${program('fsmonitor', 'exit 1')}
      alternateRefsCommand = ${program('alternate-refs')}
      pager = ${program('pager', 'cat')}
      autocrlf = true
    [filter "x"]
      clean = ${program('clean', 'cat')}
      smudge = ${program('smudge', 'cat')}
      required = true
    [filter "y.z"]
      process = ${program('process', 'exit 1')}
    [diff]
      external = ${program('external-diff')}
    [diff "x"]
      textconv = ${program('textconv', 'cat "$1"')}
    [merge "x"]
      driver = ${program('merge')}
    [commit]
      gpgSign = true
    [gpg]
      program = ${program('gpg')}
    [uploadpack]
      packObjectsHook = ${program('pack-objects', 'exec "$@"')}
    [transfer]
      hideRefs = refs/heads/forge
    [alias]
      push = !${program('alias')}
      read-tree = !${program('alias')}
      receive-pack = !${program('alias')}
  `;
  writeFiles(programs, { included: config, config: `[include]\n  path = ${programs}/included\n` });
  return { config: join(programs, 'config'), programs, ran: () => readdirSync(marks) };
}

test('a whole run starts no program that the repository, the user or the environment sets for git', async () => {
  const attributes = '* filter=x diff=x merge=x ident export-ignore\n*.json filter=y.z\n';
  const dir = repositoryWith({ ...BUGGY_PROJECT, ...POLICY, '.gitattributes': attributes });
  const { config, programs, ran } = markers();
  git(dir, 'config', 'include.path', config);
  writeFiles(dir, { '.git/objects/info/alternates': `${repositoryWith({})}/.git/objects\n`, 'untracked.js': '' });
  execFileSync('cp', ['-r', programs, join(dir, '.git/hooks')]);
  const home = tempDir({ '.gitconfig': readFileSync(config, 'utf8') });
  const run = chooseRunName({ title: 'Double is wrong', body: '', requestedBy: '' }, [], []);
  const script = JSON.stringify(scriptWith())
    .replaceAll(RUN, run)
    .replaceAll('AC-7.', `AC-${runNumber(run)}.`);
  const model = await startMockModel(JSON.parse(script));
  const env = {
    PATH: BARE_ENV.PATH,
    ...model.env.anthropic,
    HOME: home,
    FORGEGATE_SECRET: SECRET,
    GIT_CONFIG_SYSTEM: config,
    GIT_CONFIG_PARAMETERS: `'include.path'='${config}'`,
    GIT_CONFIG_COUNT: '1',
    GIT_CONFIG_KEY_0: 'include.path',
    GIT_CONFIG_VALUE_0: config,
    GIT_TEMPLATE_DIR: join(dir, '.git'),
  };
  const task = ['run', 'Double is wrong', '--no-sandbox', '--json'];
  const running = promisify(execFile)(process.execPath, [packageFile('dist/cli.js'), ...task], { cwd: dir, env });
  const { stdout } = await running.finally(model.close);

  expect(JSON.parse(stdout).outcome).toBe('ready');
  expect(ran()).toEqual([]);
  expect(git(dir, 'cat-file', 'blob', `forge/${run}:src/double.js`)).toBe(FIXED_SOURCE.trim());
  // Plain git does start them.
  git(dir, '-c', 'filter.y.z.process=', 'add', 'untracked.js');
  git(repositoryWith({}), '-c', 'core.hooksPath=none', 'push', '--quiet', dir, 'main:refs/tags/plain');
  expect(ran()).toEqual(expect.arrayContaining(['clean', 'fsmonitor', 'pre-receive', 'alternate-refs']));
});

describe('a repository of our own', () => {
  let repo: Repository;
  let dir: string;
  let base: string;
  let change: string;
  const push = (branch, url = dir) => pushBranch(repo, { url }, { branch, commit: change, expected: undefined });
  beforeEach(async () => {
    dir = repositoryWith({ 'a.js': 'old\n' });
    base = commit(dir, { '.gitattributes': '* -diff\n' });
    repo = await Repository.create();
    await fetchBranches(repo, { url: dir }, ['work']);
    change = await writeScratchCommit(repo, await editTree(repo, base, { 'a.js': 'new\n' }), [base]);
  });
  afterEach(() => repo.close());

  test('shows a file that attributes would hide', async () => {
    expect(await unifiedDiff(repo, base, change)).toContain('+new');
  });

  test('runs no hook behind a file: URL, and never writes to the working tree', async () => {
    const { programs, ran } = markers();
    git(dir, 'config', 'core.hooksPath', programs);
    git(dir, 'config', 'receive.denyCurrentBranch', 'updateInstead');
    await push('other', `file://${dir}`);
    await expect(pushBranch(repo, { url: dir }, { branch: 'work', commit: change, expected: base })).rejects.toThrow(
      'checked out',
    );
    expect([ran(), git(dir, 'rev-parse', 'other')]).toEqual([[], change]);
  });

  /** A git that has locked the branch, as the receiving end of a push has just before it is done. */
  async function lockHolder() {
    const child = spawn('git', ['update-ref', '--stdin'], { cwd: dir, env: BARE_ENV });
    child.stdin.write(`start\ncreate refs/heads/forge/x ${base}\nprepare\n`);
    for (let said = ''; !said.includes('prepare: ok'); ) said += await once(child.stdout, 'data');
    return child;
  }

  test('pushes past the lock of a git that was killed', async () => {
    const child = await lockHolder();
    child.kill('SIGKILL');
    await once(child, 'close');
    expect(existsSync(join(dir, '.git/refs/heads/forge/x.lock'))).toBe(true);
    await push('forge/x');
    expect(git(dir, 'rev-parse', 'forge/x')).toBe(change);
  });

  test('waits for the lock of a git that is at work, and leaves what that wrote', async () => {
    const child = await lockHolder();
    setTimeout(() => child.stdin.end('commit\n'), 1000);
    await expect(push('forge/x')).rejects.toThrow('Someone else moved');
    expect(git(dir, 'rev-parse', 'forge/x')).toBe(base);
  });
});
