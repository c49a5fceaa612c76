import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import { sha256Hex } from '../forge/ledger/envelope.js';
import { ForgeError } from '../forge/model/errors.js';
import { userFolder } from '../forge/model/user-folders.js';

const list = z.array(z.string()).optional();

/** `--no-sandbox` and `--push` are left out: each use of them must be asked for. */
const flagsSchema = z.object({
  base: z.string().optional(),
  engine: list,
  model: list,
  budget: list,
  maxSteps: z.number().optional(),
  maxTokens: z.number().optional(),
  waive: list,
  playedBy: z.string().optional(),
  /** Whether the run signs with the personal key even where an operator's secret is set. */
  personal: z.boolean().optional(),
});
const fileSchema = flagsSchema.extend({ version: z.literal(1) });

/** What a run was last given, so that `continue` or `approve` does not go on with another model or with no cap. */
export type RunFlags = z.infer<typeof flagsSchema>;

interface Place {
  env: NodeJS.ProcessEnv;
  dir: string;
  branch: string;
}

/** Outside the repository, whose contents must never choose an engine. */
function flagsFile({ env, dir, branch }: Place): string {
  return join(userFolder(env, 'XDG_STATE_HOME'), 'flags', `${sha256Hex(`${dir}\0${branch}`)}.json`);
}

export function rememberFlags(place: Place, flags: RunFlags): void {
  const path = flagsFile(place);
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileSync(`${path}.${process.pid}`, JSON.stringify(fileSchema.parse({ ...flags, version: 1 })));
  renameSync(`${path}.${process.pid}`, path);
}

/** The remembered flags, with the `given` ones over them. Caps and waivers add up. */
export function recallFlags(place: Place, given: RunFlags): RunFlags {
  const earlier = readFlags(flagsFile(place));
  const joined = (key: 'budget' | 'waive'): string[] => [...(earlier[key] ?? []), ...(given[key] ?? [])];
  // --max-steps goes before --budget, so a remembered one would overrule a cap that is given now.
  const isGiven = (cap: string): boolean => (given.budget ?? []).some((text) => text.includes(cap));
  const maxSteps = isGiven('stage.steps') ? undefined : earlier.maxSteps;
  const maxTokens = isGiven('stage.tokens') ? undefined : earlier.maxTokens;
  return { ...earlier, maxSteps, maxTokens, ...given, budget: joined('budget'), waive: joined('waive') };
}

function readFlags(path: string): RunFlags {
  try {
    return fileSchema.parse(JSON.parse(readFileSync(path, 'utf8')));
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code === 'ENOENT') return {};
    throw new ForgeError(
      `${path} holds the flags that this run was started with, and cannot be read.`,
      'Delete it, and give the flags again.',
      { cause },
    );
  }
}
