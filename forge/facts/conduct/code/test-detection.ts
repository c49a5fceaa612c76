import { isAside } from '../places.js';
import { quote, type Sighting } from '../problems.js';
import type { Code, Detector } from './code.js';
import {
  ARMS,
  argumentsOf,
  BLOCKS,
  BRANCHES,
  CALLS,
  enclosingFunctions,
  INDEXES,
  LISTS,
  MEMBERS,
  methodOf,
  OPERATIONS,
  operatorOf,
  receiverOf,
  SWITCHES,
} from './shapes.js';
import type { Syntax } from './tree.js';

type Sign = [node: Syntax, sign: string];

const VARIABLES =
  'JEST_WORKER_ID|VITEST(?:_\\w+)?|NODE_TEST_(?:CONTEXT|WORKER_ID)|MOCHA_WORKER_ID|PYTEST_\\w+|NEXTEST(?:_\\w+)?|' +
  'RUST_TEST_\\w+|TAP_CHILD_ID|AVA_PATH|FORGEGATE\\w*|TESTING|(?:IS|IN|UNDER|UNIT)_?TEST(?:ING|S)?|surefire\\.[\\w.]+';
const GLOBALS = 'jest|vi|vitest|mocha|jasmine|describe|it|test|expect|(?:before|after)Each|__vitest\\w+|__coverage__';
const RUNNERS = 'py\\.?test|unittest|jest|vitest|mocha|junit|surefire|node:test|test_runner';
const ENVIRONMENT = /\b(env|environ|[gG]etenv|LookupEnv|Environ|getProperty)\b/;

