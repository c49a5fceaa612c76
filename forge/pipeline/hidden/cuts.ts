/** The kinds of text that a reader of an issue is not shown, as a notice names them. */
export type Hidden =
  | 'HTML comments'
  | 'hidden HTML elements'
  | 'HTML attributes'
  | 'unknown HTML tags'
  | 'link definitions or footnotes that nothing uses'
  | "images' alt text"
  | "links' titles or labels"
  | 'links with no text'
  | "words after a code block's language"
  | 'table cells beyond the last column'
  | 'zero-width characters'
  | 'text direction controls'
  | 'Unicode tag characters'
  | 'terminal escapes or control characters';

/** A stretch of text to take out, and what to put in its place. */
export interface Cut {
  kind: Hidden;
  start: number;
  end: number;
  put?: string;
}

/** Where cuts overlap, the one that starts first takes both stretches and names them. */
export function applyCuts(text: string, cuts: readonly Cut[], kinds: Set<string>): string {
  let [kept, from] = ['', 0];
  for (const { kind, start, end, put = '' } of cuts.toSorted((a, b) => a.start - b.start || b.end - a.end)) {
    if (start >= from) {
      kept += text.slice(from, start) + put;
      kinds.add(kind);
    }
    from = Math.max(from, end);
  }
  return kept + text.slice(from);
}
