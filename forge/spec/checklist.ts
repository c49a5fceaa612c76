import { type Citation, findStories, readList } from './citations.js';
import { extend, fieldValues } from './entries.js';
import { belongs, type Line, readLines } from './markdown.js';
import type { Register } from './register.js';

/** A checkbox in the task list of Kiro, Spec Kit or OpenSpec. */
export interface Checkbox {
  text: string;
  line: number;
  ticked: boolean;
  /** Kiro's `[ ]*`. A list is finished without it. */
  optional: boolean;
  citations: Citation[];
  /** The numbers of the user stories that it serves. */
  stories: string[];
  /** Titles of tests that prove the criteria it cites. */
  verifiedBy: string[];
}

interface Item {
  start: Line;
  mark: RegExpExecArray;
  text: string;
  body: string[];
  lines: Line[];
}

/** Any mark but a letter is some state of a task: `[~]`, `[-]`. Spec Kit's `[P]` is a label. */
const BOX = /^(?:• ?)?\[([ x✓✔~/>!?-]?)\](\*?)(?: |$|(?=\d))/i;
const LABELLED = /^([^:：\d]{1,30})[:：] ?(?=\d)/;
/** Labels whose numbers are other tasks or releases. */
const OTHER_NUMBERS = /depend|block|after|prereq|version|task|依存|依赖/i;

export function readChecklist(markdown: string, register: Register): Checkbox[] {
  const items = readItems(readLines(markdown));
  const label = citingLabel(items);
  return items.map((item) => {
    const prose = [item.text, ...item.body].filter((text) => !/^verified[_ -]by/i.test(text));
    return {
      text: item.text,
      line: item.start.line,
      ticked: /[x✓✔]/i.test(item.mark[1] ?? ''),
      optional: item.mark[2] === '*',
      citations: [
        ...prose.flatMap((text) => citationsIn(text, register)),
        ...item.lines.flatMap((line) => labelledCitations(line, label, register)),
      ],
      stories: findStories(item.text),
      verifiedBy: fieldValues(item, /^verified/i),
    };
  });
}

/** Each line goes to the innermost box around it: ticking a parent says nothing of what its subtasks cite. */
function readItems(lines: readonly Line[]): Item[] {
  const items: Item[] = [];
  const open: Item[] = [];
  for (const line of lines) {
    while (open.length > 0 && !belongs(line, (open.at(-1) as Item).start)) open.pop();
    const mark = BOX.exec(line.text);
    const owner = open.at(-1);
    if (mark !== null) {
      const item = { start: line, mark, text: line.text.slice(mark[0].length), body: [], lines: [] };
      if (owner?.start.block === line.block) open.pop();
      items.push(item);
      open.push(item);
    } else if (owner !== undefined) {
      extend(owner, line.text, line.block === owner.start.block);
      owner.lines.push(line);
    }
  }
  return items;
}

function citationsIn(text: string, register: Register): Citation[] {
  // A task may use a requirement's name in passing, so a name cites only after a label.
  const labelled = register.notation.kind !== 'named' || /\b(covers|validates|requirements?) ?[:：]/i.test(text);
  return labelled ? register.find(text) : [];
}

function labelOf({ text, style }: Line): string | undefined {
  const label = style === 'italic' ? LABELLED.exec(text)?.[1] : undefined;
  return label === undefined || OTHER_NUMBERS.test(label) ? undefined : label.toLowerCase();
}

/** Kiro ends a task with `_Requirements: 1.1_`. In any language, that is the italic label most often before numbers. */
function citingLabel(items: readonly Item[]): string | undefined {
  const counts = new Map<string, number>();
  for (const line of items.flatMap(({ lines }) => lines)) {
    const label = labelOf(line);
    if (label !== undefined && /[:：] ?\d+\.\d/.test(line.text)) counts.set(label, (counts.get(label) ?? 0) + 1);
  }
  return [...counts].sort(([, a], [, b]) => b - a)[0]?.[0];
}

function labelledCitations(line: Line, label: string | undefined, { notation }: Register): Citation[] {
  const citations: Citation[] = [];
  if (notation.kind === 'numbered' && label !== undefined && labelOf(line) === label) {
    readList(line.text, LABELLED.exec(line.text)?.[0].length ?? 0, notation, citations);
  }
  return citations;
}
