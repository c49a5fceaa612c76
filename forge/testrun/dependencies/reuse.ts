import { existsSync, lstatSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { requiredDependencies } from '../manifest.js';
import type { Package, Project } from '../project.js';
import type { Checkout, RunContext } from '../types.js';
import { type InstallUnit, misfit, type Trees } from './fit.js';
import { type Layout, moveLayout, planLinks, writeLinks } from './links.js';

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

/** The layouts that were worked out for checkouts with the very same manifests, lockfiles and patches. */
export type KnownLayouts = Map<string, { checkout: string; layout: Layout }>;

interface Sources {
  project: Project;
  checkout: Checkout;
  donors: readonly string[];
  layouts?: KnownLayouts;
}

/** Each manager changes one of these whenever it changes an install. */
const INSTALL_MARKS = ['.', '.package-lock.json', '.modules.yaml', '.yarn-integrity', '.yarn-state.yml'];

function changedAt(path: string): number | undefined {
  return existsSync(path) ? statSync(path).ctimeMs : undefined;
}

/** Finding it means reading the manifest of every installed package, so it is done once for as long as it can hold. */
function layoutFor(unit: InstallUnit, trees: Trees, known: KnownLayouts | undefined): Layout | string {
  const marks = unit.members.flatMap(({ dir }) =>
    INSTALL_MARKS.map((name) => changedAt(join(trees.donor, dir, 'node_modules', name))),
  );
  const key = JSON.stringify([trees.donor, unit.dir, marks]);
  const earlier = known?.get(key);
  if (earlier !== undefined) return moveLayout(earlier.layout, earlier.checkout, trees.checkout);
  const layout = misfit(unit, trees) ?? planLinks(unit, trees);
  if (typeof layout !== 'string') known?.set(key, { checkout: trees.checkout, layout });
  return layout;
}

/** Links the first donor that fits into the checkout. Returns the folders that the links lead to. */
export function reuseInstall(
  unit: InstallUnit,
  { project, checkout, donors, layouts }: Sources,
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
    const layout = layoutFor(unit, trees, layouts);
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
