import { type Code, fieldOf, isName, parseCode, within } from '../code.js';
import { type DeclaredTests, readDeclarations } from '../declarations.js';
import { type Binding, importsOf } from '../imports.js';
import { indexBy } from '../language.js';

/** A test, or a function that tests may call. */
export interface Unit {
  file: TestFile;
  titles: string[];
  node: Code;
  isTest: boolean;
}

/** Where a name gets a value: a function, a class, a variable or an attribute. */
export interface Definition {
  name: string;
  node: Code;
  /** The test that it is local to. */
  owner?: Unit;
}

export interface TestFile {
  path: string;
  root: Code;
  declared: DeclaredTests;
  /** Subtests and a table's rows belong to the outermost test. */
  units: Unit[];
  imports: ReadonlyMap<string, Binding>;
  definitions: ReadonlyMap<string, Definition[]>;
}

const FUNCTION =
  /^((generator_)?function_(declaration|definition|item|expression)|method_(declaration|definition)|arrow_function|lambda(_expression)?|func_literal|closure_expression|macro_definition)$/;
const NAMED = /^(class_(declaration|definition)|type_spec|variable_declarator|(var|const)_spec|(const|static)_item)$/;
const ASSIGNING = /^(assignment(_expression|_statement)?|short_var_declaration|let_declaration)$/;
const GROUP = /^[xf]?(describe|suite|context)\b|^test\.describe\b/;

export function isFunction({ type, named }: Code): boolean {
  return named && FUNCTION.test(type);
}

/** The function that a definition gives its name to, if it does. */
export function functionOf({ node }: Definition): Code | undefined {
  const value = fieldOf(node, 'value', 'right');
  return [node, value, value?.children.length === 1 ? value.children[0] : undefined].find(
    (each) => each !== undefined && isFunction(each),
  );
}

/** `undefined` for a language that we cannot parse. */
export async function readTestFile(path: string, text: string): Promise<TestFile | undefined> {
  const [root, declared] = [await parseCode(path, text), await readDeclarations(path, text)];
  if (root === undefined || declared === undefined) return undefined;
  const nodes = within(root);
  const imported = importsOf(root);
  const imports = new Map(imported.flatMap(({ bindings }) => bindings.map((each) => [each.local, each] as const)));
  const file: TestFile = { path, root, declared, units: [], imports, definitions: new Map() };

  const byStart = indexBy(nodes, ({ start, named }) => (named ? [String(start)] : []));
  for (const { titles, span, isGroup } of declared.declarations) {
    const node = byStart.get(String(span[0]))?.findLast(({ end }) => end === span[1]);
    if (node === undefined || isGroup || GROUP.test(node.text) || unitAt(file, node.start)) continue;
    // Python's reader lists every function, since a project can configure which are tests.
    const isTest = !path.endsWith('.py') || /^test/i.test(titles.at(-1) ?? '');
    if (isTest && titles[0] !== 'TestMain') file.units.push({ file, titles, node, isTest });
  }
  const statements = new Set(imported.map(({ node }) => node));
  const definitions = nodes
    .filter(({ parent }) => parent === undefined || !statements.has(parent))
    .flatMap((node) => namesDefinedBy(node).map((name) => ({ name, node, owner: unitAt(file, node.start) })));
  file.definitions = indexBy(definitions, ({ name }) => [name]);
  const helpers = definitions.filter((each) => each.owner === undefined && functionOf(each) !== undefined);
  file.units.push(...helpers.map(({ name, node }) => ({ file, titles: [name], node, isTest: false })));
  return file;
}

export function unitAt({ units }: TestFile, index: number): Unit | undefined {
  return units.find(({ node, isTest }) => isTest && node.start <= index && index < node.end);
}

function namesDefinedBy(node: Code): string[] {
  if (!isFunction(node) && !NAMED.test(node.type) && !ASSIGNING.test(node.type)) return [];
  const target = ASSIGNING.test(node.type) ? fieldOf(node, 'left', 'pattern') : fieldOf(node, 'name');
  if (target === undefined || /subscript|index/.test(target.type)) return [];
  const isOwnAttribute = /^(self|cls|this)\.\w+$/.test(target.text);
  if (!isOwnAttribute && target.text.includes('.')) return [];
  const names = within(target).filter((part) => isName(part) && part.text !== '_');
  return (isOwnAttribute ? names.slice(-1) : names).map(({ text }) => text);
}
