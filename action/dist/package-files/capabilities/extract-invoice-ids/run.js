const GAP = '[ \\t\\u00a0]{0,20}';
const [BEFORE, AFTER] = ['(?<![\\p{L}\\d_])', '(?![\\p{L}\\d_])'];
const PARTS = '(?:[-/][A-Z\\d]{1,40}){0,8}';
const PREFIXED = new RegExp(`${BEFORE}INV[-/]?\\d[A-Z\\d]{0,40}${PARTS}${AFTER}`, 'giu');
const LABEL = `invoice${GAP}(?:#|no\\.|(?:number|no|id)(?!\\p{L}))(?:${GAP}[:#]){0,2}${GAP}`;
const LABELLED = new RegExp(`${BEFORE}${LABEL}(?=[A-Z/-]{0,40}\\d)([A-Z\\d]{1,40}${PARTS})${AFTER}`, 'giu');

function run(text) {
  const found = [
    ...[...text.matchAll(LABELLED)].map((match) => [match.index + match[0].length, match[1]]),
    ...[...text.matchAll(PREFIXED)].map((match) => [match.index + match[0].length, match[0]]),
  ];
  // Both forms can end at the same place, and the labelled one, which comes first, is then the whole id.
  const byEnd = new Map(found.reverse());
  return [...new Set([...byEnd].sort(([a], [b]) => a - b).map(([, id]) => id.toUpperCase()))];
}
