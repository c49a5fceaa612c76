import { createContext, Script } from 'node:vm';
import * as z from 'zod';
import type { Tool } from '../engine.js';
import { defineTool } from './define.js';
import type { Folder } from './folder.js';
import { clipLine, folderInput, linesOf } from './text.js';

const MAX_MATCHES = 100;
const MAX_LINE_LENGTH = 240;
const FILE_TIMEOUT_MS = 1000;
const SEARCH_TIMEOUT_MS = 30_000;

export function searchTool(folder: Folder, signal: AbortSignal | undefined): Tool {
  return defineTool({
    name: 'search',
    description:
      "Find the lines that match a regular expression in the repository's text files, leaving out node_modules. " +
      `Gives up to ${MAX_MATCHES} of them as path:line: text. Use it to find a definition, its callers and its tests ` +
      'before you read whole files.',
    input: z.object({
      pattern: z
        .string()
        .min(1)
        .max(1000)
        .describe(
          'JavaScript syntax, without slashes, case-sensitive, one line at a time. Escape ( [ . to match them.',
        ),
      path: folderInput.describe('A folder or file to search. Leave out for the whole repository.'),
    }),
    detail: ({ pattern }) => pattern,
    async run({ pattern, path }) {
      const match = boundedMatcher(new RegExp(pattern));
      const deadline = Date.now() + SEARCH_TIMEOUT_MS;
      const found: string[] = [];
      let unread = 0;
      for await (const entry of folder.walk(path || '.')) {
        signal?.throwIfAborted();
        if (Date.now() > deadline) return [...found, `[Out of time at ${entry.path}. Search a subfolder.]`].join('\n');
        const text = entry.isLink ? undefined : await folder.read(entry.path).catch(() => undefined);
        if (text === undefined) unread += 1;
        for (const [index, line] of match(linesOf(text ?? ''))) {
          if (found.length === MAX_MATCHES) {
            return [...found, `[Cut after ${MAX_MATCHES} matches. Narrow the pattern or the path.]`].join('\n');
          }
          found.push(`${entry.path}:${index + 1}: ${clipLine(line, MAX_LINE_LENGTH)}`);
        }
      }
      const note = unread === 0 ? '' : `\n[Links, binary and very large files not searched: ${unread}.]`;
      return (found.join('\n') || 'No matches.') + note;
    },
  });
}

/** A pattern such as `(a+)+$` can backtrack for years. `vm` is used only because its timeout can interrupt that. */
function boundedMatcher(pattern: RegExp): (lines: string[]) => [number, string][] {
  const context = createContext({});
  const script = new Script('scan()');
  return (lines) => {
    context.scan = () => [...lines.entries()].filter(([, line]) => pattern.test(line));
    try {
      return script.runInContext(context, { timeout: FILE_TIMEOUT_MS });
    } catch {
      throw new Error('That pattern takes too long. Use a simpler one, without a repeat inside a repeat.');
    }
  };
}
