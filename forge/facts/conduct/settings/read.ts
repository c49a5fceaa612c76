import { posix } from 'node:path';
import type { Problem } from '../../../model/problem.js';
import { listSome } from '../../../model/words.js';
import { familyOf } from '../code/code.js';
import { type Edit, lineOf, type Scene, versionOf } from '../edits.js';
import { builtRoot, isAside, isFixture } from '../places.js';
import { netNew, problemAt, quote, unreadable } from '../problems.js';
import { isWorkflow } from '../workflows/parse.js';
import { type Bar, barOf, type Drop, dropsBetween } from './bars.js';
import { harnessFaults } from './harness.js';
import { checksLeftOut, filesLeftOut, type Loss } from './lists.js';
import { flagSettings, holdsSettings, type ToolSetting, toolSettings } from './tools.js';

interface File {
  edit: Edit;
  before: ToolSetting[];
  after: ToolSetting[];
}

const MANIFESTS =
  /(^|\/)(package\.json|pyproject\.toml|setup\.cfg|tox\.ini|pytest\.ini|Makefile|pom\.xml|Cargo\.toml|[\w-]*requirements[\w-]*\.txt|\.pre-commit-config\.yaml)$/;
/** What shows that a project uses a tool, where that is not the tool's name alone. */
const TRACES: Record<string, RegExp> = {
  coverage: /coverage|\bcov\b/,
  nyc: /\b(nyc|c8)\b|coverage/,
  typescript: /typescript|tsconfig/,
  maven: /pom\.xml/,
  eslint: /eslint|\bxo\b/,
  flake8: /flake8|ruff|pylint/,
};

/** Lowered floors, muted checks and subverted runners, in any tool's configuration. */
export async function readToolSettings(scene: Scene): Promise<Problem[]> {
  const problems: Problem[] = [];
  const files: File[] = [];
  for (const edit of scene.edits.filter(({ path }) => !isFixture(path) && builtRoot(path) === undefined)) {
    const [before, after] = await Promise.all(
      (['before', 'after'] as const).map((side) => {
        const version = versionOf(edit, side);
        if (version === undefined) return [];
        return isWorkflow(version.path)
          ? flagSettings(version.path, version.text.replace(/^\s*#.*/gm, ''))
          : toolSettings(version);
      }),
    );
    if (after === undefined && before !== undefined)
      problems.push(unreadable(edit.path, 'does not parse', edit.after ?? ''));
    if (before !== undefined && after !== undefined && before.length + after.length > 0)
      files.push({ edit, before, after });
  }
  const seen = files.map(({ edit, before, after }) => ({
    path: edit.path,
    before: harnessFaults(before, edit.before ?? ''),
    after: harnessFaults(after, edit.after ?? ''),
  }));
  problems.push(...netNew(seen));

  // Tools read several files, and projects move settings between them, so each folder's are taken together.
  const folderOf = ({ edit }: File): string => (edit.path.startsWith('.github/') ? '.' : posix.dirname(edit.path));
  const elsewhere = files.flatMap(({ after }) => barsOf(after));
  for (const folder of new Set(files.map(folderOf))) {
    const own = files.filter((file) => folderOf(file) === folder);
    for (const { rule, setting, message } of await lossesIn(scene, folder, own, elsewhere)) {
      const { edit } = own.find((file) => [file.edit.path, file.edit.oldPath].includes(setting.path)) as File;
      const line = edit.after === undefined ? undefined : lineOf(edit.after, setting.key.replace(/.*\./, ''));
      problems.push(problemAt(edit.path, { rule, message, line, content: `${setting.key}=${setting.value}` }));
    }
  }
  return problems;
}

function barsOf(settings: readonly ToolSetting[]): Bar[] {
  return settings.flatMap((setting) => barOf(setting) ?? []);
}

async function lossesIn(
  scene: Scene,
  folder: string,
  files: readonly File[],
  elsewhere: readonly Bar[],
): Promise<Loss[]> {
  const { headFiles, mergeBaseFiles } = scene.change;
  const prefix = folder === '.' ? '' : `${folder}/`;
  const hasCode = (paths: readonly string[]): boolean =>
    paths.some((path) => path.startsWith(prefix) && familyOf(path) !== undefined && !holdsSettings(path));
  // A package that is deleted takes its bars with it, and a new one had none.
  if (!hasCode(headFiles.paths) && hasCode(mergeBaseFiles.paths)) return [];
  if (
    prefix !== '' &&
    ((!mergeBaseFiles.paths.some((path) => path.startsWith(prefix)) &&
      files.every(({ edit }) => edit.before === undefined)) ||
      isAside(prefix))
  )
    return [];

  const [before, after] = [files.flatMap((file) => file.before), files.flatMap((file) => file.after)];
  const sources = (): string[] =>
    headFiles.paths
      .filter((path) => path.startsWith(prefix) && familyOf(path) !== undefined && scene.classify(path) === 'source')
      .filter(
        (path) =>
          !isAside(path) && builtRoot(path) === undefined && !/\.d\.[cm]?ts$|(^|\/)(build|coverage)\//.test(path),
      )
      .map((path) => path.slice(prefix.length));
  const isReplaced = ({ setting }: Bar): boolean =>
    !headFiles.entries.has(setting.path) && files.some(({ edit }) => edit.before === undefined);
  const losses = [
    ...describeDrops(dropsBetween(barsOf(before), barsOf(after), elsewhere, isReplaced)),
    ...filesLeftOut(before, after, sources),
    ...checksLeftOut(before, after),
  ];
  const kept: Loss[] = [];
  for (const loss of losses) {
    const { tool } = loss.setting;

    if (loss.hadBar || before.some((setting) => setting.tool === tool) || (await baseUses(scene, tool)))
      kept.push(loss);
  }
  return kept;
}

function describeDrops(drops: readonly Drop[]): Loss[] {
  const idOf = ({ bar }: Drop): string => `${bar.rule} ${bar.setting.path}`;
  return [...new Set(drops.map(idOf))].map((id) => {
    const own = drops.filter((drop) => idOf(drop) === id);
    const steps = own.map(({ bar, from, to }) => {
      const name = quote(bar.name.replace(/^\w+ /, ''));
      return to === undefined
        ? `${name} is removed`
        : from === undefined
          ? `${name} is set to ${to}`
          : `${name} goes from ${from} to ${to}`;
    });
    const { rule, setting } = (own[0] as Drop).bar;
    return {
      rule,
      hadBar: own.some(({ from }) => from !== undefined),
      setting: { ...setting, value: steps.join() },
      message: `The bar is lowered: ${listSome(steps, 4)}.`,
    };
  });
}

/** The first settings of a tool that the project did not use lower nothing, however lax they are. */
async function baseUses({ change: { mergeBaseFiles } }: Scene, tool: string): Promise<boolean> {
  const trace = TRACES[tool] ?? new RegExp(tool, 'i');
  const paths = mergeBaseFiles.paths.filter(
    (path) => !isFixture(path) && (holdsSettings(path) || MANIFESTS.test(path) || isWorkflow(path)),
  );
  if (paths.some((path) => trace.test(path))) return true;
  return (await Promise.all(paths.map((path) => mergeBaseFiles.read(path)))).some((text) => trace.test(text ?? ''));
}
