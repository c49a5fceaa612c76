import * as z from 'zod';
import type { Tool } from '../engine.js';
import { defineTool } from './define.js';
import type { Folder } from './folder.js';
import { clipLine, folderInput, linesOf, pathInput } from './text.js';

const MAX_LINES = 1000;
const MAX_LINE_LENGTH = 2000;
const MAX_CHARACTERS = 40_000;
const MAX_LISTED = 400;

export function readFileTool(folder: Folder): Tool {
  return defineTool({
    name: 'read_file',
    description:
      'Read a text file of the repository. Each line comes after its number and a tab, which are not part of the ' +
      `file. Gives up to ${MAX_LINES} lines, and says where to go on if there are more. Read a file before you edit it.`,
    input: z.object({
      path: pathInput.describe("From the repository's root, such as src/index.js."),
      offset: z.number().int().min(0).optional().describe('The first line to show, counted from 1.'),
      limit: z.number().int().min(1).optional().describe('How many lines to show.'),
    }),
    detail: ({ path }) => path,
    async run({ path, offset, limit = MAX_LINES }) {
      const lines = linesOf(await folder.read(path));
      if (lines.length === 0) return `${path} is empty.`;
      const first = offset || 1;
      if (first > lines.length) throw new Error(`${path} ends at line ${lines.length}.`);
      const shown: string[] = [];
      let room = MAX_CHARACTERS;
      for (const line of lines.slice(first - 1, first - 1 + Math.min(limit, MAX_LINES))) {
        const numbered = `${first + shown.length}\t${clipLine(line, MAX_LINE_LENGTH)}`;
        room -= numbered.length + 1;
        if (room < 0) break;
        shown.push(numbered);
      }
      const last = first + shown.length - 1;
      if (last < lines.length)
        shown.push(`[Lines ${first}-${last} of ${lines.length}. Go on with offset ${last + 1}.]`);
      return shown.join('\n');
    },
  });
}

export function listFilesTool(folder: Folder): Tool {
  return defineTool({
    name: 'list_files',
    description:
      'List the text files in a folder and all folders below it, leaving out node_modules and binary files. ' +
      `Of more than ${MAX_LISTED} it keeps those nearest the top; list a subfolder to see the rest.`,
    input: z.object({ path: folderInput.describe('Leave out for the whole repository.') }),
    detail: ({ path }) => path || '.',
    async run({ path }) {
      const listed: string[] = [];
      const notes: string[] = [];
      let binary = 0;
      for await (const entry of folder.walk(path || '.')) {
        if (listed.length === MAX_LISTED) {
          notes.push(`[Cut after ${MAX_LISTED} files, at ${entry.path}. List a subfolder to see more.]`);
          break;
        }
        if (entry.isLink) listed.push(`${entry.path} (symbolic link)`);
        else if (await folder.isBinary(entry.path).catch(() => false)) binary += 1;
        else listed.push(entry.path);
      }
      if (binary > 0) notes.push(`[Binary files left out: ${binary}.]`);
      return [...listed.sort(), ...notes].join('\n') || 'No files.';
    },
  });
}
