import * as z from 'zod';
import type { Tool } from '../engine.js';
import { defineTool } from './define.js';
import { replaceOnce } from './edit.js';
import type { Folder } from './folder.js';
import { pathInput } from './text.js';

const path = pathInput.describe("From the repository's root.");

export function writeFileTool(folder: Folder): Tool {
  return defineTool({
    name: 'write_file',
    description:
      'Create a file, and the folders above it, or replace all of an existing one. To change part of a file use ' +
      "edit_file. A path outside your role's scope is refused, with the reason.",
    input: z.object({ path, content: z.string().describe('The complete text, with nothing abbreviated.') }),
    detail: (input) => input.path,
    async run(input) {
      await folder.write(input.path, input.content);
      return `Wrote ${input.path}.`;
    },
  });
}

export function editFileTool(folder: Folder): Tool {
  return defineTool({
    name: 'edit_file',
    description:
      'Replace one passage of a file. old_text must occur exactly once, so include enough of the lines around it. ' +
      'Both texts are literal, not patterns. If the edit fails, the file is unchanged.',
    input: z.object({
      path,
      old_text: z
        .string()
        .min(1)
        .describe("Copied exactly, with its indentation and without read_file's line numbers."),
      new_text: z.string().describe('What takes its place. Empty to remove it.'),
    }),
    detail: (input) => input.path,
    async run(input) {
      const { text, line } = replaceOnce(await folder.read(input.path), input.old_text, input.new_text);
      await folder.write(input.path, text);
      return `Edited ${input.path} at line ${line}.`;
    },
  });
}

export function deleteFileTool(folder: Folder): Tool {
  return defineTool({
    name: 'delete_file',
    description: "Delete one file. A path outside your role's scope is refused, with the reason.",
    input: z.object({ path }),
    detail: (input) => input.path,
    async run(input) {
      await folder.delete(input.path);
      return `Deleted ${input.path}.`;
    },
  });
}
