import { type Code, fieldOf, isName, isString, partsOf, stringValue, within } from './code.js';

/** One name that a file brings in. */
export interface Binding {
  local: string;
  module: string;
  /** A statement that imports this name alone. */
  statement: string;
}

export interface Import {
  node: Code;
  bindings: Binding[];
}

/** The statements that import, in any of our languages, and only those that can be written again one name at a time. */
export function importsOf(root: Code): Import[] {
  return within(root).flatMap((node) => {
    const bindings = node.named ? (READERS[node.type]?.(node) ?? []) : [];
    return bindings.length > 0 ? [{ node, bindings }] : [];
  });
}

const READERS: Record<string, (node: Code) => Binding[]> = {
  import_statement: (node) => (fieldOf(node, 'source') ? fromEsm(node) : fromPython(node, '')),
  import_from_statement: (node) => fromPython(node, fieldOf(node, 'module_name')?.text ?? ''),
  lexical_declaration: fromRequire,
  variable_declaration: fromRequire,
  import_declaration: (node) => (node.text.endsWith(';') && !node.text.includes('"') ? fromPath(node) : fromGo(node)),
  use_declaration: fromPath,
};

function lastName(code: Code): string {
  return within(code).findLast(isName)?.text ?? '';
}

function fromEsm(node: Code): Binding[] {
  const source = fieldOf(node, 'source') as Code;
  const keyword = node.children[1]?.text === 'type' ? 'import type' : 'import';
  const rest = node.text.slice(source.start - node.start).replace(/;$/, '');
  return partsOf(node.children.find(({ type }) => type === 'import_clause')).flatMap((clause) =>
    (clause.type === 'named_imports' ? partsOf(clause) : [clause]).map((name) => ({
      local: lastName(name),
      module: stringValue(source),
      statement: `${keyword} ${name === clause ? name.text : `{ ${name.text} }`} from ${rest};`,
    })),
  );
}

function fromRequire(node: Code): Binding[] {
  const declared = partsOf(node).map((declarator) => {
    const [target, value] = [fieldOf(declarator, 'name'), fieldOf(declarator, 'value')];
    const source = value && /^(require|await import)\(/.test(value.text) ? within(value).find(isString) : undefined;
    if (target === undefined || source === undefined) return [];
    return (target.type === 'object_pattern' ? partsOf(target) : [target]).map((name) => ({
      local: lastName(name),
      module: stringValue(source),
      statement: `${node.children[0]?.text} ${name === target ? name.text : `{ ${name.text} }`} = ${value?.text};`,
    }));
  });
  return declared.some((bindings) => bindings.length === 0) ? [] : declared.flat();
}

function fromPython(node: Code, from: string): Binding[] {
  return node.children
    .filter(({ field, type }) => field === 'name' || type === 'wildcard_import')
    .map((name) => ({
      local: fieldOf(name, 'alias')?.text ?? (name.text.split('.')[0] as string),
      module: from || (fieldOf(name, 'name') ?? name).text,
      statement: `${from && `from ${from} `}import ${name.text};`,
    }));
}

function fromGo(node: Code): Binding[] {
  return within(node)
    .filter(({ type }) => type === 'import_spec')
    .map((spec) => {
      const module = stringValue(fieldOf(spec, 'path') ?? spec);
      const local = fieldOf(spec, 'name')?.text ?? /([^/]*)(?:\/v\d+)?$/.exec(module)?.[1] ?? '';
      return { local, module, statement: `import ${spec.text};` };
    });
}

/** Java's `import a.b.C;` and Rust's `use a::{b, c};`. */
function fromPath(node: Code): Binding[] {
  const [, before, list] = /^([^{}]*)\{([^{}]*)\};$/.exec(node.text) ?? [];
  const statements = list?.split(',').flatMap((name) => (name.trim() ? [`${before}{${name.trim()}};`] : []));
  return (statements ?? [node.text]).map((statement) => ({
    local: /([\w*]+)\W*;$/.exec(statement)?.[1] ?? '',
    module: statement.replace(/^(pub |import |use |static )+|;$/g, ''),
    statement,
  }));
}
