import { type Line, sectionAt } from './markdown.js';
import type { Criterion, Requirements } from './requirements.js';

/** `Requirement: Name`, or the same shape in another language. */
const LABELLED = /^(\p{L}[\p{L}\p{M} ]{0,24}?) ?[:：] ?(\S.*)$/u;
/** OpenSpec's own keywords, which its tool needs in English. */
const OPERATION = /^(added|modified|removed|renamed)\b/i;

/** OpenSpec's criteria are its requirements, by name. Those that a change removes or renames ask for no test. */
export function readOpenSpec(lines: readonly Line[]): Requirements {
  const word = requirementWord(lines);
  const criteria: Criterion[] = [];
  const modified: Criterion[] = [];
  let retires = false;
  let section: { depth: number; operation: string } | undefined;
  for (const [index, line] of lines.entries()) {
    const { depth } = line.block;
    if (depth === undefined) continue;
    const [, label, name] = LABELLED.exec(line.text) ?? [];
    if (name === undefined || label?.toLowerCase() !== word) {
      const operation = OPERATION.exec(line.text)?.[1]?.toLowerCase();
      if (depth > (section?.depth ?? 2)) continue;
      section = operation === undefined ? undefined : { depth, operation };
      if (operation === 'removed' || operation === 'renamed') retires = true;
    } else if (section?.operation !== 'removed' && section?.operation !== 'renamed') {
      const criterion = { id: name, text: statementIn(sectionAt(lines, index)) || name, line: line.line };
      criteria.push(criterion);
      if (section?.operation === 'modified') modified.push(criterion);
    }
  }
  return { notation: { kind: 'named' }, criteria, modified, retires };
}

/** Where the word is translated, a requirement is the labelled heading that has labelled ones, its scenarios, below. */
function requirementWord(lines: readonly Line[]): string {
  const headings = lines.flatMap(({ text, block: { depth } }) =>
    depth === undefined ? [] : [{ depth, label: LABELLED.exec(text)?.[1]?.toLowerCase() }],
  );
  if (headings.some(({ label }) => label === 'requirement')) return 'requirement';
  const parent = headings.find(({ depth, label }, index) => {
    const next = headings[index + 1];
    return depth === 3 && label !== undefined && next?.depth === 4 && next.label !== undefined;
  });
  return parent?.label ?? 'requirement';
}

/** What comes before the first scenario. */
function statementIn(section: readonly Line[]): string {
  const end = section.findIndex(({ block }) => block.depth !== undefined);
  return section
    .slice(0, end < 0 ? undefined : end)
    .map(({ text }) => text)
    .join(' ');
}
