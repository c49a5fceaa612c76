import { existsSync, lstatSync, mkdirSync, readlinkSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { isWithin } from '../../sandbox/paths.js';
import { listFolder, readText } from '../disk.js';
import { requiredDependencies, tryManifest } from '../manifest.js';
import type { InstallUnit, Trees } from './fit.js';

/** One entry of a node_modules folder in the checkout: a link, or a launcher script. */
type Entry = { path: string; target: string } | { path: string; script: string };

/** A node_modules layout that has been worked out but not written. */
export interface Layout {
  entries: Entry[];
  /** The node_modules folders that the links lead to. */
  readable: string[];
}

/** Other entries with a leading dot are caches, or a manager's notes that would invite it to write here. */
const STORES = new Set(['.pnpm', '.bun', '.store']);

/** The links that give the checkout the donor's dependencies, or the reason why links would load the wrong code. */
export function planLinks(unit: InstallUnit, { checkout, donor }: Trees): Layout | string {
  const entries: Entry[] = [];
  const readable = new Set<string>();
  const ownPackages = new Set<string>();
  const borrowed = new Map<string, string>();

  for (const member of unit.members) {
    const from = join(donor, member.dir, 'node_modules');
    const to = join(checkout, member.dir, 'node_modules');
    if (!existsSync(from)) continue;
    for (const name of packageNames(from)) {
      if (!existsSync(join(from, name))) continue;
      const real = realpathSync.native(join(from, name));
      const store = outermostNodeModules(real, donor);
      if (store !== undefined) {
        readable.add(store);
        borrowed.set(name, real);
        entries.push({ path: join(to, name), target: real });
      } else if (isWithin(donor, real)) {
        ownPackages.add(name.replace(/^.*node_modules\//, ''));
        entries.push({
          path: join(to, name),
          target: relative(dirname(join(to, name)), join(checkout, relative(donor, real))),
        });
      } else if (requiredDependencies(member.manifest).has(name)) {
        return `its ${name} is linked to a folder outside the project`;
      }
    }
    entries.push(...programs(join(from, '.bin'), join(to, '.bin'), donor, checkout));
  }
  return copiedPackage(unit, ownPackages) ?? leadsBack(borrowed, ownPackages) ?? { entries, readable: [...readable] };
}

/** The same layout for another checkout. Links into the checkout itself are relative, and hold as they are. */
export function moveLayout({ entries, readable }: Layout, from: string, to: string): Layout {
  const moved = entries.map((entry): Entry => {
    const path = to + entry.path.slice(from.length);
    return 'target' in entry ? { ...entry, path } : { path, script: entry.script.split(from + sep).join(to + sep) };
  });
  return { entries: moved, readable };
}

export function writeLinks({ entries }: Layout): void {
  let made: string | undefined;
  for (const entry of entries) {
    if (dirname(entry.path) !== made) mkdirSync(dirname(entry.path), { recursive: true });
    made = dirname(entry.path);
    if ('target' in entry) symlinkSync(entry.target, entry.path);
    else writeFileSync(entry.path, entry.script, { mode: 0o755, flag: 'wx' });
  }
}

function packageNames(nodeModules: string): string[] {
  return listFolder(nodeModules).flatMap(({ name }) => {
    if (name.startsWith('@')) return listFolder(join(nodeModules, name)).map((inner) => `${name}/${inner.name}`);
    if (STORES.has(name)) return storeNames(join(nodeModules, name)).map((inner) => `${name}/${inner}`);
    return name.startsWith('.') ? [] : [name];
  });
}

/** A store is not linked as a whole: its own node_modules holds links to the donor's workspace packages. */
function storeNames(store: string): string[] {
  return listFolder(store)
    .filter((entry) => !entry.isFile())
    .flatMap(({ name }) =>
      name === 'node_modules' ? packageNames(join(store, name)).map((inner) => `${name}/${inner}`) : [name],
    );
}

/** The donor's own path may pass through a node_modules folder; that one does not count. */
function outermostNodeModules(path: string, donor: string): string | undefined {
  const parts = path.split(sep);
  const index = parts.indexOf('node_modules', isWithin(donor, path) ? donor.split(sep).length : 0);
  return index === -1 ? undefined : parts.slice(0, index + 1).join(sep);
}

/** Each program is reached through the checkout's node_modules, where workspace packages are the checkout's. */
function programs(from: string, to: string, donor: string, checkout: string): Entry[] {
  return listFolder(from).flatMap(({ name }): Entry[] => {
    const path = join(to, name);
    if (!lstatSync(join(from, name)).isSymbolicLink()) {
      // pnpm writes launchers, which find their program by a relative path and set an absolute NODE_PATH.
      const script = readText(join(from, name));
      return script?.startsWith('#!')
        ? [{ path, script: script.replaceAll(`${donor}${sep}`, `${checkout}${sep}`) }]
        : [];
    }
    const target = resolve(from, readlinkSync(join(from, name)));
    const intoDonor = isAbsolute(target) && isWithin(donor, target);
    return [{ path, target: intoDonor ? relative(to, join(checkout, relative(donor, target))) : target }];
  });
}

/** Some managers install a `file:` folder as a copy, which would be the donor's code and not the checkout's. */
function copiedPackage(unit: InstallUnit, ownPackages: ReadonlySet<string>): string | undefined {
  const [name] =
    unit.members
      .flatMap(({ manifest }) => [...requiredDependencies(manifest)])
      .find(([name, range]) => /^(file:|link:|portal:|workspace:|\.\.?\/)/.test(range) && !ownPackages.has(name)) ?? [];
  return name && `its ${name} is a copy of the project's own files`;
}

/** A borrowed package finds its imports from the donor's folder, so it would load the donor's workspace package. */
function leadsBack(borrowed: ReadonlyMap<string, string>, ownPackages: ReadonlySet<string>): string | undefined {
  if (ownPackages.size === 0) return undefined;
  const folders = [...borrowed].flatMap(([name, real]) =>
    name.startsWith('.') ? packagesIn(join(real, 'node_modules')) : [real],
  );
  for (const folder of folders) {
    const manifest = tryManifest(readText(join(folder, 'package.json')));
    const needs = [...(manifest?.dependencies.keys() ?? []), ...(manifest?.peerDependencies.keys() ?? [])];
    const own = needs.find((name) => ownPackages.has(name) && !hasOwnCopy(folder, name));
    if (own !== undefined) return `its ${manifest?.name ?? basename(folder)} would load ${own} from there`;
  }
  return undefined;
}

/** Leaves out links, which lead to other entries of the store. */
function packagesIn(nodeModules: string): string[] {
  return packageNames(nodeModules)
    .map((name) => join(nodeModules, name))
    .filter((path) => lstatSync(path).isDirectory());
}

/** Whether `name`, imported from `folder`, is a published copy and not the workspace package. */
function hasOwnCopy(folder: string, name: string): boolean {
  const beside = folder.slice(0, folder.lastIndexOf(`${sep}node_modules${sep}`));
  const found = [folder, beside].map((dir) => join(dir, 'node_modules', name)).find((path) => existsSync(path));
  return found !== undefined && realpathSync(found).includes(`${sep}node_modules${sep}`);
}
