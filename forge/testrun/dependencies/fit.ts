import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import satisfies from 'semver/functions/satisfies.js';
import validRange from 'semver/ranges/valid.js';
import * as z from 'zod';
import { readText } from '../disk.js';
import { type Manifest, requiredDependencies, tryManifest } from '../manifest.js';
import { foldersUpFrom, LOCKFILES, type Package } from '../project.js';

/** Packages that are installed together: a root, which comes first, and its workspaces. */
export interface InstallUnit {
  dir: string;
  members: readonly Package[];
}

export interface Trees {
  checkout: string;
  /** The checkout's files. */
  paths: readonly string[];
  donor: string;
}

const DEPENDENCY_FIELDS = `name dependencies devDependencies optionalDependencies peerDependencies overrides resolutions
  pnpm workspaces patchedDependencies`.split(/\s+/);
const INSTALL_INPUTS = /^(pnpm-workspace\.yaml|\.pnpmfile\.cjs|(\.yarn\/)?patches\/.*)$/;
const SHAPES_INSTALL = new RegExp(
  `(${['package.json', 'pnpm-workspace.yaml', '.pnpmfile.cjs', ...Object.keys(LOCKFILES)].join('|')})$|patches/`,
);

const npmLockSchema = z.object({
  packages: z.record(
    z.string(),
    z.object({
      version: z.string().optional(),
      optional: z.boolean().optional(),
      devOptional: z.boolean().optional(),
      peer: z.boolean().optional(),
    }),
  ),
});

/** Whether a file at this path, in any package, may have a say in what an install holds. */
export function shapesInstall(path: string): boolean {
  return SHAPES_INSTALL.test(path);
}

/** Why the donor's install cannot stand in for one of the checkout's own, or `undefined` when it can. */
export function misfit(unit: InstallUnit, trees: Trees): string | undefined {
  const prefix = unit.dir === '.' ? '' : `${unit.dir}/`;
  const inputs = trees.paths
    .filter((path) => path.startsWith(prefix))
    .map((path) => path.slice(prefix.length))
    .filter((path) => Object.hasOwn(LOCKFILES, path) || INSTALL_INPUTS.test(path));
  const textOf = (tree: string, path: string): string | undefined =>
    readText(join(tree, prefix, path))?.replaceAll('\r\n', '\n');
  const changed = inputs.find((path) => textOf(trees.checkout, path) !== textOf(trees.donor, path));
  if (changed !== undefined) return `its ${prefix}${changed} differs`;

  const lockfile = Object.keys(LOCKFILES).find((name) => inputs.includes(name)) ?? '';
  const lock = textOf(trees.checkout, lockfile) ?? '';
  for (const member of unit.members) {
    const path = posix.join(member.dir, 'package.json');
    const theirs = tryManifest(readText(join(trees.donor, path)));
    if (theirs === undefined || dependencyFields(theirs) !== dependencyFields(member.manifest)) {
      return `its ${path} has other dependencies`;
    }
    const stale = staleDependency(
      member,
      unit,
      trees.donor,
      /^(pnpm-lock.yaml|yarn.lock|bun.lock)$/.test(lockfile) ? lock : undefined,
    );
    if (stale !== undefined) return stale;
  }
  return LOCKFILES[lockfile] === 'npm' ? staleLockedPackage(lock, join(trees.donor, unit.dir)) : undefined;
}

function dependencyFields(manifest: Manifest): string {
  const fields = DEPENDENCY_FIELDS.map((field) => manifest[field]);
  return JSON.stringify(fields, (_, value: unknown) => (value instanceof Map ? [...value].sort() : value));
}

/** A working tree's install often lags behind its own package.json, after a pull or a change of branch. */
function staleDependency(
  member: Package,
  unit: InstallUnit,
  donor: string,
  lock: string | undefined,
): string | undefined {
  for (const [name, range] of requiredDependencies(member.manifest)) {
    const path = foldersUpFrom(member.dir)
      .map((folder) => join(donor, folder, 'node_modules', name, 'package.json'))
      .find((candidate) => existsSync(candidate));
    if (path === undefined) return `${name} is not installed there`;
    if (validRange(range) === null && !range.startsWith('catalog:')) continue;
    if (unit.members.some(({ manifest }) => manifest.name === name)) continue;
    const version = tryManifest(readText(path))?.version ?? '';
    const fits =
      lock === undefined
        ? satisfies(version, range, { includePrerelease: true }) || isOverridden(name, unit)
        : isLocked(name, version, lock);
    if (!fits) return `it has ${name} ${version} installed`;
  }
  return undefined;
}

function isOverridden(name: string, { members: [root] }: InstallUnit): boolean {
  return JSON.stringify([root?.manifest.overrides, root?.manifest.resolutions]).includes(`"${name}"`);
}

/** As pnpm and Bun, older pnpm, Yarn 2 and later, and Yarn 1 spell a resolved package. */
function isLocked(name: string, version: string, lock: string): boolean {
  const spellings = [
    ...[':', "'", '"', '('].map((end) => `${name}@${version}${end}`),
    `/${name}/${version}`,
    `${name}@npm:${version}"`,
    `/${posix.basename(name)}-${version}.tgz`,
  ];
  return spellings.some((spelling) => lock.includes(spelling));
}

/** npm's lockfile says where each package lies, so indirect dependencies can be checked too. */
function staleLockedPackage(lock: string, dir: string): string | undefined {
  let packages: z.infer<typeof npmLockSchema>['packages'];
  try {
    ({ packages } = npmLockSchema.parse(JSON.parse(lock)));
  } catch {
    return undefined;
  }
  for (const [path, { version, optional, devOptional, peer }] of Object.entries(packages)) {
    if (version === undefined || !path.includes('node_modules/')) continue;
    const installed = tryManifest(readText(join(dir, path, 'package.json')));
    const fits =
      installed === undefined ? optional || devOptional || peer : installed.version?.replace(/^v/, '') === version;
    if (!fits) return `its ${path} is not the locked version`;
  }
  return undefined;
}
