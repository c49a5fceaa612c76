import { existsSync } from 'node:fs';
import { join, relative, resolve, sep } from 'node:path';
import { type Lesson, lessonFile, lessonPath, readLesson } from '../../forge/memory/lesson.js';
import { describeLesson, type LessonView } from '../../forge/memory/lessons.js';
import { withLessons } from '../../forge/memory/overview.js';
import { ForgeError } from '../../forge/model/errors.js';
import { LESSONS_FOLDER } from '../../forge/model/memory-folders.js';
import { makeFolderIn, readPlainFile, writeWhole } from '../../forge/model/own-files.js';
import { plural } from '../../forge/model/words.js';
import { plainText } from '../../forge/report/escape.js';
import { printJson, type Terminal } from '../terminal.js';

interface Options {
  base?: string;
  json?: boolean;
  path?: string[];
  limit?: number;
}

function print(terminal: Terminal, { json }: Options, value: object, paragraphs: string[]): number {
  if (json) printJson(terminal, { version: 1, ...value });
  else terminal.out(`${plainText(paragraphs.join('\n\n'))}\n`);
  return 0;
}

function lessonText(lesson: LessonView): string {
  const heading = `${lesson.id}: ${lesson.state}${lesson.why ? `. ${lesson.why}` : ''}`;
  return lesson.text === '' ? heading : `${heading}\n${describeLesson(lesson)}`;
}

async function write(dir: string, lesson: Lesson): Promise<void> {
  await makeFolderIn(dir, LESSONS_FOLDER);
  await writeWhole(join(dir, lessonPath(lesson.id)), lessonFile(lesson));
}

export function listLessonsCommand(options: Options, terminal: Terminal): Promise<number> {
  return withLessons(terminal.cwd, options.base, async (all, { baseName }) => {
    const lessons = await all.list();
    const none = `${baseName} has no lessons. \`forgegate memory learn\` finds those of its merged runs.`;
    return print(terminal, options, { lessons }, lessons.length > 0 ? lessons.map(lessonText) : [none]);
  });
}

export function queryLessonsCommand(words: string[], options: Options, terminal: Terminal): Promise<number> {
  if (words.length === 0 && options.path === undefined)
    throw new ForgeError('There is nothing to look for.', 'Give some words, or --path.');
  return withLessons(terminal.cwd, options.base, async (all, { dir, baseName }) => {
    const paths = (options.path ?? []).map((path) => relative(dir, resolve(terminal.cwd, path)).replaceAll(sep, '/'));
    const lessons = await all.query({ text: words.join(' '), paths }, options.limit ?? 8);
    const none = `No lesson on ${baseName} bears on that.`;
    return print(terminal, options, { lessons }, lessons.length > 0 ? lessons.map(lessonText) : [none]);
  });
}

export function learnCommand(options: Options, terminal: Terminal): Promise<number> {
  return withLessons(terminal.cwd, options.base, async (all, { dir, baseName }) => {
    const { lessons: found, skipped } = await all.unwritten();
    // One that is here already may have been reworded or forgotten.
    const lessons = found.filter(({ id }) => !existsSync(join(dir, lessonPath(id))));
    for (const lesson of lessons) await write(dir, lesson);
    const ending =
      lessons.length === 0
        ? `The runs on ${baseName} teach nothing new.`
        : `Wrote ${plural(lessons.length, 'lesson')} to ${LESSONS_FOLDER}. They count once they are merged into ${baseName}.`;
    const written = lessons.map((lesson) => `${lesson.id}\n${describeLesson(lesson)}`);
    return print(terminal, options, { lessons, skipped }, [...written, ...skipped, ending]);
  });
}

export function forgetCommand(id: string, options: Options, terminal: Terminal): Promise<number> {
  return withLessons(terminal.cwd, options.base, async (all, { dir, baseName }) => {
    const own = /^[\w-]+$/.test(id) ? readPlainFile(join(dir, lessonPath(id)), 1_000_000) : undefined;
    if (own === undefined && !all.ids().includes(id))
      throw new ForgeError(`There is no lesson "${id}".`, '`forgegate memory list` shows their ids.');
    const lesson = own === undefined ? await all.read(id) : readLesson(id, own);
    if (typeof lesson === 'string')
      throw new ForgeError(`${lessonPath(id)} is no lesson. ${lesson}`, 'Delete the file.');
    await write(dir, { ...lesson, forgotten: true, text: '', paths: [], tests: [] });
    const done = `Emptied ${lessonPath(id)}. Once that is merged into ${baseName}, no run is given it, and it is not proposed again.`;
    return print(terminal, options, { forgotten: id }, [done]);
  });
}
