import { readPolicy } from '../forge/facts/change.js';
import { fetchCommits, type Remote } from '../forge/git/remote.js';
import { Repository } from '../forge/git/repository.js';
import { readFiles } from '../forge/git/trees.js';
import { mergedRuns } from '../forge/memory/derive.js';
import { type Lesson, lessonFile, lessonPath } from '../forge/memory/lesson.js';
import { describeLesson, Lessons } from '../forge/memory/lessons.js';
import { runNamesIn } from '../forge/model/run-folder.js';
import { markdownBlock } from '../forge/report/escape.js';
import { explainFailure, NO_RETRY, type RepositoryClient, statusOf } from './client.js';
import { ensureBranch } from './ensure-branch.js';

/** Each is a write of its own, which GitHub signs. `forgegate memory learn` finds the rest. */
const MOST_LESSONS = 10;

/**
 * Proposes what the run of a merged branch has taught, and gives the pull request's number. A run gets one at most,
 * also when it is closed unmerged. Safe to call again after a failure.
 */
export async function openLessonsPull(
  { client, remote }: { client: RepositoryClient; remote: Remote },
  { base, merged }: { base: string; merged: string },
): Promise<number | undefined> {
  const { tip, lessons } = await findLessons(remote, base, merged);
  // How to set up is not worth a person's review by itself.
  const run = lessons.find(({ kind }) => kind !== 'setup')?.run;
  if (run === undefined) return undefined;
  const { octokit, owner, repo } = client;
  // No dash or slash before the number, or it would be taken for the run's own branch.
  const [branch, title] = [`forgegate/lessons.${run}`, `Remember what run ${run} taught`];
  try {
    const query = { owner, repo, head: `${owner}:${branch}`, state: 'all' } as const;
    if ((await octokit.request('GET /repos/{owner}/{repo}/pulls', query)).data.length > 0) return undefined;
    await ensureBranch(client, branch, tip);
    for (const lesson of lessons) await commitLesson(client, branch, lesson);
    const body = [
      'Once this is merged, later runs are given these lessons where they bear on the work. Reword any that is unclear, and delete any that should not steer them. A lesson expires with its test.',
      ...lessons.map((lesson) => markdownBlock(describeLesson(lesson))),
    ].join('\n\n');
    const pull = { owner, repo, head: branch, base, title, body };
    return (await octokit.request('POST /repos/{owner}/{repo}/pulls', { ...pull, ...NO_RETRY })).data.number;
  } catch (error) {
    if (statusOf(error) === undefined) throw error;
    throw explainFailure(error, "propose the run's lessons", 'contents: write, pull_requests: write');
  }
}

async function findLessons(remote: Remote, base: string, merged: string): Promise<{ tip: string; lessons: Lesson[] }> {
  const repo = await Repository.create();
  try {
    const [tip = ''] = await fetchCommits(repo, remote, [`refs/heads/${base}`]);
    const files = await readFiles(repo, tip);
    const policy = await readPolicy(files);
    const runs = policy.lessons.propose ? mergedRuns(files).filter((run) => runNamesIn(merged).includes(run)) : [];
    return { tip, lessons: (await new Lessons(files, policy.keys).unwritten(runs)).lessons.slice(0, MOST_LESSONS) };
  } finally {
    await repo.close();
  }
}

async function commitLesson({ octokit, owner, repo }: RepositoryClient, branch: string, lesson: Lesson): Promise<void> {
  const file = { owner, repo, path: lessonPath(lesson.id) };
  const isThere = await octokit.request('GET /repos/{owner}/{repo}/contents/{path}', { ...file, ref: branch }).then(
    () => true,
    (error: unknown) => {
      if (statusOf(error) === 404) return false;
      throw error;
    },
  );
  if (isThere) return;
  const content = Buffer.from(lessonFile(lesson)).toString('base64');
  const message = `Add the lesson ${lesson.id}`;
  await octokit.request('PUT /repos/{owner}/{repo}/contents/{path}', {
    ...file,
    branch,
    message,
    content,
    ...NO_RETRY,
  });
}
