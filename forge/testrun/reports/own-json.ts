import * as z from 'zod';
import { ForgeError } from '../../model/errors.js';
import type { RunnerReport } from '../runners/runner.js';

const schema = z.object({
  tests: z.array(
    z.object({
      name: z.string(),
      suite: z.array(z.string()),
      status: z.enum(['passed', 'failed', 'skipped']),
      file: z.string().optional(),
      line: z.number().optional(),
      message: z.string().optional(),
    }),
  ),
  suiteErrors: z.array(z.object({ message: z.string(), file: z.string().optional() })),
  /** How many tests the runner found and never finished. */
  unfinished: z.number(),
});

/** Reads what our own pytest plugin and Mocha reporter write. */
export function readOwnJson(text: string): RunnerReport {
  const { tests, suiteErrors, unfinished } = parse(text);
  if (unfinished <= 0) return { tests, suiteErrors };
  const hadCause = suiteErrors.length > 0 || tests.some(({ status }) => status === 'failed');
  if (hadCause) return { tests, suiteErrors, stoppedEarly: true };
  return { tests, suiteErrors: [{ message: `The run ended before ${unfinished} of its tests had finished.` }] };
}

function parse(text: string): z.infer<typeof schema> {
  try {
    return schema.parse(JSON.parse(text));
  } catch (cause) {
    throw new ForgeError('It is incomplete.', 'Check that nothing ends the process early.', { cause });
  }
}
