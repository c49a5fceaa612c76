import { posix } from 'node:path';
import picomatch from 'picomatch';
import { requiredDependencies } from '../manifest.js';
import type { Package, Project } from '../project.js';

/** By name, name pattern or folder. `undefined` for a selector that needs the manager itself, such as `web...`. */
export function selectWorkspaces(project: Project, selectors: readonly string[]): Package[] | undefined {
  if (selectors.some((selector) => /\.\.\.|[[{^]|^!?$/.test(selector))) return undefined;
  const matches = (selector: string, { dir, manifest: { name = '' } }: Package): boolean => {
    const path = posix.join(selector, '.').replace(/\/$/, '');
    const names = [name, posix.basename(name)];
    return dir.startsWith(`${path}/`) || [dir, ...names].some((found) => found && picomatch.isMatch(found, path));
  };
  const wanted = selectors.filter((selector) => !selector.startsWith('!'));
  const unwanted = selectors.filter((selector) => selector.startsWith('!')).map((selector) => selector.slice(1));
  const selected = project.workspaces
    .filter((found) => wanted.length === 0 || wanted.some((selector) => matches(selector, found)))
    .filter((found) => !unwanted.some((selector) => matches(selector, found)));
  return selected.length === 0 ? undefined : dependenciesFirst(selected);
}

/** A package that builds comes before the ones that load its output. */
export function dependenciesFirst(packages: readonly Package[]): Package[] {
  const seen = new Set<Package>();
  const place = (current: Package): Package[] => {
    if (seen.has(current)) return [];
    seen.add(current);
    const needs = requiredDependencies(current.manifest);
    return [...packages.filter(({ manifest }) => needs.has(manifest.name ?? '')).flatMap(place), current];
  };
  return packages.flatMap(place);
}
