import { existsSync, lstatSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { requiredDependencies } from '../manifest.js';
import type { Package, Project } from '../project.js';
import type { Checkout, RunContext } from '../types.js';
import { type InstallUnit, misfit } from './fit.js';
import { planLinks, writeLinks } from './links.js';

/** The root with its workspaces. */
export function mainUnit(project: Project): InstallUnit {
  return { dir: '.', members: [...(project.root ? [project.root] : []), ...project.workspaces] };
}

/** Packages in folders of their own that are no workspaces, and that a root install would not reach. */
export function separateUnits(project: Project): InstallUnit[] {
  const { members } = mainUnit(project);
  return project.packages
    .filter((found) => !members.includes(found) && hasDependencies([found]))
    .map((found) => ({ dir: found.dir, members: [found] }));
}

export function hasDependencies(packages: readonly Package[]): boolean {
  return packages.some(({ manifest }) => requiredDependencies(manifest).size + manifest.optionalDependencies.size > 0);
}

/** Links the first donor that fits into the checkout. Returns the folders that the links lead to. */
export function reuseInstall(
  unit: InstallUnit,
  { project, checkout, donors }: { project: Project; checkout: Checkout; donors: readonly string[] },
  context: RunContext,
): string[] | undefined {
  // A committed node_modules may be a link, through which our links would be written somewhere else.
  const committed = (dir: string): boolean =>
    !!lstatSync(join(checkout.dir, dir, 'node_modules'), { throwIfNoEntry: false });
  if (unit.members.some(({ dir }) => committed(dir))) return undefined;

  const refusals: string[] = [];
  for (const donor of donors) {
    if (!existsSync(join(donor, unit.dir, 'node_modules'))) continue;
    const trees = { checkout: realpathSync(checkout.dir), paths: project.files.paths, donor: realpathSync(donor) };
    const layout = misfit(unit, trees) ?? planLinks(unit, trees);
    if (typeof layout === 'string') {
      refusals.push(`Not reusing the install in ${join(donor, unit.dir)}: ${layout}.`);
      continue;
    }
    writeLinks(layout);
    context.onEvent({ type: 'notice', text: `Reusing the install in ${join(donor, unit.dir)}.` });
    return layout.readable;
  }
  for (const text of refusals) context.onEvent({ type: 'notice', text });
  return undefined;
}
