import { clip, oneLine } from '../../model/words.js';
import type { Sides } from '../edits/sides.js';

/** A data file of the tests' that has lost entries and gained none. */
export interface ShrunkFile {
  path: string;
  lost: string[];
}

const DATA = /\.(json|jsonl|ndjson|ya?ml|toml|csv|tsv|txt)$/;
const MAX_LENGTH = 2_000_000;

/** A test that loops over a file of cases is one case in the report, however many rows the file loses. */
export async function findShrunkFiles({ change, tests }: Sides): Promise<ShrunkFile[]> {
  const files = tests.filter(({ path }) => DATA.test(path) && !/(^|\/)(requirements|tsconfig)[^/]*$/.test(path));
  const read = async (side: typeof change.headFiles, path: string): Promise<string[]> =>
    entriesOf((await side.read(path)) ?? '');
  const versions = await Promise.all(
    files.map(async ({ path, status }) => ({
      path,
      status,
      old: await read(change.mergeBaseFiles, path),
      now: await read(change.headFiles, path),
    })),
  );
  const present = new Set(versions.flatMap(({ now }) => now));
  return versions.flatMap(({ path, status, old, now }) => {
    const had = new Set(old);
    const lost = old.filter((entry) => !present.has(entry));
    const hasShrunk = status === 'modified' && lost.length > 0 && now.every((entry) => had.has(entry));
    return hasShrunk ? [{ path, lost: lost.map((entry) => clip(entry, 120)) }] : [];
  });
}

/** The items of a JSON file's outermost lists, or else its lines. */
function entriesOf(text: string): string[] {
  if (text.length > MAX_LENGTH) return [];
  try {
    const value: unknown = JSON.parse(text);
    if (typeof value !== 'object' || value === null) return [];
    const lists = Array.isArray(value)
      ? [value]
      : Object.entries(value).map(([key, item]) => (Array.isArray(item) ? item : [{ [key]: item }]));
    return lists.flat().map((item) => JSON.stringify(item));
  } catch {
    return text
      .split('\n')
      .map(oneLine)
      .filter((line) => line !== '' && !line.startsWith('#'));
  }
}
