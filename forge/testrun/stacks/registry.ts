import type { FileTree } from '../../model/files.js';
import { cargo } from './cargo.js';
import { go } from './go.js';
import { maven } from './maven.js';
import { python } from './python.js';
import type { Stack } from './stack.js';

export const STACKS: readonly Stack[] = [python, go, cargo, maven];

/** The stacks that a project has tests in, each with its command. */
export async function detectStacks(files: FileTree): Promise<{ stack: Stack; command: string }[]> {
  const commands = await Promise.all(STACKS.map((stack) => stack.detect(files)));
  return STACKS.flatMap((stack, index) => (commands[index] === undefined ? [] : [{ stack, command: commands[index] }]));
}
