import { ownCriteria } from './criteria.js';
import { readKiro } from './kiro.js';
import type { Tool } from './locations.js';
import { type Line, readLines } from './markdown.js';
import { readOpenSpec } from './openspec.js';
import type { Requirements } from './requirements.js';
import { hasStories, readSpecKit, readTranslatedSpecKit } from './spec-kit.js';

type Reader = (lines: readonly Line[]) => Requirements;

const readOwn: Reader = (lines) => ({ notation: { kind: 'coded', prefix: 'AC' }, criteria: ownCriteria(lines) });

/** People stray from their tool's template, so its own reader is only the first to be tried. */
const READERS: Record<Tool, Reader[]> = {
  Kiro: [readKiro, readOwn, readSpecKit, readTranslatedSpecKit],
  'Spec Kit': [readSpecKit, readOwn, readTranslatedSpecKit],
  OpenSpec: [readOpenSpec],
};

/** Reads a spec of any format. `tool` is the one that keeps its specs where this file lies. */
export function readRequirements(markdown: string, tool?: Tool): Requirements {
  const lines = readLines(markdown);
  const loosest = hasStories(lines) ? [readTranslatedSpecKit, readKiro] : [readKiro, readTranslatedSpecKit];
  const readers = tool === undefined ? [readOwn, readSpecKit, readOpenSpec, ...loosest] : READERS[tool];
  let first: Requirements | undefined;
  for (const read of readers) {
    const requirements = read(lines);
    if (requirements.criteria.length > 0) return requirements;
    first ??= requirements;
  }
  return first as Requirements;
}
