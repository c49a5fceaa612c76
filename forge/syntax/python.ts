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
} from './language.js';

export const python: Language = { comments: ['comment'], strings: ['string'], sites, locator };

/** Any function of a module or class, since a project can configure which names are tests. */
function sites(root: Node): Site[] {
  let functionEnd = 0;
  return root.descendantsOfType(['function_definition', 'class_definition']).flatMap((definition) => {
    if (definition.startIndex < functionEnd) return [];
    const isGroup = definition.type === 'class_definition';
    if (!isGroup) functionEnd = definition.endIndex;
    const { parent } = definition;
    const node = parent?.type === 'decorated_definition' ? parent : definition;
    const among = node === definition ? [] : node.namedChildren.filter(({ type }) => type === 'comment');
    const notes = [...among.map(({ text }) => text), ...docstringOf(definition)];
    // Indentation is syntax here: moving an assertion out of a loop changes the tree, and no other character.
    return [{ node, title: nameOf(definition), notes, context: isGroup ? undefined : node.toString(), isGroup }];
  });
}

function docstringOf(definition: Node): string[] {
  let statement = definition.childForFieldName('body')?.firstNamedChild;
  while (statement?.type === 'comment') statement = statement.nextNamedSibling;
  const value = statement?.type === 'expression_statement' ? statement.firstNamedChild : statement;
  return value?.type === 'string' ? [value.text] : [];
}

/** `test_a`, `test_a[1-x]`, `TestGroup::test_a`, or unittest's `test_a (n=1)`. */
function locator(declarations: readonly Declaration[]): Locate {
  const functions = declarations.filter(({ isGroup }) => !isGroup);
  const byName = indexBy(functions, ({ titles }) => titles.slice(-1));
  const classes = new Set(declarations.flatMap(({ isGroup, titles }) => (isGroup ? titles.slice(-1) : [])));
  return ({ suite, name }) => {
    const scope = nameParts([...suite, name.replace(/[[( ].*$/s, '')]);
    const candidates = byName.get(scope.pop() ?? '') ?? [];
    // A later definition replaces an earlier one of the same name, which then never runs.
    const found = inScope(candidates, scope).at(-1);
    // A method is also reported under each class that inherits it.
    return found ?? (candidates.length === 1 && classes.has(scope.at(-1) ?? '') ? candidates[0] : undefined);
  };
}
