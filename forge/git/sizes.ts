import type { Repository } from './repository.js';

/** The size of each object that the clone has, in the order asked, with none of them read. */
export async function sizesOf(repo: Repository, ids: readonly string[]): Promise<Map<string, number>> {
  if (ids.length === 0) return new Map();
  const query = ['cat-file', '--buffer', '--batch-check=%(objectname) %(objectsize)'];
  const lines = await repo.git(query, { input: `${ids.join('\n')}\n` });
  return new Map(Array.from(lines.matchAll(/^(\w+) (\d+)$/gm), ([, id, size]) => [id as string, Number(size)]));
}
