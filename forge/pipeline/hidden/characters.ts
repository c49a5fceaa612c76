import type { Cut, Hidden } from './cuts.js';

const { raw } = String;

const JOINING_SCRIPTS = [
  ...['Arabic', 'Syriac', 'Nko', 'Mongolian', 'Devanagari', 'Bengali', 'Gurmukhi', 'Gujarati', 'Oriya', 'Tamil'],
  ...['Telugu', 'Kannada', 'Malayalam', 'Sinhala', 'Tibetan', 'Myanmar', 'Khmer'],
].map((script) => raw`\p{scx=${script}}`);

const tagged = (letters: string): string =>
  String.fromCodePoint(...[...letters].map((letter) => 0xe0000 + letter.charCodeAt(0)));

/** Invisible characters that change how their neighbours look. Each is kept singly, since a row of them spells text. */
const NEEDED = [
  raw`\u{1f3f4}(?:${['gbeng', 'gbsct', 'gbwls'].map(tagged).join('|')})\u{e007f}`,
  raw`\u200d(?<=[\p{Extended_Pictographic}\p{Emoji_Modifier}]\ufe0f?\u200d)(?=\p{Extended_Pictographic})`,
  raw`[\ufe0e\ufe0f](?<=\p{Extended_Pictographic}.)`,
  raw`[#*0-9]\ufe0f\u20e3`,
  raw`[\u200c\u200d](?<=(?![\p{DI}\p{sc=Latin}])[${JOINING_SCRIPTS.join('')}].)`,
  raw`[\ufe00-\ufe02\u{e0100}-\u{e011f}](?<=\p{sc=Han}.)`,
  raw`[\u180b-\u180f](?<=(?=\p{L})\p{sc=Mongolian}.)`,
];

/** A sequence with a text of its own, such as a window's title; one with parameters; and a short one. */
const ESCAPE = raw`\x1b[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)|(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b[()][0-~]`;
const UNSEEN = raw`[\p{DI}\ufff9-\ufffb]|[^\P{Cc}\t\n\r]`;
const SUSPECT = new RegExp(`(${NEEDED.join('|')})|${ESCAPE}|${UNSEEN}`, 'gu');
const IS_UNSEEN = new RegExp(UNSEEN, 'u');

/** They are as invisible in code as in prose. */
export function hiddenCharacters(text: string): Cut[] {
  return [...text.matchAll(SUSPECT)].flatMap(({ 0: found, 1: needed, index: start }) =>
    needed === undefined ? [{ kind: kindOf(found), start, end: start + found.length }] : [],
  );
}

/** For an entity such as `&#xE0041;`, which a page shows as nothing and a model can read. */
export function hiddenEntity(entity: string): Hidden | undefined {
  const code = Number(entity.replace(/^&#|;$/g, '').replace(/^x/i, '0x'));
  const character = code <= 0x10ffff ? String.fromCodePoint(code) : '';
  return IS_UNSEEN.test(character) ? kindOf(character) : undefined;
}

function kindOf(found: string): Hidden {
  if (/\p{Cc}/u.test(found)) return 'terminal escapes or control characters';
  if (/\p{Bidi_Control}/u.test(found)) return 'text direction controls';
  return /[\u{e0000}-\u{e007f}]/u.test(found) ? 'Unicode tag characters' : 'zero-width characters';
}
