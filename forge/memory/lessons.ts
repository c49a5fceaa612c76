import * as z from 'zod';
import type { FileTree } from '../model/files.js';
import { fileIn, LESSONS_FOLDER } from '../model/memory-folders.js';
import { countTerms } from '../model/terms.js';
import { clip } from '../model/words.js';
import type { TrustedKey } from '../policy/schema.js';
import { lessonFrom, mergedRuns, type Teaching, teachingsOf } from './derive.js';
import { holdsMark, type Lesson, LONGEST_LESSON, lessonPath, lessonSchema, readLesson } from './lesson.js';

export const lessonView = lessonSchema.partial({ kind: true, run: true }).extend({
  /** Only an `active` one is given to a role. */
  state: z.enum(['active', 'expired', 'forgotten', 'unbacked']),
  why: z.string().optional(),
});
export type LessonView = z.infer<typeof lessonView>;

export interface Subject {
  text: string;
  /** The files that the work concerns, best first. */
  paths: readonly string[];
}

/** A base branch's lessons. They are never read from a working tree or a run's branch, which nobody has approved. */
export class Lessons {
  readonly #base: FileTree;
  readonly #keys: readonly TrustedKey[];
  readonly #taught = new Map<string, Promise<Teaching[] | string>>();

  constructor(base: FileTree, keys: readonly TrustedKey[]) {
    this.#base = base;
    this.#keys = keys;
  }

  ids(): string[] {
    return this.#base.paths.flatMap((path) => /^([\w-]+)\.md$/.exec(fileIn(LESSONS_FOLDER, path) ?? '')?.[1] ?? []);
  }

  async read(id: string): Promise<Lesson | string> {
    return readLesson(id, await this.#base.read(lessonPath(id)));
  }

  async list(): Promise<LessonView[]> {
    const views: LessonView[] = [];
    for (const id of this.ids()) {
      const lesson = await this.read(id);
      views.push(
        typeof lesson === 'string'
          ? { id, state: 'unbacked', why: lesson, text: '', paths: [], tests: [] }
          : await this.#judge(lesson),
      );
    }
    return views;
  }

  /** The active ones that bear on a subject, best first. */
  async query(subject: Subject, most: number): Promise<LessonView[]> {
    const lessons = (await Promise.all(this.ids().map((id) => this.read(id)))).filter(
      (each) => typeof each !== 'string',
    );
    const found: LessonView[] = [];
    for (const lesson of rank(lessons, subject)) {
      if (found.length >= most) break;
      const view = await this.#judge(lesson);
      if (view.state === 'active') found.push(view);
    }
    return found;
  }

  /** What merged runs teach that has no file yet. `skipped` says why a run teaches nothing. */
  async unwritten(runs: readonly string[] = mergedRuns(this.#base)): Promise<{ lessons: Lesson[]; skipped: string[] }> {
    const [known, skipped, fresh] = [new Set(this.ids()), [] as string[], new Map<string, Teaching>()];
    let setup: Teaching | undefined;
    const timeOf = ({ links }: Teaching): string => links.at(-1)?.predicate.time ?? '';
    for (const run of runs) {
      const taught = await this.#teachings(run);
      if (typeof taught === 'string') skipped.push(taught);
      for (const teaching of typeof taught === 'string' ? [] : taught) {
        if (teaching.kind !== 'setup') fresh.set(teaching.id, teaching);
        else if (setup === undefined || timeOf(teaching) > timeOf(setup)) setup = teaching;
      }
    }
    const lessons: Lesson[] = [];
    for (const teaching of [...fresh.values(), ...(setup ? [setup] : [])]) {
      const lesson = known.has(teaching.id) ? undefined : await lessonFrom(this.#base, teaching);
      if (lesson !== undefined) lessons.push(lesson);
    }
    return { lessons, skipped };
  }

  #teachings(run: string): Promise<Teaching[] | string> {
    const taught = this.#taught.get(run) ?? teachingsOf(this.#base, this.#keys, run);
    this.#taught.set(run, taught);
    return taught;
  }

  /** A reviewer may reword a lesson, or follow its test to another file. The run must still have taught it. */
  async #judge(lesson: Lesson): Promise<LessonView> {
    if (lesson.forgotten) return { ...lesson, state: 'forgotten' };
    const taught = await this.#teachings(lesson.run);
    if (typeof taught === 'string') return { ...lesson, state: 'unbacked', why: taught };
    if (!taught.some(({ id }) => id === lesson.id))
      return { ...lesson, state: 'unbacked', why: `The ledger of ${lesson.run} holds no such lesson.` };
    for (const { file, mark } of lesson.tests)
      if (holdsMark(await this.#base.read(file), mark)) return { ...lesson, state: 'active' };
    return { ...lesson, state: 'expired', why: 'Its test is gone.' };
  }
}

/** A file in common counts most, then rare words, then a folder in common. How to set up bears on any work. */
function rank(lessons: readonly Lesson[], { text, paths }: Subject): Lesson[] {
  const folderOf = (path: string): string => path.slice(0, path.lastIndexOf('/') + 1);
  const asked = [...countTerms(text).keys()];
  const terms = lessons.map((lesson) => countTerms([lesson.text, ...lesson.tests.map(({ title }) => title)].join(' ')));
  const weights = asked.map((term) =>
    Math.log(1 + lessons.length / Math.max(1, terms.filter((each) => each.has(term)).length)),
  );
  const scored = lessons.map((lesson, index) => {
    if (lesson.kind === 'setup') return { lesson, score: Number.MIN_VALUE };
    const own = [...lesson.paths, ...lesson.tests.map(({ file }) => file)];
    const place = paths.findIndex((path) =>
      own.some((each) => each === path || each.startsWith(`${path.replace(/\/$/, '')}/`)),
    );
    const isNear = paths.some((path) => folderOf(path) !== '' && own.some((each) => folderOf(each) === folderOf(path)));
    const shared = weights.filter((_, at) => terms[index]?.has(asked[at] as string));
    // One word of many is chance.
    const words = shared.length < Math.min(2, asked.length - 1) ? 0 : shared.reduce((sum, weight) => sum + weight, 0);
    return { lesson, score: (place < 0 ? 0 : 4 + 4 / (1 + place)) + Math.min(words, 6) + (isNear ? 0.5 : 0) };
  });
  return scored
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .map(({ lesson }) => lesson);
}

const LEADS: Record<Lesson['kind'], string> = {
  finding: 'A review proved',
  request: 'A maintainer asked',
  flaky: 'A flaky test',
  setup: 'Set-up',
};

export function describeLesson({ kind = 'finding', run, text, tests: [test] }: Omit<LessonView, 'state'>): string {
  return `${LEADS[kind]}, in run ${run}: ${clip(text, LONGEST_LESSON)}${test ? `\nIts test: ${test.file} > ${test.title}` : ''}`;
}
