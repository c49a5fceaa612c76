import { type Code, fieldOf, partsOf } from '../../syntax/code.js';
import type { MutationLanguage, Role } from './languages/language.js';
import { isLogging } from './logging.js';
import { tokensOf } from './tokens.js';
import { descendants } from './tree.js';

export interface Statement {
  node: Code;
  role: Exclude<Role, 'inert'>;
  /** The nearest function around it that has a name; empty outside any. */
  owner: string;
  tokens: string[];
  /** Its own nodes, without those of the statements within it. */
  parts: Code[];
  /** The statements directly within it. */
  inner: Statement[];
  /** Where it gives one name a value. */
  binds?: { name: string; value: string[] };
}

/** Outer ones first. Logging, imports, types and the like are left out. */
export function listStatements(root: Code, language: MutationLanguage): Statement[] {
  const roles = new Map(descendants(root).map((node) => [node, node.named ? language.roleOf(node) : undefined]));
  const isStatement = (node: Code): boolean => roles.get(node) !== undefined;
  const statements: Statement[] = [];
  const visit = (node: Code, owner: string, outer?: Statement): void => {
    const role = roles.get(node);
    if (role === 'inert' || (role === 'action' && isLogging(node))) return;
    let statement = outer;
    if (role !== undefined) {
      const returns = role !== 'control' && language.returnsImplicitly?.(node);
      const tokens = [...(returns ? ['return'] : []), ...tokensOf(node, isStatement)];
      const parts = descendants(node, isStatement);
      statement = { node, role, owner, tokens, parts, inner: [], binds: bindingOf(node, role, isStatement) };
      statements.push(statement);
      outer?.inner.push(statement);
    }
    const name = language.functions.test(node.type) ? functionName(node) : undefined;
    for (const child of node.children) visit(child, name ?? owner, statement);
  };
  visit(root, '');
  return statements;
}

function functionName(node: Code): string | undefined {
  const names = [
    fieldOf(node, 'name'),
    ...['name', 'key', 'property', 'left'].map((field) => fieldOf(node.parent, field)),
  ];
  return names.find((name) => name !== undefined)?.text;
}

function bindingOf(statement: Code, role: Role, isStatement: (node: Code) => boolean): Statement['binds'] {
  if (role !== 'declaration') return undefined;
  for (const node of [statement, ...partsOf(statement)]) {
    const name = fieldOf(node, 'name') ?? fieldOf(node, 'left') ?? fieldOf(node, 'pattern');
    const value = fieldOf(node, 'value') ?? fieldOf(node, 'right');
    if (name !== undefined && value !== undefined) return { name: name.text, value: tokensOf(value, isStatement) };
  }
  return undefined;
}

const BINDING =
  /declarat|_definition$|parameter|pattern|import|specifier|_item$|_signature$|_spec$|_elem$|^use_|^(enum_\w+|catch_clause|dotted_name)$/;

/** The names that these lines declare, import or assign. A renamed name is always among them. */
export function namesDeclared(root: Code, lines: ReadonlySet<number>): string[] {
  const isTarget = ({ field, parent }: Code): boolean =>
    (/^(left|pattern|parameter|key|name)$/.test(field) &&
      /assignment|^for|range|^(pair|arrow_f|enhanced_for)/.test(parent?.type ?? '')) ||
    (!/^(value|right|body|type)$/.test(field) && BINDING.test(parent?.type ?? ''));
  const inTarget = ({ field, parent }: Code): boolean =>
    parent !== undefined &&
    (parent.type === 'expression_list' || /^(property|attribute|field)$/.test(field)) &&
    isTarget(parent);
  return descendants(root)
    .filter((node) => node.type.includes('identifier') && lines.has(node.line) && (isTarget(node) || inTarget(node)))
    .map(({ text }) => text);
}
