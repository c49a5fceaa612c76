import * as z from 'zod';
import { describeError, ForgeError } from '../../model/errors.js';
import type { SuiteError, TestCase, TestReport } from '../../model/tests.js';

const caseSchema = z.object({
  title: z.string(),
  ancestorTitles: z.array(z.string()).default([]),
  status: z.enum(['passed', 'failed', 'skipped', 'pending', 'todo', 'disabled', 'focused']),
  failureMessages: z.array(z.string().nullable()).nullish(),
  location: z.object({ line: z.number().nullish() }).nullish(),
});

const fileSchema = z.object({
  name: z.string(),
  status: z.string().optional(),
  message: z.string().nullish(),
  assertionResults: z.array(caseSchema),
});

const reportSchema = z.object({ testResults: z.array(fileSchema) });

type FileResult = z.infer<typeof fileSchema>;

const JEST_SUITE_FAILURE = '● Test suite failed to run';

/** Reads what `jest --json` and Vitest's `json` reporter write. */
export function readJestJson(text: string): TestReport {
  const parsed = reportSchema.safeParse(parseJson(text));
  if (!parsed.success) {
    const [issue] = parsed.error.issues;
    throw new ForgeError(
      `The report is JSON, but not Jest's or Vitest's (${issue?.path.join('.')}: ${issue?.message}).`,
      'Write it with `jest --json` or `vitest --reporter=json`, or write JUnit XML.',
    );
  }
  const files = parsed.data.testResults;
  return { tests: files.flatMap(casesOf), suiteErrors: files.flatMap(suiteErrorsOf) };
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new ForgeError(
      `The report is cut short or is not one JSON document (${describeError(error)}).`,
      'Give a whole Jest or Vitest JSON report, or JUnit XML.',
    );
  }
}

function casesOf(file: FileResult): TestCase[] {
  return file.assertionResults.map(({ title, ancestorTitles, status, failureMessages, location }) => {
    const message = status === 'failed' ? failureMessages?.join('\n') : undefined;
    return {
      name: title,
      // Older Vitest lists the file itself as a suite without a title.
      suite: ancestorTitles.filter((ancestor) => ancestor !== ''),
      status: status === 'passed' || status === 'failed' ? status : 'skipped',
      file: file.name,
      ...(location?.line ? { line: location.line } : {}),
      ...(message && { message }),
    };
  });
}

function suiteErrorsOf(file: FileResult): SuiteError[] {
  if (file.status !== 'failed') return [];
  const message = file.message ?? '';
  const start = message.indexOf(JEST_SUITE_FAILURE);
  if (start !== -1) return [{ file: file.name, message: message.slice(start).trim() }];
  if (file.assertionResults.some((result) => result.status === 'failed')) return [];
  return [{ file: file.name, message: message.trim() || 'The file failed outside its tests, for example in a hook.' }];
}
