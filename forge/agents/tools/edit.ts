import { explainMiss, lineAt, numbered } from './near-miss.js';
import { linesOf } from './text.js';

const MAX_PLACES_NAMED = 10;

/**
 * Replaces the one place where `oldText` is. read_file shows no carriage returns, so a model cannot be asked to
 * repeat them: line endings are ignored in the search, and the new text takes those of the line where it begins.
 */
export function replaceOnce(text: string, oldText: string, newText: string): { text: string; line: number } {
  const [plain, passage, replacement] = [text, oldText, newText].map(withPlainEndings) as [string, string, string];
  if (passage === replacement) throw new Error('old_text and new_text are the same, so nothing would change.');
  const places = placesOf(plain, passage);
  const [at] = places;
  if (at === undefined) throw new Error(`old_text is not in the file. ${explainMiss(plain, passage, replacement)}`);
  if (places.length > 1) throw new Error(explainPlaces(plain, places));

  const [start, end] = [offsetIn(text, at), offsetIn(text, at + passage.length)];
  const lineEnd = text.includes('\n', start) ? text.indexOf('\n', start) : text.lastIndexOf('\n');
  const inserted = text[lineEnd - 1] === '\r' ? replacement.replaceAll('\n', '\r\n') : replacement;
  return { text: text.slice(0, start) + inserted + text.slice(end), line: lineAt(plain, at) };
}

function withPlainEndings(text: string): string {
  return text.replaceAll('\r\n', '\n');
}

/** From an offset in the text with plain endings to the same place in the text as it is. */
function offsetIn(text: string, plainOffset: number): number {
  let offset = 0;
  for (let passed = 0; passed < plainOffset; passed += 1) offset += text.startsWith('\r\n', offset) ? 2 : 1;
  return offset;
}

function placesOf(text: string, passage: string): number[] {
  const places: number[] = [];
  let at = text.indexOf(passage);
  for (; at !== -1 && places.length <= MAX_PLACES_NAMED; at = text.indexOf(passage, at + 1)) places.push(at);
  return places;
}

function explainPlaces(text: string, places: readonly number[]): string {
  const lines = linesOf(text);
  const starts = [...new Set(places.slice(0, MAX_PLACES_NAMED).map((at) => lineAt(text, at)))];
  const where = `${starts.length === 1 ? 'line' : 'lines'} ${starts.join(', ')}`;
  return [
    `old_text occurs more than once (${where}${places.length > MAX_PLACES_NAMED ? ' and more' : ''}). ` +
      'Add the text around it until it is unique.',
    ...starts.map((line) => numbered(lines, Math.max(line - 2, 0), line === 1 ? 2 : 3)),
  ].join('\n--\n');
}
