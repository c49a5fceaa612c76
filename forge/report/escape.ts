import { oneLine } from '../model/words.js';

/** Control and direction characters can rewrite a terminal, or make text read as other text. */
export function plainText(text: string): string {
  return text.replace(/\r\n?/g, '\n').replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, '\ufffd');
}

const JOINER = '\u2060';

/** Untrusted text as one inert line of Markdown: no markup, HTML, link, mention, issue reference or table break. */
export function markdownText(text: string): string {
  return (
    oneLine(plainText(text))
      .replace(/[\\`*_[\]|~$]/g, '\\$&')
      .replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`)
      // GitHub finds mentions, references and links in the rendered text, so only an invisible break stops them.
      .replace(/@|(?<!&)#|\bGH-(?=\d)|:(?=\/\/)|\bwww(?=\.)/gi, `$&${JOINER}`)
      .replace(/^[#+=-]/, '\\$&')
      .replace(/^(\d+)([.)])(?= )/, '$1\\$2')
  );
}

function fenceFor(text: string, shortest: number): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return '`'.repeat(Math.max(shortest, longest + 1));
}

/** Untrusted text as inline code. */
export function markdownCode(text: string): string {
  const line = oneLine(plainText(text));
  const fence = fenceFor(line, 1);
  return fence.length > 1 || line === '' ? `${fence} ${line} ${fence}` : `${fence}${line}${fence}`;
}

/** Untrusted text as a fenced block that it cannot close. */
export function markdownBlock(text: string): string {
  const fence = fenceFor(text, 3);
  return `${fence}text\n${plainText(text)}\n${fence}`;
}
