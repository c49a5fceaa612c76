import { join } from 'node:path';
import * as z from 'zod';
import { ForgeError } from '../../model/errors.js';
import { isWithin, realPath } from '../../sandbox/paths.js';
import type { Tool, Workspace } from '../engine.js';
import { defineTool } from './define.js';
import { Folder } from './folder.js';
import { listFilesTool, readFileTool } from './read.js';
import { searchTool } from './search.js';
import { trimOutput } from './trim.js';
import { deleteFileTool, editFileTool, writeFileTool } from './write.js';

const COMMAND_MINUTES = 5;
const MAX_OUTPUT_BYTES = 16_000;

/** The tools with which a role explores and changes a repository. */
export function workspaceTools(workspace: Workspace): Tool[] {
  const { dir, writable } = workspace;
  const [realDir, realWritable] = [realPath(dir), realPath(writable)];
  // An earlier command may have left a symlink in the checkout's place.
  if (realDir === undefined || realWritable === undefined || !isWithin(realWritable, realDir)) {
    throw new ForgeError(`${dir} is not a folder inside ${writable}.`, 'Start the run again.');
  }
  const folder = new Folder(realDir, (path) => workspace.refuseWrite(path));
  return [
    readFileTool(folder),
    listFilesTool(folder),
    searchTool(folder, workspace.signal),
    writeFileTool(folder),
    editFileTool(folder),
    deleteFileTool(folder),
    runCommandTool(workspace),
  ];
}

function runCommandTool({ dir, writable, readable, toolkit, runner, signal }: Workspace): Tool {
  return defineTool({
    name: 'run_command',
    description:
      "Run a command with sh in the repository's root, with node_modules/.bin on PATH, and get its exit code and " +
      'output. Use it to try code out or to run a linter; use the file tools to read and edit. Do not count on a ' +
      'network, git history or standard input, and do not install packages. Each call starts afresh, and is ended ' +
      `with its background processes after ${COMMAND_MINUTES} minutes at most. Files that it leaves in the ` +
      "repository count as your changes and must be in your role's scope, so put scratch files in /tmp, which " +
      'may be emptied after each call.',
    input: z.object({ command: z.string().min(1).max(100_000) }),
    detail: ({ command }) => command,
    async run({ command }) {
      const { exitCode, output, timedOut } = await runner.run({
        script: command,
        cwd: dir,
        writable,
        readable,
        env: toolkit?.env,
        pathPrefix: [...(toolkit?.pathPrefix ?? []), join(dir, 'node_modules', '.bin')],
        timeoutMs: COMMAND_MINUTES * 60_000,
        signal,
      });
      const ending = exitCode === null ? 'Killed by a signal.' : `Exit code ${exitCode}.`;
      const shown = trimOutput(output, MAX_OUTPUT_BYTES) || '(no output)';
      return `${timedOut ? `Stopped after ${COMMAND_MINUTES} minutes.` : ending}\n${shown}`;
    },
  });
}
