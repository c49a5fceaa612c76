/** A mention of a criterion: `AC-1`, `AC-42.1`, or the forms that an identifier allows, `ac_42_1` and `TestAC1`. */
export interface Tag {
  first: string;
  second?: string;
  /** In `test_ac_1_2_items` the second number may belong to the name rather than to the tag. */
  inIdentifier: boolean;
}

const WRITTEN = /(?<![\p{L}\d])[Aa][Cc]-0*(\d+)(?:\.0*(\d+))?(?![\p{Ll}\d]|\.\d)/gu;
const IDENTIFIER = /(?:(?<=_)[Aa][Cc]_?|(?<![\p{L}\d])[Aa][Cc]_|(?<=[a-z])AC_?)0*(\d+)(?:_0*(\d+))?(?![a-z\d])/gu;

export function findTags(text: string): Tag[] {
  return [WRITTEN, IDENTIFIER].flatMap((pattern) =>
    [...text.matchAll(pattern)].map(([, first, second]) => ({
      first: first as string,
      second,
      inIdentifier: pattern === IDENTIFIER,
    })),
  );
}

export function tagName({ first, second }: Tag): string {
  return second === undefined ? `AC-${first}` : `AC-${first}.${second}`;
}
