import { posix } from 'node:path';
import { parse } from 'smol-toml';
import * as z from 'zod';
import { describeError, ForgeError } from '../../../model/errors.js';
import type { FileTree } from '../../../model/files.js';

/** What a Python project's tests need, as its files declare it. */
export interface Needs {
  /** For `pip install`. */
  arguments: string[];
  /** Every requirement that those arguments reach, for checking an environment that exists. */
  requirements: string[];
  /** Whether its build asks git for the version. */
  versionIsInGit: boolean;
  /** The lockfile's versions, as `name==version`. */
  pins: string[];
  /** Whether the project itself is installed, and with which extras. */
  installable: boolean;
  extras: string[];
  /** Its build writes files that git ignores, so each copy needs a build of its own. */
  builds: boolean;
}

const table = z.record(z.string(), z.unknown()).catch({});
const optional = <T extends z.ZodType>(schema: T) => schema.optional().catch(undefined);
const groupEntry = z.union([z.string(), z.object({ 'include-group': z.string() })]);

const pyprojectSchema = z.object({
  'build-system': optional(table),
  project: optional(
    z.object({
      dependencies: z.array(z.string()).catch([]),
      'optional-dependencies': z.record(z.string(), z.array(z.string())).catch({}),
    }),
  ),
  'dependency-groups': z.record(z.string(), z.array(groupEntry)).catch({}),
  tool: optional(
    z.object({
      uv: optional(z.object({ package: optional(z.boolean()), 'dev-dependencies': z.array(z.string()).catch([]) })),
      poetry: optional(
        z.object({
          'package-mode': optional(z.boolean()),
          dependencies: table,
          'dev-dependencies': table,
          group: z.record(z.string(), z.object({ dependencies: table })).catch({}),
        }),
      ),
    }),
  ),
});

const lockSchema = z.object({
  package: z.array(z.object({ name: z.string(), version: z.string().optional(), source: optional(table) })).catch([]),
});

type Pyproject = z.infer<typeof pyprojectSchema>;

const PURPOSE = '(tests?|testing|dev|develop|development)';
const REQUIREMENTS_FILE = new RegExp(
  `^(requirements([-_./]${PURPOSE}|/(base|common))?|${PURPOSE}[-_./]requirements)\\.txt$`,
);
const WRITES_VERSION = /version[-_]file|write_to/;
const COMPILES = /ext[-_]modules|cythonize|maturin|mesonpy|scikit[-_]build|setuptools[-_]rust|hatch\.build\..*hooks/;

export async function readNeeds(files: FileTree): Promise<Needs> {
  const [settings = '', setupPy = '', setupCfg = ''] = await Promise.all(
    ['pyproject.toml', 'setup.py', 'setup.cfg'].map((path) => files.read(path)),
  );
  const pyproject = pyprojectSchema.parse(parseToml(settings, 'pyproject.toml'));
  const { project, tool } = pyproject;
  const locked = await readLock(files);
  const hasBackend = pyproject['build-system'] !== undefined && (project ?? tool?.poetry ?? setupCfg) !== '';
  // With no build system, [project] may describe an application, which setuptools could not package.
  const hasPackage = hasBackend || setupPy !== '' || (project !== undefined && files.paths.some(isInSrc));
  const installable = hasPackage && tool?.uv?.package !== false && tool?.poetry?.['package-mode'] !== false;

  const optionals = project?.['optional-dependencies'] ?? {};
  const extras = forTests([...Object.keys(optionals), ...setuptoolsExtras(`${setupPy}\n${setupCfg}`)]);
  const own = [...(project?.dependencies ?? []), ...extras.flatMap((extra) => optionals[extra] ?? [])];
  const groups = groupRequirements(pyproject, installable);
  const lists = files.paths.filter((path) => REQUIREMENTS_FILE.test(path));
  const declaredForTests = extras.length + groups.length > 0 || lists.some((path) => /test|dev/.test(path));
  const tox = declaredForTests ? [] : toxDependencies((await files.read('tox.ini')) ?? '');
  const named = [...(installable ? [] : own), ...groups, ...tox, 'pytest'];
  const listed = await Promise.all(lists.map((path) => requirementsIn(path, files, [])));
  const editable = [...(installable ? [extras.length > 0 ? `.[${extras.join(',')}]` : '.'] : []), ...locked.folders];
  return {
    arguments: [
      ...lists.flatMap((path) => ['-r', path]),
      ...editable.flatMap((path) => ['-e', path]),
      ...new Set(named),
    ],
    requirements: [...own, ...named, ...listed.flat()],
    // Requirements files pin versions of their own, which a second set could only contradict.
    pins: lists.length > 0 ? [] : locked.pins,
    installable,
    extras,
    versionIsInGit: /setuptools[-_]scm|use_scm_version|hatch-vcs/.test(settings + setupPy + setupCfg),
    builds: installable && generatesFiles(`${settings}${setupCfg}`, setupPy),
  };
}

function generatesFiles(settings: string, setupPy: string): boolean {
  // Many a setup.py only reads its version, through a variable of the same name as the option that writes one.
  const mayWriteVersion = /scm|versioningit|\.write/.test(setupPy);
  return COMPILES.test(settings + setupPy) || WRITES_VERSION.test(settings + (mayWriteVersion ? setupPy : ''));
}

