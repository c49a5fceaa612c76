import { ForgeError } from '../model/errors.js';
import type { FileTree } from '../model/files.js';
import { type Claims, findClaims, likeness } from '../spec/claims.js';
import { findSpecFolders, type SpecFolder, specName, toolOf } from '../spec/locations.js';
import { readToolSpec, type ToolSpec } from '../spec/tool-spec.js';

/** A spec of Kiro, Spec Kit or OpenSpec, with what the change says is done in it. */
export interface ClaimedSpec extends ToolSpec, Claims {
  /** The base has it too, here or in another folder. */
  existed: boolean;
  /** Neither tree has another spec of its tool, so a bare id can mean no other. */
  alone: boolean;
}

export interface ToolSpecs {
  touched: ClaimedSpec[];
  unreadable: { folder: string; error: ForgeError }[];
  /** The folders of specs that the change deletes, or moves to where no tool keeps them. */
  removed: string[];
  /** What tests call each spec in the tree. */
  names: Set<string>;
}

/** A spec in a new folder is one that the change took away elsewhere when this much of it is the same. */
const MOVED = 0.5;

export async function readToolSpecs(head: FileTree, changed: readonly string[], base: FileTree): Promise<ToolSpecs> {
  const [now, before] = [findSpecFolders(head.paths), findSpecFolders(base.paths)];
  const folders = [...findSpecFolders(changed).keys()];
  const left = folders.flatMap((folder) => (now.has(folder) ? [] : (before.get(folder) ?? [])));
  const gone = new Set<ToolSpec>();
  for (const folder of left) {
    const spec = await attempt(base, folder);
    if (!(spec instanceof ForgeError)) gone.add(spec);
  }

  const kept = new Set(head.paths);
  const strays = changed.filter((path) => /\/tasks\.md$/i.test(path) && !kept.has(path) && toolOf(path) === undefined);

  const specs: ToolSpecs = { touched: [], unreadable: [], removed: [], names: new Set() };
  const moved = new Set<string>();
  for (const folder of folders.flatMap((name) => now.get(name) ?? [])) {
    const spec = await attempt(head, folder);
    if (spec instanceof ForgeError) {
      specs.unreadable.push({ folder: folder.folder, error: spec });
      continue;
    }
    const inPlace = before.get(folder.folder);
    const found =
      inPlace === undefined
        ? (takeOrigin(spec, gone) ?? (await takeStray(spec, strays, base)))
        : await attempt(base, inPlace);
    // A change that repairs an unreadable spec is judged as one that adds it.
    const old = found instanceof ForgeError ? undefined : found;
    if (old !== undefined) moved.add(old.folder);
    const alone = ![...now.values(), ...before.values()].some(
      (other) => other.tool === spec.tool && other.folder !== spec.folder && other.folder !== old?.folder,
    );
    specs.touched.push({ ...spec, ...findClaims(spec, old), existed: old !== undefined, alone });
  }
  specs.removed = left.map(({ folder }) => folder).filter((folder) => !moved.has(folder));
  for (const { folder, sources } of now.values()) {
    for (const path of [`${folder}/`, ...sources]) specs.names.add(specName(path.slice(0, path.lastIndexOf('/'))));
  }
  return specs;
}

/** A spec that we cannot read is a finding, which can be waived, rather than the end of the whole check. */
function attempt(files: FileTree, folder: SpecFolder): Promise<ToolSpec | ForgeError> {
  return readToolSpec(files, folder).catch((error: unknown) => {
    if (error instanceof ForgeError) return error;
    throw error;
  });
}

/** Each deleted spec is the origin of one new spec at most, or copies of it would inherit its ticks. */
function takeOrigin(spec: ToolSpec, gone: Set<ToolSpec>): ToolSpec | undefined {
  const candidates = [...gone].filter(({ tool }) => tool === spec.tool);
  const namesake = candidates.find(({ folder }) => specName(folder) === specName(spec.folder));
  const [origin] = (namesake === undefined ? candidates : [namesake])
    .map((candidate) => ({ candidate, share: likeness(spec, candidate) }))
    .filter(({ share }) => share >= MOVED)
    .sort((a, b) => b.share - a.share);
  if (origin !== undefined) gone.delete(origin.candidate);
  return origin?.candidate;
}

/** The same, for a spec that comes from a folder where no tool keeps one. `strays` are the deleted task lists there. */
async function takeStray(spec: ToolSpec, strays: string[], base: FileTree): Promise<ToolSpec | undefined> {
  for (const [index, tasks] of strays.entries()) {
    const folder = tasks.slice(0, tasks.lastIndexOf('/'));
    const sources = spec.sources.map((path) => `${folder}${path.slice(spec.folder.length)}`);
    const origin = await attempt(base, { tool: spec.tool, folder, sources, tasks });
    if (origin instanceof ForgeError || likeness(spec, origin) < MOVED) continue;
    strays.splice(index, 1);
    return origin;
  }
  return undefined;
}
