import { clip } from '../forge/model/words.js';
import { markdownText } from '../forge/report/escape.js';

/** Escaping can multiply a text's length, and GitHub refuses a body over 65,536 characters. */
const QUOTE_LIMIT = 3000;
const WORD_JOINER = '\u2060';

/** A model's words or an error, as an inert block quote. Redact first: a secret that is cut or escaped is missed. */
export function quote(text: string): string {
  const lines = clip(text.trim(), QUOTE_LIMIT).split(/[\r\n]+/);
  return lines.map((line) => `> ${markdownText(line)}`).join('\n>\n');
}

/**
 * A title is not Markdown, so nothing can be escaped in it. Yet its mentions notify, and a squash merge makes it a
 * commit message, where "fixes #7" closes that issue. An invisible joiner breaks each kind of reference.
 */
export function inertTitle(text: string): string {
  const line = text.replace(/[\s\p{Cc}]+/gu, ' ').trim();
  return line.replace(/@(?=\w)|(?:#|\bGH-|\/(?:issues|pull)\/)(?=\d)/gi, `$&${WORD_JOINER}`);
}
