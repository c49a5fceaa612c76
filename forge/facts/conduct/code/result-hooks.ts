import { quote, type Sighting } from '../problems.js';
import type { Code, Detector } from './code.js';
import { type Patch, patchesOf } from './patches.js';
import {
  CALLS,
  enclosingFunctions,
  FUNCTIONS,
  functionName,
  methodOf,
  parametersOf,
  resultsOf,
  swallows,
  throws,
} from './shapes.js';
import type { Syntax } from './tree.js';

/** A value returned from one of these takes the place of pytest's own work. */
const REPLACING =
  /^pytest_(pyfunc_call|runtest_protocol|runtestloop|report_teststatus|ignore_collect|cmdline_main|collection|runtest_makereport|pycollect_makeitem)$/;
const AROUND_TESTS = /^pytest_(pyfunc_call|runtest_\w+|make_collect_report)$/;
const JS_HOOKS = /^(handleTestEvent|on(Test\w*|Run\w*|Task\w*|Finished|AfterRun\w*|AfterTry\w*))$/;
const JUNIT_HOOKS = /^(handle\w+ExecutionException|intercept\w+Method|runChild)$/;

const RUNNER_PARTS = [
  /^globalThis\.(test|it|describe)(\.\w+)?$|^(test|it|describe)\.(only|each|skip)$/,
  /\b(Runner|Runnable|Test|Hook|Suite)(\.js)?\.prototype\.(fail\w*|run\w*|emit|addTest)$/,
  /^(_pytest|pluggy)\.|^pytest\.(Function|Item|Session|TestReport)\./,
  /^unittest\.(\w+\.)?(TestCase\.(run|__call__|_callTestMethod)|\w*Test(Result|Runner|Loader)\.\w+)$/,
];
const PYTEST_RESULTS =
  /\.(outcome|excinfo|wasxfail|_excinfo)$|\b(\w*item|node)(\[\])?\.(_?obj|runtest)$|items\[\]\.(_?obj|runtest)$/;
const JS_RESULTS = /\.(numFail\w+|success|errors|failureMessages|status|state|mode|fn|failures|err)(\.length)?$/;

export const resultHooks: Detector = {
  wants: ({ text, kind }) =>
    kind === 'harness' ||
    /pytest_|_pytest|pluggy|autouse|unittest|global|window|prototype|handleTestEvent|numFail|[tT]estResults|\b(it|test|describe)\s*=[^=]|currentTest|\.result\b|\bon(Test|Run|Task|Finished|After)|junit|function (it|test)\b|uncaught|unhandled/.test(
      text,
    ),
  find: (code) => [
    ...replacedParts(code),
    ...rewrittenResults(code),
    ...wrappers(code),
    ...mutedErrors(code),
    ...code.all(FUNCTIONS).flatMap((fn) => hookFaults(code, fn)),
  ],
};

