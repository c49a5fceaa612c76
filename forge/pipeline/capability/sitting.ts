import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import type { Engine, Submission } from '../../agents/engine.js';
import { RUN_TESTS } from '../../agents/external/report.js';
import { defineTool } from '../../agents/tools/define.js';
import { workspaceTools } from '../../agents/tools/workspace.js';
import { DRAFT_FILES } from '../../capabilities/drafts.js';
import { packageFile } from '../../model/assets.js';
import { ForgeError } from '../../model/errors.js';
import type { RunEvent } from '../../model/events.js';
import type { Stop } from '../../model/roles.js';
import { makeScratchFolder, removeScratchFolder } from '../../model/scratch.js';
import type { Policy } from '../../policy/schema.js';
import type { Books } from '../../runs/books.js';
import type { CommandRunner } from '../../sandbox/runner.js';
import { outOfTime } from '../agent-stage.js';
import { pauser } from '../pause.js';

const PARTS = {
  implementer: { stage: 'implement', prompt: 'capability-writer', writes: [DRAFT_FILES.source, DRAFT_FILES.outline] },
  reviewer: { stage: 'review', prompt: 'capability-reviewer', writes: [DRAFT_FILES.challenge] },
} as const;

export interface Workshop {
  engine: Engine;
  /** For an engine that is a program of its own. */
  runner: CommandRunner;
  policy: Policy;
  books: Books;
  signal?: AbortSignal;
  emit(event: RunEvent): void;
}

interface Part {
  role: keyof typeof PARTS;
  brief: string;
  files: Record<string, string>;
  /** What `run_tests` says of the folder. */
  test(dir: string): Promise<string>;
}

export interface Sitting {
  dir: string;
  /** The role and its model, for the record. */
  name: string;
  /** Resolves when the role submits its work as done, and rejects with `RoleStopped` otherwise. */
  work(feedback?: string): Promise<void>;
}

export class RoleStopped extends ForgeError {
  readonly outcome: Stop;

  constructor(role: string, { status, summary }: Submission) {
    super(
      `The ${role} stopped as ${status}: ${summary}`,
      status === 'dispute'
        ? 'If the case is wrong, a person withdraws it with `forgegate capabilities dismiss`.'
        : 'Ask again with a clearer intent or examples, or submit your own.',
    );
    this.outcome = status === 'dispute' || status === 'done' ? 'blocked' : status;
  }
}

/** One role's session in a folder that holds only the draft. It sees nothing of the repository. */
export async function sit<T>(workshop: Workshop, part: Part, use: (sitting: Sitting) => Promise<T>): Promise<T> {
  const { engine, runner, policy, books, emit } = workshop;
  const { role, brief } = part;
  const { stage, prompt, writes } = PARTS[role];
  const allowance = await books.allowance({ stage, role, after: Date.now() });
  const writable = makeScratchFolder();
  try {
    const dir = join(writable, 'draft');
    await mkdir(dir);
    for (const [file, text] of Object.entries(part.files)) await writeFile(join(dir, file), text);
    const signal = AbortSignal.any([allowance.signal, ...(workshop.signal ? [workshop.signal] : [])]);
    const refuseWrite = (path: string): string | undefined =>
      writes.some((file) => file === path) ? undefined : `the ${role} role may write only ${writes.join(' and ')}`;
    const workspace = { dir, writable, readable: [], runner, refuseWrite, signal };
    const runTests = defineTool({
      name: RUN_TESTS,
      description: 'Run the cases in QuickJS, as the controller will.',
      input: z.object({}),
      detail: () => '',
      run: () => part.test(dir),
    });
    const session = engine.open({
      role,
      instructions: await readFile(packageFile(`forge/pipeline/roles/${prompt}.md`), 'utf8'),
      brief,
      tools: [...workspaceTools(workspace).filter(({ name }) => name !== 'run_command'), runTests],
      workspace,
      model: policy.roles[role]?.model,
      allowance,
      pause: pauser(workshop, allowance, async (wait) => emit({ type: 'decided', ...wait })),
      onEvent: emit,
      signal,
    });
    const work = async (feedback?: string): Promise<void> => {
      emit({ type: 'stage-started', stage, role });
      const submission = await session.work(feedback).catch(outOfTime);
      if (submission.status !== 'done') throw new RoleStopped(role, submission);
    };
    return await use({ dir, name: `${role} (${session.player.model})`, work }).finally(() => session.close?.());
  } finally {
    await allowance.close();
    await removeScratchFolder(writable);
  }
}

/** A file that cannot be read is the role's to mend, like any other fault in its work. */
export function orObjection<T>(read: () => T): T | ForgeError {
  try {
    return read();
  } catch (error) {
    if (error instanceof ForgeError) return error;
    throw error;
  }
}
