export const CAPABILITIES_FOLDER = '.forge/capabilities';
export const LESSONS_FOLDER = '.forge/lessons';

/** The path's file name, when it lies directly in that folder. */
export function fileIn(folder: string, path: string): string | undefined {
  const file = path.startsWith(`${folder}/`) ? path.slice(folder.length + 1) : undefined;
  return file?.includes('/') ? undefined : file;
}

/** What a file under `.forge` is, for a sentence. */
export function describeRecord(path: string): string {
  if (path.startsWith(`${CAPABILITIES_FOLDER}/`)) return "part of a capability's history";
  return path.startsWith(`${LESSONS_FOLDER}/`) ? 'a lesson' : "part of a run's record";
}
