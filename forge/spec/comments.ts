/** How a test begins, in each language whose comments are read. */
const TEST_CODE = [
  /\b[xf]?(test|it|describe|suite|specify)(\.\w+)*\s*\(\s*['"`]/,
  /^\W*[xf]?(test|it|describe)(\.\w+)*[(`]/,
  /^\W*(async )?def \w+ ?\(|^\W*class Test\w*[:(]|@pytest\./,
  /^\W*func \w+ ?\(|\b\w+\.Run\(["`]|^[\s/*]*\{ ?(\w+: ?)?".*\},/,
  /#\[(\w+::)*\w*test\w*[\](]|^\W*(pub )?(async )?fn \w+ ?[(<]/,
  /^\W*@\w*Test\b|^\W*((public|protected|private) )?void \w+ ?\(/,
];

/** The lines of a test's comment that can link it. A commented-out test, or a reminder to write one, proves nothing. */
export function linkingLines(comment: string): string[] {
  const lines = comment.split(/\r\n?|\n/).map((line) => line.replace(/\s+/g, ' '));
  // A formatter may have put the title on the line after `test(`.
  if ([...lines, lines.join('').replace(/ ?(\/\/|\*) ?/g, ' ')].some(isTestCode)) return [];
  return lines.filter((line) => !/\b(todo|fixme)\b/i.test(line));
}

function isTestCode(line: string): boolean {
  return TEST_CODE.some((pattern) => pattern.test(line));
}
