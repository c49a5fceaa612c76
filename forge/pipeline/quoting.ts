import { clip } from '../model/words.js';
import { markdownBlock } from '../report/escape.js';

const LONGEST_QUOTE = 60_000;

/** A section of a brief whose text is data: nothing in it can close the fence. Empty when there is no text. */
export function quoted(title: string, text: string | undefined): string {
  if (!text?.trim()) return '';
  const cut = text.length > LONGEST_QUOTE ? '\n\nThis was cut short; read the files for the rest.' : '';
  return `# ${title}\n\n${markdownBlock(clip(text.trim(), LONGEST_QUOTE))}${cut}`;
}
