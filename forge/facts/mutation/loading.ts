import { posix } from 'node:path';
import type { FileTree } from '../../model/files.js';
import { tryManifest } from '../../testrun/manifest.js';
import { foldersUpFrom } from '../../testrun/project.js';
import type { HeadSuite } from '../suite.js';
import type { SourceFile } from './mutants.js';

/**
 * - `loaded`: the tests load this very file.
 * - `unused`: they load neither it nor, as far as can be seen, a copy.
 * - `elsewhere`: they use its code without loading this tree's, so its mutants say nothing.
 */
export type Loading = 'loaded' | 'unused' | 'elsewhere' | 'unknown';

export interface Surroundings {
  files: FileTree;
  suite: HeadSuite;
  isSource(path: string): boolean;
  /** What the checkout holds after its install, build output included. */
  onDisk: ReadonlySet<string>;
  /** Whether the tests fail with these files in place. `undefined` when there was no time to see. */
  notices(texts: ReadonlyMap<string, string>): Promise<boolean | undefined>;
}

const MANIFESTS: Record<string, string> = { '.go': 'go.mod', '.rs': 'Cargo.toml', '.java': 'pom.xml' };
const BUILD_FOLDER = /(^|\/)(dist|build|lib|out|cjs|esm)\//;
const LOADS_BUILD = /['"`](\.\.?(\/\.\.)*\/?|([./]*\/)?(dist|build|lib|out|cjs|esm)(\/[^'"`\n]*)?)['"`]/;

/** Breaks the file on purpose, and then its neighbours, to see what the tests really load. */
export async function probeLoading(file: SourceFile, around: Surroundings): Promise<Loading> {
  const { files, notices } = around;
  const breaks = async (paths: readonly string[]): Promise<boolean | undefined> => {
    if (paths.length === 0) return false;
    const broken = paths.map(
      async (path) => [path, `${(await files.read(path)) ?? ''}${file.language.canary}`] as const,
    );
    return notices(new Map(await Promise.all(broken)));
  };
  const itself = await breaks([file.path]);
  if (itself !== false) return itself ? 'loaded' : 'unknown';

  const home = packageOf(file.path, files);
  const kin = (path: string): boolean => path !== file.path && file.language.files.test(path) && isIn(home, path);
  const isBuildOfIt = (path: string): boolean =>
    BUILD_FOLDER.test(posix.relative(home, path)) && posix.parse(path).name === posix.parse(file.path).name;
  // Only a build has the same name and is no source of its own. One that is committed as source must be excluded.
  const built = await breaks(
    [...around.onDisk].filter(
      (path) => kin(path) && isBuildOfIt(path) && !(files.paths.includes(path) && around.isSource(path)),
    ),
  );
  if (built !== false) return built ? 'elsewhere' : 'unknown';
  if (!(await testsUse(home, file, around))) return 'unused';

  // If they load the rest of its package from this tree, they would have loaded this file from here too.
  const neighbours = await breaks(files.paths.filter((path) => kin(path) && around.isSource(path)));
  return neighbours === undefined ? 'unknown' : neighbours ? 'unused' : 'elsewhere';
}

function isIn(home: string, path: string): boolean {
  return home === '.' || path === home || path.startsWith(`${home}/`);
}

/** The unit that is installed or linked as a whole: a folder, or a Python module that is in no package. */
function packageOf(path: string, { paths }: FileTree): string {
  const folders = foldersUpFrom(posix.dirname(path));
  const holds = (name: string) => (folder: string) => paths.includes(posix.join(folder, name));
  if (path.endsWith('.py')) return folders.filter((folder) => folder !== '.').findLast(holds('__init__.py')) ?? path;
  return folders.find(holds(MANIFESTS[posix.extname(path)] ?? 'package.json')) ?? '.';
}

/** Whether a test asks for the package in a way that could be answered from outside this tree's source. */
async function testsUse(
  home: string,
  { path, language }: SourceFile,
  { files, suite }: Surroundings,
): Promise<boolean> {
  const texts = [...suite.texts].filter(([test]) => language.files.test(test));
  if (path.endsWith('.py')) {
    const { name } = posix.parse(home);
    const imported = texts.flatMap(([, text]) => [...text.matchAll(/^(?:from|import) +([\w.]+)/gm)]);
    return imported.some(([, module = '']) => module.split('.').includes(name));
  }
  if (posix.extname(path) in MANIFESTS) {
    return suite.tests.some(({ file = '' }) => language.files.test(file) && packageOf(file, files) === home);
  }
  const name = tryManifest(await files.read(posix.join(home, 'package.json')))?.name;
  const isOwn = (specifier: string): boolean => specifier === name || specifier.startsWith(`${name}/`);
  return texts.some(
    ([test, text]) =>
      [...text.matchAll(/\b(?:from|import|require)[\s(]*['"]([^'"\n]+)/g)].some(([, specifier = '']) =>
        isOwn(specifier),
      ) ||
      (isIn(home, test) && LOADS_BUILD.test(text)),
  );
}
