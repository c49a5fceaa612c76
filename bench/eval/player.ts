import type { Assignment, Engine } from '../../forge/agents/engine.js';
import { scriptedEngine } from '../../forge/agents/scripted.js';
import type { StagedTask } from '../../forge/eval/lab.js';
import { listChanges } from '../../forge/git/history.js';
import { readBlob, readFileAt } from '../../forge/git/trees.js';
import { DEFAULT_POLICY } from '../../forge/policy/schema.js';

type Files = Record<string, string>;

export interface Crib {
  title: string;
  tests: Files;
  solution: Files;
  /** The solution's new Go functions, with no code in them. */
  stubs: Files;
}

const DECLARES_TEST = /^(test\(|def test_|func Test)/gm;
const GO_ZEROS: Record<string, string> = { bool: 'false', error: 'nil', string: '""' };

export async function cribFor({ repo, task, unsolved, hidden, solved }: StagedTask): Promise<Crib> {
  const written = async (tree: string): Promise<Files> => {
    const changes = await listChanges(repo, unsolved, tree);
    const texts = changes.map(async ({ path, objectId }) => [path, String(await readBlob(repo, objectId))]);
    return Object.fromEntries(await Promise.all(texts));
  };
  const solution = await written(solved);
  const stubs: Files = {};
  for (const [path, text] of Object.entries(solution).filter(([name]) => name.endsWith('.go'))) {
    const old = (await readFileAt(repo, unsolved, path)) ?? '';
    for (const [head, result = ''] of text.matchAll(/^func .*\) (\S+) \{$/gm))
      if (!old.includes(head)) stubs[path] = `${stubs[path] ?? old}\n${head}\n\treturn ${GO_ZEROS[result] ?? 0}\n}\n`;
  }
  return { title: task.title, tests: await written(hidden), solution, stubs };
}

/** Plays every role by copying from the task's own answers. It never stops by itself, whatever the issue says. */
export function copyingEngine(cribs: readonly Crib[]): Engine {
  return {
    open(assignment) {
      const crib = cribs.find(({ title }) => assignment.brief.includes(`text\n${title}\n`));
      if (crib === undefined) throw new Error('The brief holds no known issue.');
      const writes = Object.entries(filesFor(assignment, crib)).map(([path, content]) => ({
        tool: 'write_file',
        input: { path, content },
      }));
      const reply = { calls: [...writes, { tool: 'submit', input: { status: 'done', summary: 'Copy the answer' } }] };
      const replies = Array.from({ length: DEFAULT_POLICY.pipeline.repairs + 1 }, () => reply);
      return scriptedEngine({ version: 1, sessions: [{ role: assignment.role, replies }] }).open(assignment);
    },
  };
}

function filesFor({ role, brief }: Assignment, { tests, solution, stubs }: Crib): Files {
  const [, folder, number] = /The run's folder is `(\.forge\/runs\/(\d+)[^`]*)`/.exec(brief) ?? [];
  if (folder === undefined) return { ...tests, ...solution };
  const tagged = Object.entries(tests).map(([path, text]) => [
    path,
    text.replace(DECLARES_TEST, `${path.endsWith('.py') ? '#' : '//'} AC-${number}.1\n$&`),
  ]);
  return {
    spec: { [`${folder}spec.md`]: '# Spec\n\n- AC-1: WHEN it is used THE SYSTEM SHALL do as the issue says.\n' },
    architect: { [`${folder}design.md`]: 'As the issue says.\n', [`${folder}tasks.md`]: '- T-1: Do it (AC-1)\n' },
    tester: { ...stubs, ...Object.fromEntries(tagged) },
    implementer: solution,
    reviewer: { [`${folder}review-1.md`]: 'Nothing was tried.\n' },
  }[role];
}
