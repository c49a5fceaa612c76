import { type Code, parseCode } from './code.js';

const TEST_ONLY = /^#\[\s*(cfg\s*\(\s*(all\s*\(\s*)?test\b|(\w+::)*test\b)/;

/** A Rust file as its source and its unit tests, so that one commit's tests can be put with another's source. */
export async function splitInlineTests(path: string, text: string): Promise<{ source: string; tests: string }> {
  const root = path.endsWith('.rs') && /\btest\b/.test(text) ? await parseCode(path, text) : undefined;
  const parts = { source: '', tests: '' };
  let from = 0;
  let attributes: Code[] = [];
  for (const item of root?.children ?? []) {
    if (item.type === 'attribute_item') {
      attributes.push(item);
      continue;
    }
    parts[attributes.some(({ text }) => TEST_ONLY.test(text)) ? 'tests' : 'source'] += text.slice(from, item.end);
    [from, attributes] = [item.end, []];
  }
  return { source: parts.source + text.slice(from), tests: parts.tests };
}
