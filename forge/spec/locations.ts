export type Tool = 'Kiro' | 'Spec Kit' | 'OpenSpec';

/** A folder that holds one spec, with its files. */
export interface SpecFolder {
  tool: Tool;
  folder: string;
  /** The files that hold its criteria. A change of OpenSpec has one for each capability. */
  sources: string[];
  tasks?: string;
}

/** The first group is the spec's folder. OpenSpec comes first, since it too has folders named `specs`. */
const PLACES: [Tool, RegExp][] = [
  ['OpenSpec', /^((?:.*\/)?openspec\/changes\/(?:archive\/)?[^/]+)\/(?:tasks|specs\/(?:.+\/)?spec)\.md$/i],
  ['OpenSpec', /^((?:.*\/)?openspec\/specs\/.+)\/spec\.md$/i],
  ['Kiro', /^((?:.*\/)?\.kiro\/specs\/.+)\/(?:requirements|bugfix|tasks)\.md$/i],
  // Many projects have a `specs` folder. Spec Kit numbers the features in its own.
  ['Spec Kit', /^((?:.*\/)?specs\/(?:.+\/)?\d+-[^/]+)\/(?:spec|tasks)\.md$/i],
];
/** Specs that are some test's input, or somebody else's, and our own runs. */
const NOT_THE_PROJECTS =
  /^\.forge\/|(^|\/)(node_modules|vendor|testdata|_*fixtures_*)\/(.*\/)?(\.kiro|openspec|specs)\//i;

function place(path: string): { tool: Tool; folder: string } | undefined {
  if (!/\.md$/i.test(path) || NOT_THE_PROJECTS.test(path)) return undefined;
  for (const [tool, pattern] of PLACES) {
    const folder = pattern.exec(path)?.[1];
    if (folder !== undefined) return { tool, folder };
  }
  return undefined;
}

export function toolOf(path: string): Tool | undefined {
  return place(path)?.tool;
}

/** The specs that these paths are files of, by folder. */
export function findSpecFolders(paths: readonly string[]): Map<string, SpecFolder> {
  const folders = new Map<string, SpecFolder>();
  for (const path of paths) {
    const found = place(path);
    if (found === undefined) continue;
    const spec = folders.get(found.folder) ?? { ...found, sources: [] };
    folders.set(found.folder, spec);
    if (/\/tasks\.md$/i.test(path)) spec.tasks = path;
    else spec.sources.push(path);
  }
  return folders;
}

/** What a test calls the spec in this folder. Archiving puts a date before the name, and leaves it the same spec. */
export function specName(folder: string): string {
  return folder
    .slice(folder.lastIndexOf('/') + 1)
    .replace(/^(\d{4}-\d\d-\d\d-)+/, '')
    .toLowerCase();
}
