import type { Checkbox } from './checklist.js';
import type { Criterion } from './requirements.js';
import type { ToolSpec } from './tool-spec.js';

/** A change's word that a criterion is now met. */
export interface Claim {
  /** The ticked tasks that cite it. There are none when finishing the list is what claims it. */
  boxes: Checkbox[];
  /** Part of its work was ticked off before this change, so its test may be older too. */
  begunEarlier: boolean;
}

export interface Claims {
  claims: Map<Criterion, Claim>;
  /** The tasks that the change ticks, or adds or rewrites as ticked. */
  ticked: Checkbox[];
  /** Criteria whose text the base has, and the change rewords or removes. */
  withdrawn: Criterion[];
}

export function citedBy(box: Checkbox, spec: ToolSpec): Criterion[] {
  const direct = box.citations.flatMap((citation) => spec.register.cited(citation));
  // A task that says which requirements it serves does not also serve all the others of its story.
  const byStory = direct.length > 0 ? [] : box.stories.flatMap((story) => spec.stories.get(story) ?? []);
  return [...new Set([...direct, ...byStory])];
}

/**
 * What a change says is done, given the spec as it was `before`. Tasks are counted for each criterion rather than
 * paired by their text, so that rewording, renumbering and reordering claim nothing.
 */
export function findClaims(spec: ToolSpec, before: ToolSpec | undefined): Claims {
  const oldBoxes = before?.boxes.filter((box) => box.ticked) ?? [];
  const oldTasks = new Set(oldBoxes.map(wording));
  const oldTexts = new Map(before?.criteria.map((criterion) => [wording(criterion), criterion]));
  const boxes = spec.boxes.filter((box) => box.ticked);
  const isNew = (box: Checkbox): boolean => !oldTasks.has(wording(box));

  const now = byCriterion(boxes, spec);
  const earlierById = byCriterion(oldBoxes, spec);
  const earlierByText = before === undefined ? undefined : byCriterion(oldBoxes, before);
  const cited = byCriterion(spec.boxes, spec);
  // Deleting a task's citation while ticking it does not take back what it stood for.
  const justTicked = new Set(boxes.filter(isNew).map(wording));
  const asWritten = byCriterion(before?.boxes.filter((box) => justTicked.has(wording(box))) ?? [], spec);
  const finishes = isFinished(spec) && !(before !== undefined && isFinished(before));
  const extendsFinished = isFinished(spec) && (boxes.length > oldBoxes.length || boxes.some(isNew));

  // Deleting an older ticked task would otherwise cancel out the tick.
  const wasOpen = new Set(before?.boxes.filter(({ ticked }) => !ticked).map(wording));
  const isTickedNow = (box: Checkbox): boolean => isNew(box) && wasOpen.has(wording(box));

  const claims = new Map<Criterion, Claim>();
  for (const criterion of spec.criteria) {
    const old = oldTexts.get(wording(criterion));
    const citing = now.get(criterion) ?? [];
    const earlier = Math.max(earlierById.get(criterion)?.length ?? 0, (old && earlierByText?.get(old)?.length) ?? 0);
    if (citing.length > earlier || citing.some(isTickedNow) || (old === undefined && citing.some(isNew))) {
      claims.set(criterion, { boxes: citing, begunEarlier: old !== undefined && earlier > 0 });
    } else if (asWritten.has(criterion) && !cited.has(criterion)) {
      claims.set(criterion, { boxes: asWritten.get(criterion) ?? [], begunEarlier: earlier > 0 });
    } else if (!cited.get(criterion)?.some(isOwed) && (finishes || (extendsFinished && old === undefined))) {
      // Otherwise a list that cites nothing, as OpenSpec's never do, would never be held to anything.
      claims.set(criterion, { boxes: [], begunEarlier: old !== undefined && oldBoxes.length > 0 });
    }
  }
  const texts = new Set(spec.criteria.map(wording));
  return {
    claims,
    ticked: boxes.filter(isNew),
    withdrawn: before?.criteria.filter((criterion) => !texts.has(wording(criterion))) ?? [],
  };
}

/** The share of the criteria and tasks of `spec` that `other` has too, word for word. */
export function likeness(spec: ToolSpec, other: ToolSpec): number {
  const known = new Set([...other.criteria, ...other.boxes].map(wording));
  const own = [...spec.criteria, ...spec.boxes].map(wording);
  return own.filter((text) => known.has(text)).length / Math.max(own.length, 1);
}

/** An optional task that stays open will never claim what it cites. */
function isOwed({ ticked, optional }: Checkbox): boolean {
  return ticked || !optional;
}

function isFinished({ boxes }: ToolSpec): boolean {
  return boxes.some(({ ticked }) => ticked) && boxes.every(({ ticked, optional }) => ticked || optional);
}

function byCriterion(boxes: readonly Checkbox[], spec: ToolSpec): Map<Criterion, Checkbox[]> {
  const citing = new Map<Criterion, Checkbox[]>();
  for (const box of boxes) {
    for (const criterion of citedBy(box, spec)) {
      if (citing.get(criterion)?.push(box) === undefined) citing.set(criterion, [box]);
    }
  }
  return citing;
}

/** The text without a leading number, letter case or white space. */
function wording({ text }: { text: string }): string {
  return text
    .replace(/^T?\d+[\d.a-z]* /i, '')
    .replace(/\s+/g, '')
    .toLowerCase();
}
