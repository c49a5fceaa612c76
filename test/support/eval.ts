import { join } from 'node:path';
import { chooseRunName } from '../../forge/pipeline/naming.js';
import { write } from './pipeline.js';
import { BUGGY_PROJECT, commit, FIXED_SOURCE, git, repositoryWith, testFile } from './project.js';
import { SPEC, TASKS } from './runs.js';
import { tempDir, writeFiles } from './temp.js';

type Files = Record<string, string>;

export const HIDDEN = {
  'test/hidden.test.js': testFile(
    "test('doubles five', () => assert.equal(double(5), 10));",
    "test('doubles below zero', () => assert.equal(double(-4), -8));",
  ),
};
/** Passes every test but the hidden one below zero. */
export const SLOPPY_SOURCE = 'export const double = (n) => Math.abs(n) * 2;\n';

const ISSUE = { title: 'Double is wrong', body: 'double(3) gives 5.', requestedBy: '' };
const RUN = chooseRunName(ISSUE, [], []);
export const EVAL_FOLDER = `.forge/runs/${RUN}`;

export const taggedTest = (title: string, check: string): string =>
  testFile(`test('AC-${RUN.split('-')[0]}.1 ${title}', () => assert.equal(${check}));`);

/** What each role writes to solve a task of `tasksWith`. */
export const WORK = {
  spec: [write(`${EVAL_FOLDER}/spec.md`, SPEC)],
  architect: [write(`${EVAL_FOLDER}/design.md`, 'Multiply.\n'), write(`${EVAL_FOLDER}/tasks.md`, TASKS)],
  tester: [write('test/three.test.js', taggedTest('three', 'double(3), 6'))],
  implementer: [write('src/double.js', FIXED_SOURCE)],
};

interface TaskParts {
  kind?: string;
  tests?: Files;
  solution?: Files;
  /** More of task.yml. */
  settings?: string;
}

/** A folder of tasks on the buggy project, which lies beside them. */
export function tasksWith(tasks: Record<string, TaskParts>, extra: Files = {}): string {
  const project = { ...BUGGY_PROJECT, ...extra };
  const [dir, repo] = [tempDir(), repositoryWith(project)];
  const patchOf = (files: Files): string => {
    git(repo, 'reset', '--quiet', '--hard', 'main');
    return `${git(repo, 'diff', 'main', commit(repo, files))}\n`;
  };
  writeFiles(join(dir, 'project'), project);
  for (const [id, parts] of Object.entries(tasks)) {
    const { kind = 'bug', tests = HIDDEN, solution = { 'src/double.js': FIXED_SOURCE }, settings = '' } = parts;
    writeFiles(join(dir, id), {
      'task.yml': `version: 1\nkind: ${kind}\nproject: ../project\n${settings}`,
      'issue.md': `# ${ISSUE.title}\n\n${ISSUE.body}\n`,
      'tests.patch': patchOf(tests),
      'solution.patch': patchOf(solution),
    });
  }
  return dir;
}
