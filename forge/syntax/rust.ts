import type { Node } from 'web-tree-sitter';
import {
  type Declaration,
  indexBy,
  inScope,
  type Language,
  type Locate,
  nameOf,
  nameParts,
  type Site,
  single,
} from './language.js';

const COMMENTS = ['line_comment', 'block_comment'];
/** `#[test]`, `#[tokio::test]`, `#[rstest]`, `#[test_case(1)]`, `#[quickcheck]`. */
const TEST_ATTRIBUTE = /^#\[\s*(\w+::)*(\w*test\w*|quickcheck)\b/;

export const rust: Language = {
  comments: COMMENTS,
  strings: ['string_literal', 'raw_string_literal'],
  sites: sitesIn,
  locator,
};

/** Attributes are their item's siblings, so each list of items is read in order. */
function sitesIn(list: Node): Site[] {
  const sites: Site[][] = [];
  let leading: Node[] = [];
  for (const node of list.namedChildren) {
    if (node.type === 'attribute_item' || (leading.length > 0 && COMMENTS.includes(node.type))) {
      leading.push(node);
      continue;
    }
    const notes = leading.filter(({ type }) => COMMENTS.includes(type)).map(({ text }) => text);
    const site = { node, title: nameOf(node), first: leading[0], notes };
    const body = node.type === 'mod_item' ? node.childForFieldName('body') : null;
    if (body !== null) sites.push([{ ...site, isGroup: true }], sitesIn(body));
    else if (node.type === 'function_item' && leading.some(({ text }) => TEST_ATTRIBUTE.test(text))) sites.push([site]);
    leading = [];
  }
  return sites.flat();
}

/** `module::tests::a`, or `tests::a::case_1` where a macro makes cases of one function. */
function locator(declarations: readonly Declaration[]): Locate {
  const functions = declarations.filter(({ isGroup }) => !isGroup);
  const byName = indexBy(functions, ({ titles }) => titles.slice(-1));
  return ({ suite, name, line }) => {
    const path = nameParts([...suite, name.replace(/ - should panic$/, '')]);
    for (let index = path.length - 1; index >= 0; index -= 1) {
      const candidates = inScope(byName.get(path[index] as string) ?? [], path.slice(0, index));
      if (candidates.length > 0) return single(candidates, line);
    }
    return undefined;
  };
}
