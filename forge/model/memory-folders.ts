export const CAPABILITIES_FOLDER = '.forge/capabilities';
export const LESSONS_FOLDER = '.forge/lessons';

/** The path's file name, when it lies directly in that folder. */
export function fileIn(folder: string, path: string): string | undefined {
  const file = path.startsWith(`${folder}/`) ? path.slice(folder.length + 1) : undefined;
  return file?.includes('/') ? undefined : file;
}
