import type { Code } from '../../syntax/code.js';

export function enclosing(node: Code, types: RegExp): Code | undefined {
  let found = node.parent;
  while (found !== undefined && !types.test(found.type)) found = found.parent;
  return found;
}

/** The node and all within it, in the order of the text, apart from the parts that `skip` names. */
export function descendants(node: Code, skip: (inner: Code) => boolean = () => false): Code[] {
  const found: Code[] = [];
  const visit = (each: Code): void => {
    found.push(each);
    for (const child of each.children) if (!skip(child)) visit(child);
  };
  visit(node);
  return found;
}

const SEQUENCE =
  /^(statement_block|statement_list|block|constructor_body|switch_block_statement_group)$|_case$|^switch_default$/;
export const LOOP = /^(for|for_in|enhanced_for|while|do|loop)_(statement|expression)$/;

/** The function or loop whose body ends with this statement, so that nothing would run after it in any case. */
export function bodyEndedBy(statement: Code, functions: RegExp): Code | undefined {
  for (let node = statement; node.parent !== undefined; node = node.parent) {
    const { parent } = node;
    if (functions.test(parent.type) || LOOP.test(parent.type)) return parent;
    // Python's `else` of a `try` runs after its body.
    if (node.field === 'body' && parent.children.some(({ type }) => type === 'else_clause')) return undefined;
    const isBranch = /^(case_clause|switch_rule)$/.test(node.type);
    if (SEQUENCE.test(parent.type) && !isBranch && parent.children.findLast(({ named }) => named) !== node)
      return undefined;
  }
  return undefined;
}
