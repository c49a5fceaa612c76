import * as z from 'zod';
import type { Tool } from '../agents/engine.js';
import { USE_CAPABILITY } from '../agents/external/report.js';
import { defineTool } from '../agents/tools/define.js';
import type { Rules } from '../capabilities/history.js';
import { Library } from '../capabilities/library.js';
import { request } from '../capabilities/request.js';
import { treeShelf } from '../capabilities/shelf.js';
import type { FileTree } from '../model/files.js';
import { listSome } from '../model/words.js';

/** Lets a role run the capabilities that the base branch has. Nothing is built: a run writes only what its issue needs. */
export function capabilityTool(base: FileTree, rules: Rules): Tool {
  const library = new Library(treeShelf(base), rules);
  return defineTool({
    name: USE_CAPABILITY,
    description:
      "Run one of this repository's proven functions, by its name or by what it does, instead of working the result " +
      `out yourself. With no payload you get its contract. It has: ${listSome(library.names(), 40)}.`,
    input: z.object({ intent: z.string().min(1), payload: z.unknown().optional().describe('Any JSON value') }),
    detail: ({ intent }) => intent,
    run: async (asked) => JSON.stringify(await request(library, asked, { by: 'role', secrets: [], isReadOnly: true })),
  });
}
