import * as z from 'zod';
import type { Tool } from '../engine.js';
import { defineTool } from './define.js';
import type { Folder } from './folder.js';
import { linesOf, pathInput } from './text.js';

const path = pathInput.describe("From the repository's root.");
const MAX_PLACES_NAMED = 10;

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
      const text = await folder.read(input.path);
      // read_file shows no carriage returns, so a model cannot be asked to repeat them.
      const isCrlf = text.includes('\r\n') && !/(?<!\r)\n/.test(text);
      const asInFile = (passage: string): string => (isCrlf ? passage.replace(/\r?\n/g, '\r\n') : passage);
      const oldText = asInFile(input.old_text);
      const at = onlyPlace(text, oldText);
      await folder.write(input.path, text.slice(0, at) + asInFile(input.new_text) + text.slice(at + oldText.length));
      return `Edited ${input.path} at line ${lineAt(text, at)}.`;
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

function onlyPlace(text: string, passage: string): number {
  const places: number[] = [];
  for (
    let at = text.indexOf(passage);
    at !== -1 && places.length < MAX_PLACES_NAMED;
    at = text.indexOf(passage, at + 1)
  ) {
    places.push(at);
  }
  const [first] = places;
  if (first === undefined) throw new Error(`old_text is not in the file. ${nearMiss(text, passage)}`);
  if (places.length === 1) return first;
  const lines = places.map((at) => lineAt(text, at)).join(', ');
  throw new Error(`old_text occurs more than once (lines ${lines}). Add lines around it until it is unique.`);
}

function nearMiss(text: string, passage: string): string {
  const opening = linesOf(passage.trim())[0]?.trim();
  const index = linesOf(text).findIndex((line) => line.trim() === opening);
  return index === -1
    ? 'Read the file again, and copy the passage exactly.'
    : `Its first line is like line ${index + 1}: read from there, and compare the whitespace and the lines after it.`;
}

function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split('\n').length;
}
