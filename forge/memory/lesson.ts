import { parse, stringify } from 'yaml';
import * as z from 'zod';
import { describeIssues } from '../capabilities/json.js';
import { describeError } from '../model/errors.js';
import { LESSONS_FOLDER } from '../model/memory-folders.js';

export const LONGEST_LESSON = 1500;

const frontMatter = z.object({
  version: z.literal(1, 'expected the number 1; for a later version, upgrade Forgegate'),
  kind: z.enum(['finding', 'request', 'flaky', 'setup']),
  /** The folder of the merged run that taught it. */
  run: z.string().regex(/^[\w-]+$/),
  paths: z.array(z.string()).default([]),
  /** It lasts while one of these does. `mark` is what stands for the test in its file. */
  tests: z.array(z.object({ file: z.string(), title: z.string(), mark: z.string() })).default([]),
  /** The file stays, without its text, so that the lesson is not proposed again. */
  forgotten: z.literal(true).optional(),
});

export const lessonSchema = frontMatter.omit({ version: true }).extend({ id: z.string(), text: z.string() });
export type Lesson = z.infer<typeof lessonSchema>;

export function lessonPath(id: string): string {
  return `${LESSONS_FOLDER}/${id}.md`;
}

export function lessonFile({ kind, run, paths, tests, forgotten, text }: Lesson): string {
  const head = stringify({ version: 1, kind, run, paths, tests, forgotten }, { lineWidth: 0 });
  return `---\n${head}---\n${text === '' ? '' : `\n${text}\n`}`;
}

/** The lesson, or what is wrong with the file. */
export function readLesson(id: string, file: string | undefined): Lesson | string {
  const [, head, text = ''] = /^---\r?\n(.*?)^---[ \t]*\r?$(.*)/ms.exec(file ?? '') ?? [];
  if (head === undefined) return 'It does not begin with YAML between two lines of ---.';
  try {
    const { data, error } = frontMatter.safeParse(parse(head, { logLevel: 'error' }));
    if (data === undefined) return `It is malformed (${describeIssues(error)}).`;
    const { version, ...lesson } = data;
    return { id, ...lesson, text: text.trim() };
  } catch (error) {
    return `Its YAML is not valid (${describeError(error).split('\n')[0]}).`;
  }
}

const letters = (text: string): string => text.replace(/[^\p{L}\d]+/gu, '');

/** Lines of comment do not count. Punctuation is left out, since a title's quotes are escaped in its source. */
export function holdsMark(source: string | undefined, mark: string): boolean {
  return source !== undefined && letters(source.replace(/^[ \t]*(\/\/|# ).*/gm, '')).includes(letters(mark));
}
