import { readPolicy } from '../facts/change.js';
import { listChanges } from '../git/history.js';
import { type CommitFiles, readFiles } from '../git/trees.js';
import { describeLesson, Lessons, type Subject } from '../memory/lessons.js';
import { fileIn, LESSONS_FOLDER } from '../model/memory-folders.js';
import type { AgentRole } from '../model/roles.js';
import { countTerms, termsOf } from '../model/terms.js';
import { clip, oneLine } from '../model/words.js';
import { grammarOf } from '../syntax/parser.js';
import type { CodeSymbol } from '../syntax/symbols.js';
import type { WorkContext } from './context.js';
import { type Guide, readGuides, readSkills } from './orientation/guidance.js';
import { describeLayout } from './orientation/layout.js';
import { Library } from './orientation/library.js';
import { rankFiles } from './orientation/rank.js';
import { quoted } from './quoting.js';

/** The most characters of each section. */
const SIZES = { guides: 16_000, skills: 4000, changedSkills: 4000, files: 6000, layout: 3000, lessons: 6000 };
const MOST_LESSONS = 8;
const RANKED_FILES = 20;
const SYMBOLS_PER_FILE = 12;
/** Parsing is the dearest part, so only the best files get their symbols. */
const PARSED = { files: 10, bytes: 250_000 };

/** The sections of a brief that show a role around the repository. `subject` is the text of the issue and the spec. */
export async function orientation(context: WorkContext, role: AgentRole, subject: string): Promise<string[]> {
  const { repo, branch, baseTip, classify } = context;
  // Guidance comes from the base, since a role could otherwise write the next role's orders.
  const [files, base, changes] = await Promise.all([
    readFiles(repo, branch.tip),
    readFiles(repo, baseTip),
    listChanges(repo, branch.header.base, branch.tip),
  ]);
  const touched = changes.map(({ path }) => path);
  const withTests = role === 'tester' || role === 'reviewer';
  const library = Library.of(repo);
  const ranked = await rankFiles(library, { files, classify, subject, touched, withTests }, RANKED_FILES);
  const paths = files.paths.filter((path) => classify(path) !== 'record');
  return [
    quoted(
      "The repository's conventions, from its base branch. Keep them where your instructions allow",
      joinGuides(await readGuides(repo, base, ranked), SIZES.guides),
    ),
    ...(await describeSkills(context, base, files, subject)),
    quoted(
      'Lessons from earlier work here, which a maintainer has approved. Avoid these mistakes where they apply',
      await describeLessons(base, { text: subject, paths: [...touched, ...ranked] }),
    ),
    quoted(
      'Files that seem to bear on this task, best first, with symbols and their lines',
      fitLines(await describeFiles(library, files, ranked, subject), SIZES.files),
    ),
    quoted(`Layout (${paths.length} files)`, fitLines(describeLayout(paths), SIZES.layout)),
  ].filter((section) => section !== '');
}

async function describeLessons(base: CommitFiles, subject: Subject): Promise<string> {
  if (!base.paths.some((path) => fileIn(LESSONS_FOLDER, path) !== undefined)) return '';
  const lessons = await new Lessons(base, (await readPolicy(base)).keys).query(subject, MOST_LESSONS);
  return fitLines(
    lessons.map((lesson) => `${describeLesson(lesson)}\n`),
    SIZES.lessons,
  );
}

function fitLines(lines: readonly string[], size: number): string {
  let room = size;
  return lines
    .filter(({ length }) => {
      const fits = length < room;
      if (fits) room -= length + 1;
      return fits;
    })
    .join('\n');
}

/** The short ones whole, and the long ones cut to equal shares of the rest. */
function joinGuides(guides: readonly Guide[], size: number): string {
  const texts = guides.map(({ path, text }) => `==> ${oneLine(path)} <==\n${text.trim()}`);
  let room = size - 2 * texts.length;
  const shortestFirst = [...texts.entries()].sort(([, a], [, b]) => a.length - b.length);
  for (const [done, [at, text]] of shortestFirst.entries()) {
    const fitted = clip(text, Math.floor(room / (texts.length - done)));
    texts[at] = fitted;
    room -= fitted.length;
  }
  return texts.join('\n\n');
}

async function describeSkills(
  { repo, emit }: WorkContext,
  base: CommitFiles,
  files: CommitFiles,
  subject: string,
): Promise<string[]> {
  const skills = await readSkills(repo, base, (path) =>
    emit({ type: 'notice', text: `${path} is left out: a skill needs front matter with a name and a description.` }),
  );
  const query = countTerms(subject);
  const shared = (text: string): number => [...countTerms(text).keys()].filter((term) => query.has(term)).length;
  const fit = new Map(skills.map((skill) => [skill, shared(`${skill.name} ${skill.description}`)]));
  skills.sort((a, b) => (fit.get(b) as number) - (fit.get(a) as number));
  // The role reads a skill from its own folder only where that holds the base's very text.
  const changed = skills.filter(({ path }) => files.entries.get(path)?.objectId !== base.entries.get(path)?.objectId);
  const lines = skills.map(
    (skill) =>
      `${skill.name} (${changed.includes(skill) ? 'quoted below' : oneLine(skill.path)}): ${skill.description}`,
  );
  return [
    quoted("The repository's skills. Where one fits your task, read its file first", fitLines(lines, SIZES.skills)),
    quoted(
      'Skills as the base branch has them. Use these, and not the files in your folder',
      joinGuides(changed.slice(0, 4), SIZES.changedSkills),
    ),
  ];
}

async function describeFiles(
  library: Library,
  files: CommitFiles,
  ranked: readonly string[],
  subject: string,
): Promise<string[]> {
  const query = countTerms(subject);
  const lines: string[] = [];
  let room = PARSED.bytes;
  for (const path of ranked) {
    const id = files.entries.get(path)?.objectId ?? '';
    const size = library.sizeOf(id) ?? Number.POSITIVE_INFINITY;
    const parsed = lines.length < PARSED.files && grammarOf(path) !== undefined && size <= room;
    if (parsed) room -= size;
    const symbols = chooseSymbols(parsed ? await library.symbolsOf(path, id) : [], query);
    lines.push(clip(oneLine(symbols === '' ? path : `${path}: ${symbols}`), SIZES.files / 12));
  }
  return lines;
}

/** Those that share most words with the subject, in the order of the text. */
function chooseSymbols(symbols: readonly CodeSymbol[], query: ReadonlyMap<string, number>): string {
  const chosen = symbols
    .map((symbol) => ({
      ...symbol,
      fit: symbol.name
        .split('.')
        .flatMap(termsOf)
        .filter((term) => query.has(term)).length,
    }))
    .sort((a, b) => b.fit - a.fit)
    .slice(0, SYMBOLS_PER_FILE)
    .sort((a, b) => a.line - b.line)
    .map(({ name, line }) => `${name} ${line}`);
  return [...chosen, ...(symbols.length > chosen.length ? [`and ${symbols.length - chosen.length} more`] : [])].join(
    ', ',
  );
}
