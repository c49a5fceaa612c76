import { type Line, readLines, sectionAt } from './markdown.js';

const LABEL = /^(?:supersedes|superseded tests)\s*(?::\s*(.*))?$/i;

/** The titles of tests under a `Supersedes` heading or label, one to a list item, or in backticks after the label. */
export function readSuperseded(markdown: string): string[] {
  const lines = readLines(markdown);
  return lines.flatMap(({ text, block }, index) => {
    const label = LABEL.exec(text);
    if (label === null) return [];
    if (label[1]) return titlesIn(label[1]);
    const isItem = (line: Line): boolean => line.block.items.length > block.items.length;
    const following = block.depth === undefined ? lines.slice(index + 1) : sectionAt(lines, index).filter(isItem);
    const end = following.findIndex((line) => !isItem(line));
    return following.slice(0, end < 0 ? undefined : end).flatMap((line) => titlesIn(line.text));
  });
}

/** With a title in backticks or quotes, the rest of the line is free for the reason. */
function titlesIn(text: string): string[] {
  const quoted = [...text.matchAll(/`([^`]+)`/g)].map(([, title = '']) => title);
  return quoted.length > 0 ? quoted : [/^["“](.+)["”]/.exec(text)?.[1] ?? text];
}
