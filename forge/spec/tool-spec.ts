import type { FileTree } from '../model/files.js';
import { type Checkbox, readChecklist } from './checklist.js';
import { readRequirements } from './formats.js';
import type { SpecFolder } from './locations.js';
import { Register } from './register.js';
import type { Criterion } from './requirements.js';

/** A spec that Kiro, Spec Kit or OpenSpec keeps. */
export interface ToolSpec extends SpecFolder {
  criteria: Criterion[];
  register: Register;
  /** The file that holds each criterion. */
  paths: Map<Criterion, string>;
  stories: Map<string, Criterion[]>;
  modified: Set<Criterion>;
  /** It removes or renames requirements, which is a purpose even with no criterion. */
  retires: boolean;
  boxes: Checkbox[];
}

export async function readToolSpec(files: FileTree, folder: SpecFolder): Promise<ToolSpec> {
  const read = async (path: string | undefined): Promise<string> => (path && (await files.read(path))) ?? '';
  const all = await Promise.all(
    folder.sources.map(async (path) => ({ path, ...readRequirements(await read(path), folder.tool) })),
  );
  const { notation, stories } = all.find(({ criteria }) => criteria.length > 0) ?? readRequirements('', folder.tool);
  const sources = all.filter((source) => source.notation.kind === notation.kind);
  const criteria = sources.flatMap((source) => source.criteria);
  const register = new Register(notation, criteria);
  return {
    ...folder,
    criteria,
    register,
    paths: new Map(sources.flatMap((source) => source.criteria.map((criterion) => [criterion, source.path] as const))),
    stories: stories ?? new Map(),
    modified: new Set(sources.flatMap(({ modified }) => modified ?? [])),
    retires: sources.some(({ retires }) => retires),
    boxes: readChecklist(await read(folder.tasks), register),
  };
}
