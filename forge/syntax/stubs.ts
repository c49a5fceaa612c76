import type { Node } from 'web-tree-sitter';
import { type Grammar, grammarOf, withSyntaxTree } from './parser.js';

interface StubRules {
  /** Nodes that may gain members. */
  containers: RegExp;
  /** Whether a new node declares something and does nothing. */
  isStub(node: Node): boolean;
}

const GO_ZERO = String.raw`(nil|0|""|false|&?[\w.[\]]+\{\})`;
/** A panic would end the whole test program, and no test after it would be reported. */
const GO_BODY = new RegExp(String.raw`^\{(return(${GO_ZERO}(,${GO_ZERO})*)?)?\}$`);

function bodyOf(node: Node): string {
  return node.childForFieldName('body')?.text.replace(/\s+/g, '') ?? '';
}

function holdsOnlyStubs(node: Node, rules: StubRules): boolean {
  return (node.childForFieldName('body')?.namedChildren ?? []).every(rules.isStub);
}

const go: StubRules = {
  containers: /^(import_declaration|import_spec_list|type_declaration|type_spec|struct_type|field_declaration_list)$/,
  isStub(node) {
    const { type, text } = node;
    if (type === 'comment') return !/^\/\/ ?(go:|\+build)/.test(text);
    // An import for its effects alone, like `init`, runs code that nothing calls.
    if (type.startsWith('import_')) return node.descendantsOfType(['blank_identifier', 'dot']).length === 0;
    if (type === 'var_declaration') return /^var \w+ (= errors\.New\("[^"\\]*"\)|[\w.]+)$/.test(text);
    if (/^(package_clause|type_declaration|const_declaration|field_declaration)$/.test(type)) return true;
    const isFunction = /^(function|method)_declaration$/.test(type);
    return isFunction && node.childForFieldName('name')?.text !== 'init' && GO_BODY.test(bodyOf(node));
  },
};

const rust: StubRules = {
  containers: /^(impl_item|mod_item|declaration_list|enum_item|enum_variant_list|use_declaration|(scoped_)?use_list)$/,
  isStub(node) {
    const { type } = node;
    if (type === 'attribute_item') return /^#\[(derive|allow)\(/.test(node.text);
    if (type === 'function_item') return /^\{(todo|unimplemented)!\(\);?\}$/.test(bodyOf(node));
    if (type === 'impl_item' || type === 'mod_item') return holdsOnlyStubs(node, rust);
    const declares = /^((line|block)_comment|use_declaration|identifier|(struct|enum|type)_item|enum_variant)$/;
    return declares.test(type);
  },
};

const java: StubRules = {
  containers: /^(class|enum|record)_(declaration|body)$/,
  isStub(node) {
    const { type } = node;
    if (/^(method|constructor)_declaration$/.test(type))
      return /^(\{(thrownewUnsupportedOperationException\(("[^"\\]*")?\);)?\})?$/.test(bodyOf(node));
    if (/^(class|interface|enum|record)_declaration$/.test(type)) return holdsOnlyStubs(node, java);
    if (type === 'enum_constant') return /^\w+$/.test(node.text);
    return /^((line|block)_comment|(package|import)_declaration)$/.test(type);
  },
};

const RULES: Partial<Record<Grammar, StubRules>> = { go, rust, java };

function rulesFor(path: string): StubRules | undefined {
  const grammar = grammarOf(path);
  return grammar && RULES[grammar];
}

/** Whether a test in this file's language cannot run until every name that it uses is declared. */
export function needsStubs(path: string): boolean {
  return rulesFor(path) !== undefined;
}

interface Outline {
  type: string;
  text: string;
  isStub: boolean;
  /** Only for a node that may gain members. */
  members?: Outline[];
}

/** Whether `after` is all of `before`, word for word, and beside it only declarations that do nothing. */
export async function onlyAddsStubs(path: string, before: string, after: string): Promise<boolean> {
  const rules = rulesFor(path);
  if (rules === undefined) return false;
  const outline = (node: Node): Outline => ({
    type: node.type,
    text: node.text,
    isStub: node.isNamed ? rules.isStub(node) : /^[,;\s]*$/.test(node.text),
    members: rules.containers.test(node.type) ? node.children.map(outline) : undefined,
  });
  const read = (text: string): Promise<Outline[] | undefined> =>
    withSyntaxTree(path, text, (root) => (root.hasError ? undefined : root.children.map(outline)));
  const [old, now] = [await read(before), await read(after)];
  return old !== undefined && now !== undefined && extendsAll(old, now);
}

function extendsAll(old: readonly Outline[], now: readonly Outline[]): boolean {
  let kept = 0;
  for (const node of now) {
    const next = old[kept];
    if (next !== undefined && extendsOne(next, node)) kept += 1;
    else if (!node.isStub) return false;
  }
  return kept === old.length;
}

function extendsOne(old: Outline, now: Outline): boolean {
  if (old.text === now.text) return true;
  return old.type === now.type && old.members !== undefined && extendsAll(old.members, now.members ?? []);
}
