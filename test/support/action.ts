import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { packageFile } from '../../forge/model/assets.js';
import type { Verdict } from '../../forge/model/verdict.js';
import { gitAuthorization } from '../../github/urls.js';
import type { FakeGitHub, FakeRepository } from './fake-github/index.js';
import { BARE_ENV } from './project.js';
import { tempDir } from './temp.js';

/** Never the synchronous kind here: the fake GitHub answers from this same process. */
export async function exec(file: string, args: string[], options: { cwd?: string; env?: NodeJS.ProcessEnv } = {}) {
  const result = await promisify(execFile)(file, args, { env: BARE_ENV, maxBuffer: 2 ** 26, ...options }).catch(
    (error) => error,
  );
  return { code: (result.code ?? 0) as number, stdout: result.stdout as string, stderr: result.stderr as string };
}

let bundle: Promise<string> | undefined;

/** Today's source, bundled into a folder from which no node_modules can be reached. */
function bundledAction(): Promise<string> {
  const dir = bundle === undefined ? tempDir() : '';
  bundle ??= exec(process.execPath, [packageFile('scripts/bundle-action.js'), dir]).then(({ code, stderr }) => {
    if (code !== 0) throw new Error(stderr);
    return join(dir, 'main.js');
  });
  return bundle;
}

/** What actions/checkout leaves with `persist-credentials: false`: one commit, and no branch. */
export async function shallowCheckout(repository: FakeRepository, ref: string): Promise<string> {
  const cwd = tempDir();
  const header = `http.extraHeader=Authorization: ${gitAuthorization(repository.actionsToken())}`;
  for (const args of [
    ['init', '--quiet'],
    ['remote', 'add', 'origin', repository.cloneUrl],
    ['-c', header, 'fetch', '--quiet', '--no-tags', '--depth=1', 'origin', `+${ref}:refs/remotes/checkout`],
    ['checkout', '--quiet', '--force', 'refs/remotes/checkout'],
  ]) {
    const { code, stderr } = await exec('git', args, { cwd });
    if (code !== 0) throw new Error(stderr);
  }
  return cwd;
}

interface Job {
  event: object;
  workspace: string;
  env?: NodeJS.ProcessEnv;
}

/** Runs the bundled Action in a process of its own, with the variables and files that a runner gives it. */
export async function runAction(github: FakeGitHub, repository: FakeRepository, { event, workspace, env }: Job) {
  const temp = tempDir({ 'event.json': JSON.stringify(event), output: '', summary: '' });
  const { code, stdout, stderr } = await exec(process.execPath, [await bundledAction()], {
    cwd: workspace,
    env: {
      ...BARE_ENV,
      GITHUB_EVENT_NAME: 'pull_request',
      GITHUB_EVENT_PATH: join(temp, 'event.json'),
      GITHUB_OUTPUT: join(temp, 'output'),
      GITHUB_STEP_SUMMARY: join(temp, 'summary'),
      GITHUB_WORKSPACE: workspace,
      GITHUB_REPOSITORY: repository.fullName,
      GITHUB_SERVER_URL: github.url,
      GITHUB_API_URL: github.apiUrl,
      RUNNER_TEMP: temp,
      INPUT_TOKEN: repository.actionsToken(),
      ...env,
    },
  });
  const written = readFileSync(join(temp, 'output'), 'utf8').matchAll(/^(\w+)<<(.+)\n(.*)\n\2$/gm);
  const outputs = Object.fromEntries([...written].map(([, name, , value]) => [name, value]));
  if (outputs.report === undefined) throw new Error(`The Action gave no verdict:\n${stdout}${stderr}`);
  const verdict: Verdict = JSON.parse(readFileSync(outputs.report, 'utf8'));
  // What the runner would obey: the lines outside every stop-commands fence.
  const commands = stdout
    .replace(/^::stop-commands::(.+)\n[\s\S]*?^::\1::\n/gm, '')
    .split('\n')
    .filter(Boolean);
  return { code, stdout, commands, outputs, verdict, summary: readFileSync(join(temp, 'summary'), 'utf8') };
}

export async function runActionOnPull(
  github: FakeGitHub,
  repository: FakeRepository,
  pull: number,
  env?: NodeJS.ProcessEnv,
) {
  const event = await repository.pullRequestEvent(pull);
  return runAction(github, repository, {
    event,
    workspace: await shallowCheckout(repository, `refs/pull/${pull}/merge`),
    env,
  });
}
