import * as z from 'zod';
import { Library } from '../capabilities/library.js';
import { treeShelf } from '../capabilities/shelf.js';
import { capabilityView, viewAll } from '../capabilities/view.js';
import { readPolicy } from '../facts/change.js';
import { findBase } from '../git/base.js';
import { Repository } from '../git/repository.js';
import { readFiles } from '../git/trees.js';
import { Lessons, lessonView } from './lessons.js';

const MOST_CAPABILITIES = 100;

export const memorySchema = z.object({
  capabilities: z.array(capabilityView),
  /** How many more capabilities there are than are given. */
  more: z.int(),
  lessons: z.array(lessonView),
});
export type Memory = z.infer<typeof memorySchema>;

/** What a commit remembers, by its records. None of its code is run. */
export async function readMemory(repo: Repository, commit: string, named: string = ''): Promise<Memory> {
  const files = await readFiles(repo, commit);
  const policy = await readPolicy(files);
  const library = new Library(treeShelf(files), policy);
  const names = library.names().filter((name) => name.includes(named));
  return {
    capabilities: await viewAll(library, names.slice(0, MOST_CAPABILITIES)),
    more: Math.max(0, names.length - MOST_CAPABILITIES),
    lessons: await new Lessons(files, policy.keys).list(),
  };
}

/** Gives `use` the lessons of a checkout's base branch. */
export async function withLessons<T>(
  cwd: string,
  base: string | undefined,
  use: (lessons: Lessons, where: { dir: string; baseName: string }) => Promise<T>,
): Promise<T> {
  const repo = await Repository.open(cwd);
  try {
    const { commit, name: baseName } = await findBase(repo, base);
    const files = await readFiles(repo, commit);
    return await use(new Lessons(files, (await readPolicy(files)).keys), { dir: repo.workTree as string, baseName });
  } finally {
    await repo.close();
  }
}
