import type { Node } from 'web-tree-sitter';
import { withSyntaxTree } from './parser.js';

export interface CodeSymbol {
  /** A member has its owner in front, as in `Session.expire`. */
  name: string;
  line: number;
}

/** Their members are listed too. */
const OWNER =
  /^((abstract_)?class|interface|enum|record)_(declaration|definition)$|^(trait|impl|mod)_item$|^internal_module$/;
const DECLARATION =
  /^((generator_)?function|method|constructor|type_alias)_(declaration|definition)$|^(function|function_signature|struct|enum|union|type|const|static)_item$|^(type|const|var)_spec$|^(type_alias|macro_definition|variable_declarator)$/;
/** Nodes that only stand around declarations. */
const WRAPPER =
  /^(export_statement|decorated_definition|expression_statement|var_spec_list|enum_body_declarations|(lexical|variable|type|const|var)_declaration)$/;

/** What a file declares outside its functions, in the order of the text. Nothing for a language we cannot parse. */
export async function readSymbols(path: string, text: string): Promise<CodeSymbol[]> {
  return (await withSyntaxTree(path, text, (root) => symbolsIn(root, ''))) ?? [];
}

function symbolsIn(parent: Node, owner: string): CodeSymbol[] {
  return parent.namedChildren.flatMap((node): CodeSymbol[] => {
    const { type } = node;
    if (WRAPPER.test(type)) return symbolsIn(node, owner);
    const name = nameOf(node);
    if (name === undefined) return [];
    const symbol = { name: `${receiverOf(node) ?? owner}${name}`, line: node.startPosition.row + 1 };
    // Members of members are left out, which also bounds the depth.
    const body = OWNER.test(type) && owner === '' ? node.childForFieldName('body') : null;
    return [...(type === 'impl_item' ? [] : [symbol]), ...(body ? symbolsIn(body, `${name}.`) : [])];
  });
}

function nameOf(node: Node): string | undefined {
  const { type } = node;
  // Python's constants, and CommonJS's `exports.name = ...`.
  if (type === 'assignment' || type === 'assignment_expression')
    return /^(?:([A-Z][A-Z\d_]*)|(?:module\.)?exports\.(\w+))$/
      .exec(node.childForFieldName('left')?.text ?? '')
      ?.findLast(Boolean);
  if (!OWNER.test(type) && !DECLARATION.test(type)) return undefined;
  if (type === 'variable_declarator' && node.childForFieldName('value')?.text.startsWith('require(')) return undefined;
  return /^[#$\p{L}_][$\p{L}\d_]*/u.exec(
    node.childForFieldName(type === 'impl_item' ? 'type' : 'name')?.text ?? '',
  )?.[0];
}

/** Go's methods stand outside their type. */
function receiverOf(node: Node): string | undefined {
  const type = node.childForFieldName('receiver')?.descendantsOfType('type_identifier')[0];
  return type ? `${type.text}.` : undefined;
}