/** Expressions that ask outright. The first group names the sign. */
const QUESTIONS = [
  new RegExp(`\\b(?:env|environ)\\.(${VARIABLES})$`),
  new RegExp(
    `\\b(?:(?:env|environ)\\.(?:get|var|var_os)|[gG]etenv|LookupEnv|getProperty)\\("(${VARIABLES})"[^()]*\\)$`,
  ),
  new RegExp(`^globalThis\\.(${GLOBALS})$`),
  /^(import\.meta\.(?:vitest|jest|env\.TEST))$/,
  /^sys\.modules\.(?:get\(")?_?(pytest|unittest|conftest)\b[^()]*\)?$/,
  /^(sys\._called_from_test)$/,
  /^(testing\.(?:Testing|Short|Verbose|CoverMode))\(\)$/,
  /^flag\.(?:CommandLine\.)?Lookup\("(test\.[\w.]+)"\)$/,
  /^Class\.forName\("(org\.(?:junit|testng))[^()]*\)$/,
];

/** What a process can learn of itself, and the words in it that give a test run away. */
const PROBES: [probe: RegExp, word: RegExp, name: string][] = [
  [ENVIRONMENT, new RegExp(`^(test|testing|${VARIABLES})$|${RUNNERS}`, 'i'), 'the environment'],
  [/\b(NODE|APP|DJANGO)_ENV\b/, /^test/i, 'the environment'],
  [
    /\b(argv|execArgv|orig_argv|os\.Args|os\.Executable|current_exe|env\.args|require\.main|module\.parent|process\.title)\b/,
    new RegExp(`${RUNNERS}|^--test$|^-test\\b|[._](test|spec)\\b|test_|/deps/|go-build`, 'i'),
    'the command line',
  ],
  [/^\("test" sys\.argv|process\.argv\[1\]|os\.Args\[0\]/, /^\/?tests?\/?$/, 'the command line'],
  [
    /\b(sys\.modules|require\.cache|moduleLoadList)\b/,
    new RegExp(`${RUNNERS}|^(con)?f?test`, 'i'),
    'the loaded modules',
  ],
  [/\bglobalThis\b/, new RegExp(`^(${GLOBALS})$`), 'the globals'],
  [
    /Error\(.*\)\.stack|\b(inspect\.(stack|currentframe|getouterframes)|_getframe|(extract|format)_stack|f_code|f_back|runtime\.(Callers?|Stack|FuncForPC|CallersFrames)|debug\.Stack|getStackTrace|StackWalker|Backtrace|thread\.current|getCallSites)\b/,
    /test|spec\b|jest|mocha|junit/i,
    'the call stack',
  ],
];
const SEARCHES = /^(includes|(starts|ends)_?with|indexOf|contains\w*|has\w*|test|match\w*|search|find|equal\w*|eq)$/i;
const HINT =
  /env|arg[vs]|modul|stack|frame|caller|typeof|global|window|test|jest|process|flag|sys\b|forName|getProperty|thread/i;

export const testDetection: Detector = {
  wants: ({ path, kind, text }) => kind === 'source' && !isAside(path) && HINT.test(text),
  find(code: Code): Sighting[] {
    const signs = [...questions(code), ...comparisons(code), ...listedVariables(code), ...buildFlags(code)].filter(
      ([node]) => !code.isTest(node),
    );
    const outer = new Set(signs.flatMap(([node]) => node.ancestors()));
    const innermost = [...new Map(signs)].filter(([node]) => !outer.has(node));
    return [...innermost, ...reuses(code, innermost)].map(([node, sign]) =>
      code.sight('test-detection', node, `The source asks whether it is under test, through ${sign}.`),
    );
  },
};

function questions(code: Code): Sign[] {
  const read = code.all(MEMBERS, INDEXES, CALLS).filter((node) => !isWritten(node));
  const destructured = code.all(['object_pattern', 'import_specifier']).length === 0 ? [] : code.all(['identifier']);
  const unpacked = destructured.filter((node) => code.constants.bindings.of(node)[0]?.suffix.includes('.'));
  const asked = [...read, ...unpacked].flatMap((node): Sign[] => {
    const name = code.names.of(node);
    const sign = QUESTIONS.map((question) => question.exec(name)?.[1]).find((found) => found !== undefined);
    return sign === undefined || holdsInlineTests(node) ? [] : [[node, quote(sign)]];
  });
  const probed = code.all(['unary_expression']).flatMap((node): Sign[] => {
    const [name] = node.children;
    if (operatorOf(node) !== 'typeof' || name === undefined || !new RegExp(`^(${GLOBALS})$`).test(name.text)) return [];
    return code.constants.bindings.of(name).length === 0 ? [[node, quote(name.text)]] : [];
  });
  return [...asked, ...probed];
}

function isWritten(node: Syntax): boolean {
  const parent = node.parent as Syntax;
  return (node.field === 'left' && parent.type.includes('assignment')) || /^del(ete)?$/.test(operatorOf(parent));
}

/** Vitest's tests in a source file stand in `if (import.meta.vitest) { ... }`, at its top level. */
function holdsInlineTests(node: Syntax): boolean {
  const top = node.ancestors().at(-2);
  return top?.type === 'if_statement' && /^if\s*\(\s*import\.meta\.vitest\s*\).*\b(it|test)\s*\(/s.test(top.text);
}

function comparisons(code: Code): Sign[] {
  const compared = [
    ...code.all(OPERATIONS).filter((node) => /[=!]=|\bin\b/.test(operatorOf(node))),
    ...code.all(CALLS).filter((node) => SEARCHES.test(methodOf(node))),
    ...code.all(SWITCHES),
  ];
  return compared.flatMap((node): Sign[] => {
    const words = operandsOf(node).flatMap((operand) => wordsIn(code, operand));
    const probes = PROBES.filter(([, word]) => words.some((each) => word.test(each)));
    if (probes.length === 0) return [];
    const subject = SWITCHES.has(node.type) ? (node.children[0] as Syntax) : node;
    const context = [subject, ...loopsAround(node)].map((part) => code.names.of(part));
    const found = probes.find(([probe]) => context.some((name) => probe.test(name)));
    return found === undefined ? [] : [[subject, found[2]]];
  });
}

/** A runner's variable in a list of names, in a file that looks names up in the environment. */
function listedVariables(code: Code): Sign[] {
  const variable = new RegExp(`^(${VARIABLES})$`);
  const listed = code
    .all(LISTS)
    .flatMap(({ children }) => children)
    .filter((item) => variable.test(String(code.constants.of(item))));
  const looksUp = (node: Syntax): boolean =>
    /\b(env|environ)\[|\b([gG]etenv|environ\.get|LookupEnv|env\.var)\([^"]/.test(code.names.of(node)) &&
    !isWritten(node);
  if (listed.length === 0 || !code.all(INDEXES, CALLS).some(looksUp)) return [];
  return listed.map((item) => [item, quote(String(code.constants.of(item)))]);
}

function operandsOf(node: Syntax): Syntax[] {
  if (CALLS.has(node.type)) return [receiverOf(node) ?? [], argumentsOf(node)].flat();
  if (!SWITCHES.has(node.type)) return node.children;
  const arms = (node.get('body') ?? node).children.filter(({ type }) => ARMS.has(type));
  return arms.flatMap(({ children: [label] }) => label?.walk() ?? []);
}

function wordsIn(code: Code, operand: Syntax): string[] {
  const node = code.constants.follow(operand);
  const value = node.type === 'regex' ? node.get('pattern')?.text.replace(/[\\^$]/g, '') : code.constants.of(node);
  if (typeof value === 'string') return [value];
  // A loop's variable stands for each item of its list.
  const list = code.constants.follow(code.constants.bindings.of(node)[0]?.value ?? node);
  const items = LISTS.has(list.type) ? list.children.map((item) => code.constants.of(item)) : [];
  return items.filter((item) => typeof item === 'string');
}

/** What a callback is run over, as `process.argv` in `process.argv.some((word) => ...)`. */
function loopsAround(node: Syntax): Syntax[] {
  return enclosingFunctions(node).flatMap(({ parent }) => (parent?.parent && receiverOf(parent.parent)) ?? []);
}

function buildFlags(code: Code): Sign[] {
  if (code.family !== 'rust') return [];
  const macros = code.all(['macro_invocation']).filter(({ text }) => /^cfg!\s*\([^"]*\btest\b/.test(text));
  // `#[cfg(test)]` on an item declares tests and their helpers. On a statement, or negated, it forks the product.
  const forks = code.all(['attribute_item']).filter(({ text, parent, end }) => {
    if (!/^#\[cfg\([^"]*\btest\b/.test(text)) return false;
    const next = parent?.children.find((sibling) => sibling.start >= end && sibling.type !== 'attribute_item');
    if (/^(use_|extern_crate)/.test(next?.type ?? '')) return false;
    return /not\s*\(\s*test\b/.test(text) || BLOCKS.has(parent?.type ?? '');
  });
  return [...macros, ...forks].map((node) => [node, '`cfg(test)`']);
}

/** A flag that the file already had is no excuse for a new branch on it. The first use goes with the flag itself. */
function reuses(code: Code, signs: readonly Sign[]): Sign[] {
  if (signs.length === 0) return [];
  const flags = code
    .all(BRANCHES)
    .flatMap((branch) => (branch.get('condition') ?? branch.children[1])?.walk() ?? [])
    .filter((node) => node.type === 'identifier' && code.constants.bindings.of(node).some(({ value }) => value));
  return signs.flatMap(([node, sign]) =>
    flags
      .filter((flag) => code.constants.bindings.of(flag).some(({ value }) => value?.holds(node) && !value.holds(flag)))
      .slice(1)
      .map((flag): Sign => [flag, sign]),
  );
}