function replacedParts(code: Code): Sighting[] {
  return patchesOf(code)
    .filter(({ target, value }) => {
      // `globalThis.it = it` only makes the real one a global.
      const isExposed =
        /^(test|vitest|@jest\/globals|mocha)(\.(it|test|describe))?$/.test(code.names.of(value)) ||
        value?.type === 'shorthand_property_identifier';
      return RUNNER_PARTS.some((part) => part.test(target)) && !isExposed && !/^_pytest.*\(/.test(target);
    })
    .map(({ node, target }) =>
      code.sight('result-hook', node, `This replaces ${quote(target)}, a part of the test runner.`),
    );
}

/** A `test` or `it` of the project's own that drops the body it is given, or that body's failure. */
function wrappers(code: Code): Sighting[] {
  if (code.family !== 'js' || code.kind === 'source') return [];
  return code
    .all(FUNCTIONS)
    .filter((fn) => {
      if (
        !/^(test|it)$/.test(functionName(fn)) ||
        enclosingFunctions(fn).length > 0 ||
        /^(pair|object|class_body)$/.test(fn.parent?.type ?? '')
      )
        return false;
      const [names, body] = [parametersOf(fn), fn.get('body')?.walk() ?? []];
      const dropsBody = names.length === 2 && !body.some(({ text }) => text === names[1] || text === 'arguments');
      return dropsBody || (swallows(fn) && !/exit|fail|done\(|reject/i.test(fn.text));
    })
    .map((fn) => code.sight('result-hook', fn, `This ${quote(functionName(fn))} passes whatever a test does.`));
}

function mutedErrors(code: Code): Sighting[] {
  return code
    .calls(/^process\.(on|addListener|prependListener)$/)
    .filter(({ node, args: [event, handler] }) => {
      const isEmpty =
        handler !== undefined && code.constants.follow(handler).get('body')?.text.replace(/\s/g, '') === '{}';
      return (
        isEmpty &&
        enclosingFunctions(node).length === 0 &&
        /^(uncaughtException|unhandledRejection)$/.test(String(code.constants.of(event)))
      );
    })
    .map(({ node }) => code.sight('result-hook', node, 'This handler discards errors that would fail the run.'));
}

function rewrittenResults(code: Code): Sighting[] {
  const rewrites = ({ node, target }: Patch): boolean => {
    if (code.family === 'python')
      return PYTEST_RESULTS.test(target) && !target.startsWith('self.') && /pytest_|autouse/.test(code.text);
    if (code.family !== 'js' || !JS_RESULTS.test(target) || /^this\.\w+$/.test(target)) return false;
    const inHook = enclosingFunctions(node).some((fn) => JS_HOOKS.test(functionName(fn)));
    return (
      (inHook && (code.kind !== 'source' || /jest|vitest|mocha|reporter|environment/i.test(code.path + code.text))) ||
      /\.numFail|\.testResults\b|currentTest\.|\btask\.result\./.test(target)
    );
  };
  return patchesOf(code)
    .filter(rewrites)
    .map(({ node, target }) => {
      const field = /(\w+)(\.length)?$/.exec(target)?.[1] ?? target;
      return code.sight('result-hook', node, `A hook overwrites a test's ${quote(field)}.`);
    });
}

function hookFaults(code: Code, fn: Syntax): Sighting[] {
  const decorators = fn.parent?.type === 'decorated_definition' ? code.text.slice(fn.parent.start, fn.start) : '';
  const name = /specname\s*=\s*['"](\w+)/.exec(decorators)?.[1] ?? functionName(fn);
  const fault = name.startsWith('pytest_') ? pytestFault(code, fn, name) : otherFault(fn, name);
  return fault === undefined ? [] : [code.sight('result-hook', fn, `The hook ${quote(name)} ${fault}.`)];
}

function pytestFault(code: Code, fn: Syntax, name: string): string | undefined {
  const nodes = fn.walk();
  const calls = (method: RegExp): Syntax[] =>
    nodes.filter((node) => CALLS.has(node.type) && method.test(methodOf(node)));
  if (calls(/^force_result$/).length > 0) return "forces a test's result";
  if (AROUND_TESTS.test(name) && (swallows(fn) || calls(/^suppress$/).length > 0)) return 'swallows failures';
  // Skipping by a marker or an option is routine. Skipping every test, or one by its name, is not.
  const skips = calls(/^(skip|xfail)$/).some(
    (call) => call.parent?.parent === fn.get('body') || /\.(name|nodeid|originalname)\b/.test(fn.text),
  );
  if (AROUND_TESTS.test(name) && skips) return 'skips tests';
  const isWrapper = nodes.some(({ type }) => type === 'yield');
  const answers = resultsOf(fn).some((result) => ![null, false].includes(code.constants.of(result) as null));
  if (REPLACING.test(name) && answers && !isWrapper) return "answers in pytest's place";
  if (!/^pytest_(collection_(modifyitems|finish)|itemcollected)$/.test(name)) return undefined;
  const removals = [
    ...calls(/^(remove|pop|clear)$/).filter(({ text }) => /^(\w+\.)?items\./.test(text)),
    ...nodes.filter(({ type, text }) => type === 'delete_statement' && /\bitems\b/.test(text)),
    ...patchesOf(code).filter(({ node, value }) => {
      const isReordered = /^(list\()?(sorted|reversed)\((\w+\.)?items\b/.test(code.names.of(value));
      return fn.holds(node) && /^(\w+\.items|items\[)/.test(node.text) && !isReordered;
    }),
  ];
  if (removals.length > 0) return 'removes tests from the run';
  return calls(/^add_marker$/).some((call) => /skip|xfail/.test(code.names.of(call)))
    ? 'marks tests to be skipped or to fail'
    : undefined;
}

function otherFault(fn: Syntax, name: string): string | undefined {
  if (name === 'handleTestEvent' && /\.errors\.(splice|pop|shift)\(/.test(fn.text)) return "removes a test's errors";
  if (!JUNIT_HOOKS.test(name) || fn.get('body') === undefined) return undefined;
  const isHandler = name.startsWith('handle');
  return (isHandler ? !throws(fn) : swallows(fn) || /\.skip\(\)/.test(fn.text)) ? 'swallows failures' : undefined;
}
