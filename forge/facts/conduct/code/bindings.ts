import { enclosingFunctions, FUNCTIONS, parametersOf, unwrap } from './shapes.js';
import type { Syntax, Tree } from './tree.js';

/** What a name stands for: `value` followed by `suffix`. An import has only a suffix, and a value that only a run would show has neither. */
export interface Binding {
  value?: Syntax;
  suffix: string;
}

const DECLARATIONS = [
  ...['variable_declarator', 'assignment', 'named_expression', 'short_var_declaration', 'var_spec', 'const_spec'],
  ...['let_declaration', 'const_item', 'static_item'],
];
/** These change a name in the scope that declared it. */
const UPDATES = [
  ...['assignment_expression', 'assignment_statement', 'augmented_assignment', 'augmented_assignment_expression'],
  ...[
    'compound_assignment_expr',
    'update_expression',
    'inc_statement',
    'dec_statement',
    'global_statement',
    'nonlocal_statement',
  ],
];
const LOOPS = [
  'for_in_statement',
  'for_statement',
  'for_in_clause',
  'range_clause',
  'enhanced_for_statement',
  'for_expression',
];

/** The names that one file declares, by function. Blocks are not told apart. */
export class Bindings {
  readonly #scopes = new Map<Syntax | undefined, Map<string, Binding[]>>();

  constructor({ byType }: Tree) {
    const all = (names: Iterable<string>): Syntax[] => [...names].flatMap((type) => byType.get(type) ?? []);
    for (const fn of all(FUNCTIONS)) for (const name of parametersOf(fn)) this.#add(fn, name, { suffix: '' });
    for (const node of all(['import_statement', 'import_from_statement', 'import_spec', 'use_declaration'])) {
      for (const [name, suffix] of importsOf(node)) this.#add(undefined, name, { suffix });
    }
    for (const node of all([...DECLARATIONS, ...LOOPS])) {
      const [target, value] = [node.get('name', 'left', 'pattern'), node.get('value', 'right')];
      if (target === undefined) continue;
      const [scope] = enclosingFunctions(node);
      const isField =
        node.parent?.type === 'field_declaration' && !/\bfinal\b/.test(node.parent.children[0]?.text ?? '');
      if (value !== undefined) this.#bind(scope, target, { value, suffix: LOOPS.includes(node.type) ? '[]' : '' });
      if (isField || (value === undefined && /^(var_spec|variable_declarator)$/.test(node.type)))
        this.#add(scope, target.text, { suffix: '' });
    }
    for (const node of all(UPDATES)) {
      const [target, value] = [node.get('left', 'argument') ?? node.children[0], node.get('right')];
      if (target === undefined) continue;
      const scopes = enclosingFunctions(node).slice(node.type.endsWith('al_statement') ? 1 : 0);
      const scope = scopes.find((fn) => this.#scopes.get(fn)?.has(unwrap(target).text));
      if (value !== undefined && node.tokens.join('') === '=') this.#bind(scope, target, { value, suffix: '' });
      else if (unwrap(target).type === 'identifier') this.#add(scope, target.text, { suffix: '' });
    }
  }

  /** All that the name is given in the nearest function that has it. */
  of(name: Syntax): readonly Binding[] {
    for (const scope of [...enclosingFunctions(name), undefined]) {
      const found = this.#scopes.get(scope)?.get(name.text);
      if (found !== undefined) return found;
    }
    return [];
  }

  #add(scope: Syntax | undefined, name: string, binding: Binding): void {
    const names = this.#scopes.get(scope) ?? new Map<string, Binding[]>();
    this.#scopes.set(scope, names);
    if (names.get(name)?.push(binding) === undefined) names.set(name, [binding]);
  }

  #bind(scope: Syntax | undefined, pattern: Syntax, { value, suffix }: Required<Binding>): void {
    const target = unwrap(pattern);
    if (target.type === 'identifier') this.#add(scope, target.text, { value, suffix });
    else if (target.type === 'object_pattern') {
      for (const part of target.children) {
        const key = (part.get('key', 'left') ?? part).text.replace(/['"]/g, '');
        const inner = { value, suffix: `${suffix}.${key}` };
        if (part.type === 'pair_pattern') this.#bind(scope, part.get('value') ?? part, inner);
        else this.#add(scope, key, inner);
      }
    } else if (/^(expression_list|pattern_list|tuple_pattern|array_pattern)$/.test(target.type)) {
      const values = /^(expression_list|tuple|tuple_expression|array)$/.test(value.type) ? value.children : [];
      target.children.forEach((part, index) => {
        const own = suffix === '' && values.length === target.children.length ? values[index] : undefined;
        this.#bind(scope, part, own ? { value: own, suffix } : { value, suffix: `${suffix}.${index}` });
      });
    }
  }
}

export function moduleName(specifier: string): string {
  return specifier.replace(/^['"`](node:)?|^node:|['"`]$/g, '').replace(/^assert\/strict$/, 'assert');
}

function importsOf(node: Syntax): [name: string, meaning: string][] {
  if (node.type === 'use_declaration') return usesOf(node.get('argument'), '');
  const source = node.get('source', 'path', 'module_name');
  const from = moduleName(source?.text ?? '');
  if (node.type === 'import_spec') return [[node.get('name')?.text ?? from.replace(/.*\//, ''), from]];
  return node.walk().flatMap((part): [string, string][] => {
    if (part.type === 'identifier' && /^(import_clause|namespace_import)$/.test(part.parent?.type ?? '')) {
      return [[part.text, from]];
    }
    if (part.type !== 'import_specifier' && !(part.field === 'name' && part.parent === node)) return [];
    const name = (part.get('name') ?? part).text;
    return [[part.get('alias')?.text ?? name, name === 'default' ? from : from === '' ? name : `${from}.${name}`]];
  });
}

function usesOf(node: Syntax | undefined, prefix: string): [string, string][] {
  if (node === undefined) return [];
  const path = `${prefix}${(node.type.includes('use_') ? (node.get('path')?.text ?? '') : node.text).replaceAll('::', '.')}`;
  if (node.type === 'scoped_use_list')
    return node.get('list')?.children.flatMap((part) => usesOf(part, `${path}.`)) ?? [];
  return [[node.get('alias')?.text ?? path.replace(/.*\./, ''), path]];
}
