import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import { playerSchema, usageSchema } from '../dossier/schema.js';
import { describeError, ForgeError } from '../model/errors.js';
import { AGENT_ROLES, STOPS } from '../model/roles.js';
import { isAlive, thisProcess } from '../runs/holder.js';

const SETUP_FILE = 'setup.json';
const LOCK_FILE = 'lock.json';
const version = z.literal(1);

const setupSchema = z.object({ version, setup: z.record(z.string(), z.string()) });
const lockSchema = z.object({ host: z.string(), pid: z.number(), started: z.string() });

const costSchema = z.object({
  role: z.enum(AGENT_ROLES),
  player: playerSchema,
  usage: usageSchema,
});

const progressSchema = z.object({
  version,
  id: z.string(),
  askedAt: z.iso.datetime(),
  /** Time at work so far, less waits for a rate limit. */
  ms: z.number(),
  modelCalls: z.int(),
  /** The first commit in which a review proved a fault. Its source is what the review was shown. */
  faultedAt: z.string().optional(),
  answer: z
    .object({ outcome: z.enum(['ready', ...STOPS]), reason: z.string(), head: z.string(), costs: z.array(costSchema) })
    .optional(),
  /** What the hidden tests made of the answer. `unmetAtReview` is how many of them `faultedAt` does not pass. */
  marks: z.object({ unmet: z.array(z.string()), unmetAtReview: z.int().optional() }).optional(),
});

/** How far one trial has come. Each part is written as soon as it is known, so that nothing is paid for twice. */
export type Progress = z.infer<typeof progressSchema>;

/** What must stay the same for results to belong together, such as each role's model. */
export type Setup = Record<string, string>;

export function writeWhole(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(`${path}.new`, text, { flush: true });
  renameSync(`${path}.new`, path);
}

function readJson<T>(path: string, schema: z.ZodType<T>, fix: string): T | undefined {
  if (!existsSync(path)) return undefined;
  try {
    return schema.parse(JSON.parse(readFileSync(path, 'utf8')));
  } catch (cause) {
    const why = cause instanceof z.ZodError ? 'it is of another format or version' : describeError(cause);
    throw new ForgeError(`${path} cannot be read: ${why}.`, fix, { cause });
  }
}

/** Takes a folder for an evaluation's results, new or begun. Returns the function that gives it up. */
export function claimFolder(dir: string, setup: Setup): () => void {
  const elsewhere = 'Give --out another folder.';
  const earlier = readJson(join(dir, SETUP_FILE), setupSchema, elsewhere)?.setup;
  if (earlier === undefined && existsSync(dir) && readdirSync(dir).length > 0)
    throw new ForgeError(`${dir} holds other files, and no evaluation.`, elsewhere);
  const hasBegun = existsSync(join(dir, 'trials'));
  const differs = Object.keys({ ...earlier, ...setup }).find((key) => earlier?.[key] !== setup[key]);
  if (hasBegun && differs !== undefined) {
    throw new ForgeError(
      `${dir} holds results with ${differs} ${earlier?.[differs] ?? 'unset'}, and now it is ${setup[differs] ?? 'unset'}.`,
      'Give the same settings to resume, or give --out another folder.',
    );
  }
  mkdirSync(dir, { recursive: true });
  const release = lock(join(dir, LOCK_FILE));
  writeWhole(join(dir, SETUP_FILE), `${JSON.stringify({ version: 1, setup }, null, 2)}\n`);
  writeWhole(join(dir, '.gitignore'), '*\n');
  return release;
}

function lock(path: string): () => void {
  const fix = `Wait for it, or give --out another folder. If it has ended, delete ${path}.`;
  const holder = readJson(path, lockSchema, fix);
  if (holder !== undefined && (holder.host !== hostname() || isAlive(holder)))
    throw new ForgeError(`Process ${holder.pid} on ${holder.host} is evaluating in ${dirname(path)}.`, fix);
  if (holder !== undefined) rmSync(path);
  writeFileSync(path, JSON.stringify(thisProcess()), { flag: 'wx' });
  return () => rmSync(path, { force: true });
}

export function readProgress(trialDir: string): Progress {
  const saved = readJson(join(trialDir, 'trial.json'), progressSchema, `Delete ${trialDir} to run that trial again.`);
  return saved ?? { version: 1, id: randomUUID(), askedAt: new Date().toISOString(), ms: 0, modelCalls: 0 };
}

export function writeProgress(trialDir: string, progress: Progress): void {
  writeWhole(join(trialDir, 'trial.json'), `${JSON.stringify(progress, null, 2)}\n`);
}