/** What every tox environment gets. Lines for some environments only, and substitutions, are left out. */
function toxDependencies(text: string): string[] {
  const section = /^\[testenv\][^\n]*\n((?:(?!\[).*\n)*)/m.exec(`${text.replaceAll('\r', '')}\n`)?.[1] ?? '';
  const value = /^deps\s*=(.*\n(?:(?:[ \t#].*)?\n)*)/m.exec(section)?.[1] ?? '';
  return value
    .split('\n')
    .map((line) => line.replace(/(^|\s)#.*/, '').trim())
    .filter((line) => /^\w[^:{/]*$/.test(line));
}

function isInSrc(path: string): boolean {
  return /^src\/[^/]+\/__init__\.py$/.test(path);
}

function parseToml(text: string, path: string): unknown {
  try {
    return parse(text.replace(/^\uFEFF/, ''));
  } catch (error) {
    throw new ForgeError(`${path} cannot be read: ${describeError(error)}`, 'Make it valid TOML.');
  }
}

/** A `dev` group mostly holds linters, so it is taken only where no group is for tests. */
function forTests(names: readonly string[]): string[] {
  const tests = names.filter((name) => /^test(s|ing)?$/.test(name));
  return [...new Set(tests.length > 0 ? tests : names.filter((name) => /^dev(elop(ment)?)?$/.test(name)))];
}

/** setup.py is a program, so this is a guess. pip only warns of an extra that does not exist. */
function setuptoolsExtras(text: string): string[] {
  const declarations = text
    .split(/extras_require/i)
    .slice(1)
    .join('');
  return [...declarations.matchAll(new RegExp(`\\b${PURPOSE}["']?\\]?\\s*[:=]`, 'g'))].map(([, name = '']) => name);
}

function groupRequirements({ 'dependency-groups': groups, tool }: Pyproject, installable: boolean): string[] {
  const expand = (name: string, trail: readonly string[]): string[] =>
    (trail.includes(name) ? [] : (groups[name] ?? [])).flatMap((entry) =>
      typeof entry === 'string' ? entry : expand(entry['include-group'], [...trail, name]),
    );
  const poetry = tool?.poetry;
  const poetryTables = [
    installable ? {} : poetry?.dependencies,
    poetry?.['dev-dependencies'],
    ...forTests(Object.keys(poetry?.group ?? {})).map((name) => poetry?.group[name]?.dependencies),
  ];
  return [
    ...forTests(Object.keys(groups)).flatMap((name) => expand(name, [])),
    ...(tool?.uv?.['dev-dependencies'] ?? []),
    ...poetryTables.flatMap((entries) => Object.entries(entries ?? {}).flatMap(poetryRequirement)),
  ];
}

/** Versions are left to poetry.lock. One from a path or a repository must not be looked up by name in a registry. */
function poetryRequirement([name, given]: [string, unknown]): string[] {
  const { path, git, url, extras, optional: isOptional } = table.parse(given);
  if (name === 'python' || isOptional === true) return [];
  if (typeof path === 'string') return [`./${path}`];
  if (typeof git === 'string') return [`${name} @ git+${git}`];
  if (typeof url === 'string') return [`${name} @ ${url}`];
  return [Array.isArray(extras) ? `${name}[${extras.join(',')}]` : name];
}

/** `folders` are the other members of a uv workspace. */
async function readLock(files: FileTree): Promise<{ pins: string[]; folders: string[] }> {
  const path = ['uv.lock', 'poetry.lock'].find((name) => files.paths.includes(name));
  if (path === undefined) return { pins: [], folders: [] };
  const packages = lockSchema.parse(parseToml((await files.read(path)) ?? '', path)).package;
  // A package with a version for each Python release is left to pip.
  const single = packages.filter(({ name }) => packages.filter((other) => other.name === name).length === 1);
  return {
    pins: single
      .filter(({ version, source }) => version !== undefined && (source === undefined || 'registry' in source))
      .map(({ name, version }) => `${name}==${version}`),
    folders: packages
      .map(({ source }) => source?.editable ?? source?.directory)
      .flatMap((folder) => (typeof folder === 'string' && folder !== '.' ? [`./${folder}`] : [])),
  };
}

/** Lines that name a path or a URL are kept as they are. No environment can be shown to meet them. */
async function requirementsIn(path: string, files: FileTree, trail: readonly string[]): Promise<string[]> {
  if (trail.includes(path)) return [];
  const text = (await files.read(path)) ?? path;
  const requirements: string[] = [];
  for (const written of text.replace(/\\\r?\n/g, ' ').split('\n')) {
    const line = written.replace(/(^|\s)#.*|\s--hash[= ]\S+/gs, '').trim();
    const included = /^(?:-r|--requirement)[\s=]*(\S+)/.exec(line)?.[1];
    if (included !== undefined) {
      requirements.push(...(await requirementsIn(posix.join(posix.dirname(path), included), files, [...trail, path])));
    } else if (/^(-e|--editable|[^-])/.test(line) && !/^(-e\s*)?\.\/?$/.test(line)) requirements.push(line);
  }
  return requirements;
}
