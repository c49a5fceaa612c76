import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import { sha256Hex } from '../forge/ledger/envelope.js';
import { userFolder } from '../forge/model/user-folders.js';
import type { BaselineMemory } from '../forge/pipeline/types.js';

const place = { file: z.string().optional(), message: z.string().optional() };
const testCase = z.object({
  ...place,
  name: z.string(),
  suite: z.array(z.string()),
  status: z.enum(['passed', 'failed', 'skipped']),
  line: z.number().optional(),
  synthetic: z.literal(true).optional(),
});
const fileSchema = z.object({
  version: z.literal(1),
  key: z.string(),
  run: z.object({
    command: z.string(),
    step: z.literal('test'),
    exitCode: z.number().nullable(),
    timedOut: z.boolean(),
    output: z.string(),
    report: z.object({ tests: z.array(testCase), suiteErrors: z.array(z.object({ ...place, message: z.string() })) }),
    unreached: z.array(z.string()).optional(),
  }),
});

/** The latest baseline of one checkout. It only saves time, so whatever goes wrong with it means running the tests. */
export function baselineMemory(env: NodeJS.ProcessEnv, dir: string): BaselineMemory {
  const path = join(userFolder(env, 'XDG_STATE_HOME'), 'baselines', `${sha256Hex(dir)}.json`);
  return {
    recall(key) {
      try {
        const kept = fileSchema.parse(JSON.parse(readFileSync(path, 'utf8')));
        return kept.key === key ? kept.run : undefined;
      } catch {
        return undefined;
      }
    },
    keep(key, run) {
      try {
        mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
        writeFileSync(`${path}.${process.pid}`, JSON.stringify({ version: 1, key, run: { ...run, output: '' } }));
        renameSync(`${path}.${process.pid}`, path);
      } catch {
        // The next hand-in runs the tests instead.
      }
    },
  };
}
