import type { FileTree } from '../../model/files.js';
import { parseRunFile, runFile } from '../../model/run-folder.js';
import type { Change } from '../change.js';

/** The existing tests that a spec says it replaces. */
export interface Supersession {
  path: string;
  titles: string[];
  /** The base has this list already, so a person has merged it. */
  approved: boolean;
}

/** From the specs of the runs that the change works on. An older spec's list must not excuse every later change. */
export async function readSupersessions({ files, headFiles, baseFiles }: Change): Promise<Supersession[]> {
  const runs = new Set(files.flatMap(({ path }) => parseRunFile(path)?.run ?? []));
  const found: Supersession[] = [];
  for (const path of [...runs].map((run) => runFile(run, 'spec.md'))) {
    const [merged, listed] = [await titlesIn(baseFiles, path), await titlesIn(headFiles, path)];
    found.push(
      { path, titles: listed.filter((title) => merged.includes(title)), approved: true },
      { path, titles: listed.filter((title) => !merged.includes(title)), approved: false },
    );
  }
  return found.filter(({ titles }) => titles.length > 0);
}

async function titlesIn(files: FileTree, path: string): Promise<string[]> {
  const text = (await files.read(path)) ?? '';
  return /supersede/i.test(text) ? (await import('../../spec/supersedes.js')).readSuperseded(text) : [];
}
