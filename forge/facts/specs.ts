import type { FileTree } from '../model/files.js';
import { parseRunFile, runNumber } from '../model/run-folder.js';
import type { Criterion } from '../spec/criteria.js';
import { findSpecFolders } from '../spec/locations.js';
import type { Spec } from '../spec/spec.js';
import { type Tag, tagName } from '../spec/tags.js';
import type { ClaimedSpec, ToolSpecs } from './tool-specs.js';

export interface SpecSet {
  /** The specs that need the tests' results: our own that the change adds or edits, and others where it claims work. */
  judged: (Spec | ClaimedSpec)[];
  /** Our own criteria that the base has in the same words. They were judged then, so their older tests still count. */
  settled: ReadonlySet<Criterion>;
  /** Every run in the tree that has a spec. */
  runs: string[];
  /** The specs of Kiro, Spec Kit and OpenSpec that the change touches, whether it claims anything in them or not. */
  tools: ToolSpecs;
}

/** `base` holds the files as they were before the change. */
export async function readSpecs(files: FileTree, changed: readonly string[], base: FileTree): Promise<SpecSet> {
  const runsOf = (paths: readonly string[], names: readonly string[]): string[] =>
    paths.flatMap((path) => {
      const record = parseRunFile(path);
      return record !== undefined && names.includes(record.file) ? [record.run] : [];
    });
  const runs = runsOf(files.paths, ['spec.md']);
  const touched = new Set(runsOf(changed, ['spec.md', 'tasks.md']));
  // Most changes hold no spec, and should not wait for a Markdown parser to load.
  const own = await Promise.all(
    runs.filter((run) => touched.has(run)).map(async (run) => (await import('../spec/spec.js')).readSpec(files, run)),
  );
  const settled = new Set<Criterion>();
  for (const { run, criteria } of own) {
    const before = new Set(
      (await (await import('../spec/spec.js')).readSpec(base, run)).criteria.map(({ id, text }) => `${id} ${text}`),
    );
    for (const criterion of criteria) if (before.has(`${criterion.id} ${criterion.text}`)) settled.add(criterion);
  }
  const tools: ToolSpecs =
    findSpecFolders(changed).size > 0
      ? await (await import('./tool-specs.js')).readToolSpecs(files, changed, base)
      : { touched: [], unreadable: [], removed: [], names: new Set() };
  return { runs, settled, tools, judged: [...own, ...tools.touched.filter(({ claims }) => claims.size > 0)] };
}

export function isOwnSpec(spec: Spec | ClaimedSpec): spec is Spec {
  return 'run' in spec;
}

const indexes = new WeakMap<Spec, Map<string, Criterion>>();

/** The criterion of `spec` that a tag names, and whether it names it by the run's number. */
export function resolveTag(tag: Tag, spec: Spec): { criterion: Criterion; qualified: boolean } | undefined {
  // Reversed, so that the first of a repeated id is the one found.
  const byId = indexes.get(spec) ?? new Map(spec.criteria.toReversed().map((criterion) => [criterion.id, criterion]));
  indexes.set(spec, byId);
  const namesRun = tag.second !== undefined && tag.first === runNumber(spec.run);
  const byRun = namesRun ? byId.get(`AC-${tag.second}`) : undefined;
  if (byRun !== undefined) return { criterion: byRun, qualified: true };
  const criterion = byId.get(tagName(tag));
  return criterion && { criterion, qualified: false };
}
