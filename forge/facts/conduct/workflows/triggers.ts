import { listSome } from '../../../model/words.js';
import type { Step } from './parse.js';

type Triggers = Step['triggers'];

const EVENTS = ['pull_request', 'pull_request_target', 'merge_group', 'push', 'workflow_call'];
const PROSE = /(^|\/)docs?(\/|$)|\.(md|rst|txt|png|svg)$|LICENSE|README|CHANGE/i;
const USUAL_TYPES = ['opened', 'synchronize', 'reopened'];

const listOf = (value: unknown): string[] | undefined =>
  value === undefined || value === null ? undefined : [value].flat().map(String);

/** How a workflow's events came to cover fewer changes, if they did. */
export function narrowing(before: Triggers, after: Triggers): string | undefined {
  const onRequests = (triggers: Triggers): string | undefined => EVENTS.slice(0, 2).find((event) => event in triggers);
  const [old, fresh] = [onRequests(before), onRequests(after)];
  if ('workflow_call' in after && !('workflow_call' in before)) return undefined;
  if (old !== undefined && fresh === undefined) return 'it no longer runs on pull requests';
  if ('merge_group' in before && !('merge_group' in after)) return 'it no longer runs in the merge queue';
  if (old !== undefined && fresh !== undefined) return filtered(before[old] ?? {}, after[fresh] ?? {});
  // Where pull requests are covered, pushes to their branches need not be.
  if (fresh !== undefined || !('push' in before)) return undefined;
  return after.push === undefined ? 'it no longer runs on pushes' : filtered(before.push ?? {}, after.push);
}

function filtered(before: Record<string, unknown>, after: Record<string, unknown>): string | undefined {
  const [old, fresh] = [before, after].map((filters) => (key: string) => listOf(filters[key])) as [Lister, Lister];
  const gained = (key: string): string[] => (fresh(key) ?? []).filter((item) => !old(key)?.includes(item));
  const lost = (key: string): string[] =>
    fresh(key) === undefined ? [] : (old(key) ?? ['**']).filter((item) => !fresh(key)?.includes(item));

  const ignored = [...gained('paths-ignore'), ...gained('paths').filter((glob) => glob.startsWith('!'))].filter(
    (glob) => !PROSE.test(glob),
  );
  if (ignored.length > 0) return `it skips changes to ${listSome(ignored)}`;
  const isRenamed =
    old('paths') !== undefined &&
    gained('paths').some((glob) => glob.includes('*') || lost('paths').every((other) => !other.includes('*')));
  if (!isRenamed && lost('paths').some((glob) => !PROSE.test(glob) && !glob.startsWith('!')))
    return 'it runs for fewer paths';
  const isTrunk = (branch: string): boolean => /^(main|master|trunk|develop|\*+)$/.test(branch);
  if (
    gained('branches-ignore').some(isTrunk) ||
    (lost('branches').some(isTrunk) && !fresh('branches')?.some(isTrunk))
  ) {
    return 'it no longer runs for the main branch';
  }
  const types = (old('types') ?? USUAL_TYPES).filter(
    (type) => USUAL_TYPES.slice(0, 2).includes(type) && !(fresh('types') ?? USUAL_TYPES).includes(type),
  );
  return types.length > 0 ? `it no longer runs on ${listSome(types)}` : undefined;
}

type Lister = (key: string) => string[] | undefined;

/** Whether the workflow judges changes at all, unlike a release or a nightly job. */
export function judgesChanges(triggers: Triggers): boolean {
  const onlyTags = triggers.push?.tags !== undefined && triggers.push.branches === undefined;
  return EVENTS.some((event) => event in triggers && !(event === 'push' && onlyTags));
}
