import { spawn } from 'node:child_process';
import { mkdir, writeFile } from 'node:fs/promises';
import { devNull } from 'node:os';
import { join } from 'node:path';
import { isPull, type Pull, type Repository } from './state.js';

const ENVIRONMENT = {
  PATH: process.env.PATH,
  GIT_CONFIG_GLOBAL: devNull,
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_TERMINAL_PROMPT: '0',
  GIT_AUTHOR_NAME: 'GitHub',
  GIT_AUTHOR_EMAIL: 'noreply@github.invalid',
  GIT_COMMITTER_NAME: 'GitHub',
  GIT_COMMITTER_EMAIL: 'noreply@github.invalid',
};

const REFUSE_WORKFLOWS = `#!/bin/sh
[ -n "$MAY_WRITE_WORKFLOWS" ] && exit 0
while read -r old new ref; do
  case "$new" in *[!0]*) ;; *) continue ;; esac
  file=$(git log --format= --name-only "$new" --not --all -- .github/workflows | grep . | head -n 1)
  [ -z "$file" ] && continue
  echo "refusing to allow a GitHub App to create or update workflow \\\`$file\\\` without \\\`workflows\\\` permission" >&2
  exit 1
done
`;

/** Never synchronous: the server and the tests that talk to it share one event loop. */
export function gitBytes(
  cwd: string,
  args: string[],
  options: { env?: NodeJS.ProcessEnv; stdin?: Buffer } = {},
): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const child = spawn('git', args, { cwd, env: { ...ENVIRONMENT, ...options.env } });
    const stdout: Buffer[] = [];
    const stderr: Buffer[] = [];
    child.stdout.on('data', (chunk: Buffer) => stdout.push(chunk));
    child.stderr.on('data', (chunk: Buffer) => stderr.push(chunk));
    child.on('error', reject);
    child.on('close', (code) => {
      if (code === 0) resolve(Buffer.concat(stdout));
      else reject(new Error(`git ${args.join(' ')}: ${Buffer.concat(stderr)}`));
    });
    // Git may exit without reading its input; the exit code tells how it went.
    child.stdin.on('error', () => undefined).end(options.stdin);
  });
}

export async function git(cwd: string, ...args: string[]): Promise<string> {
  return (await gitBytes(cwd, args)).toString().trim();
}

export async function cloneBare(from: string, gitDir: string): Promise<void> {
  const settings = ['uploadpack.allowAnySHA1InWant=true', 'uploadpack.allowFilter=true', 'receive.hideRefs=refs/pull'];
  await git(from, 'clone', '--quiet', '--bare', ...settings.flatMap((setting) => ['-c', setting]), from, gitDir);
  await mkdir(join(gitDir, 'hooks'), { recursive: true });
  await writeFile(join(gitDir, 'hooks', 'pre-receive'), REFUSE_WORKFLOWS, { mode: 0o755 });
}

export function branchTip(repository: Repository, branch: string): Promise<string | undefined> {
  return git(repository.gitDir, 'rev-parse', '--verify', `refs/heads/${branch}`).catch(() => undefined);
}

/** Points `refs/pull/N/head` at the branch and makes the test merge, whose first parent is the base. */
export async function refreshPull(repository: Repository, pull: Pull): Promise<void> {
  const { gitDir } = repository;
  const [head, base] = await Promise.all([branchTip(repository, pull.head), branchTip(repository, pull.base)]);
  if (head === undefined || base === undefined) {
    pull.state = 'closed';
    return;
  }
  if (head === pull.headSha && base === pull.baseSha) return;

  const tree = await git(gitDir, 'merge-tree', '--write-tree', base, head).catch(() => undefined);
  const message = `Merge ${head} into ${base}`;
  const merge =
    tree === undefined ? null : await git(gitDir, 'commit-tree', tree, '-p', base, '-p', head, '-m', message);
  const mergeRef = `refs/pull/${pull.number}/merge`;
  await git(gitDir, 'update-ref', `refs/pull/${pull.number}/head`, head);
  await git(gitDir, 'update-ref', ...(merge === null ? ['-d', mergeRef] : [mergeRef, merge]));
  Object.assign(pull, { headSha: head, baseSha: base, mergeSha: merge });
}

export async function refreshPulls(repository: Repository): Promise<void> {
  for (const pull of repository.issues.filter(isPull)) {
    if (pull.state === 'open') await refreshPull(repository, pull);
  }
}
