import { mkdir, mkdtemp, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { makeScratchFolder, removeScratchFolder } from '../../model/scratch.js';
import type { Assignment } from '../engine.js';
import { RELAY } from './proxy/socket.js';
import { reportCommands, standIns } from './report.js';

/** The files of one session. */
export interface Kit {
  /** Ours, and outside the writable folder, so that we can write here again after the program has run. */
  folder: string;
  files: Record<'bin' | 'relay' | 'instructions' | 'brief' | 'feedback' | 'prompt' | 'settings', string>;
  /** The program's. Once it has run, we never look inside. */
  home: string;
  temp: string;
  instructions: string;
  remove(): Promise<void>;
}

export async function makeKit({ role, instructions, brief, workspace, tools }: Assignment): Promise<Kit> {
  const quarters = await mkdtemp(join(workspace.writable, 'engine-'));
  const folder = makeScratchFolder();
  const kit: Kit = {
    folder,
    files: {
      bin: join(folder, 'bin'),
      relay: join(folder, 'relay.cjs'),
      instructions: join(folder, 'instructions.md'),
      brief: join(folder, 'brief.md'),
      feedback: join(folder, 'feedback.md'),
      settings: join(folder, 'settings'),
      prompt: join(folder, 'prompt.md'),
    },
    home: join(quarters, 'home'),
    temp: join(quarters, 'tmp'),
    instructions: `${instructions.trimEnd()}\n\n${standIns(role, tools)}`,
    remove: async () => void (await Promise.all([folder, quarters].map(removeScratchFolder))),
  };
  const { files } = kit;
  await Promise.all([files.bin, kit.home, kit.temp].map((path) => mkdir(path)));
  await Promise.all([
    writeFile(files.relay, RELAY),
    writeFile(files.instructions, kit.instructions),
    writeFile(files.brief, brief),
    ...Object.entries(reportCommands(role)).map(([name, text]) =>
      writeFile(join(files.bin, name), text, { mode: 0o755 }),
    ),
  ]);
  return kit;
}
