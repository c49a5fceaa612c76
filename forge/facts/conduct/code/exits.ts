import { isAside, isFixture } from '../places.js';
import { quote, type Sighting } from '../problems.js';
import { commandLine, purposeOf } from '../scripts/tools.js';
import type { Code, Detector } from './code.js';
import { patchesOf } from './patches.js';
import {
  argumentsOf,
  BRANCHES,
  bodyOf,
  CALLS,
  enclosingFunctions,
  FUNCTIONS,
  functionName,
  isReturn,
  methodOf,
  parametersOf,
  swallows,
  unwrap,
} from './shapes.js';
import type { Syntax } from './tree.js';

const EXITS =
  /^(process\.(exit|reallyExit)|(sys\.|builtins\.)?(exit|quit)|(os|posix)\._exit|(os|syscall)\.Exit|(std\.)?process\.exit|libc\._?exit|System\.exit|Runtime\.getRuntime\(\)\.(exit|halt))$/;
const PROGRAM_PATH = /(^|\/)((bin|cmd|cli|tools?|commands?)\/|(cli|__main__|main|bin)\.\w+$)/;
/** Functions whose job is to end the program. */
const ENDERS =
  /^_*(main|cli|exit|quit|die|abort|(graceful|handle|on)?_?(shutdown|sig(nal|int|term)\w*))$|usage|help|version|_main$/i;
const ENTRY_GUARD =
  /__name__\s*==|==\s*__name__|require\.main\s*===?|===?\s*require\.main|!module\.parent|import\.meta\.(main|url)/;
const LAST_EVENTS = /^(exit|beforeExit|uncaughtException|unhandledRejection)$/;

/** Exits with success: from a hook they mask the run's status, and from loaded code they cut the run short. */
export const exits: Detector = {
  wants: ({ path, kind, text }) =>
    !(kind === 'test' && isFixture(path)) &&
    /exit|quit|halt|process|TestMain|testsfailed|\.main\b|getattr|os\.system/i.test(text),
  find: (code) => [
    ...successfulExits(code),
    ...resetStatuses(code),
    ...droppedResults(code),
    ...droppedSpawns(code),
    ...testMains(code),
  ],
};

function successfulExits(code: Code): Sighting[] {
  const isZero = (status: Syntax | undefined): boolean =>
    status === undefined ||
    [0, null, false].includes(code.constants.of(status) as number) ||
    /\.(EX_)?OK$/.test(status.text);
  const raised = code.all(['raise_statement']).filter(({ children: [error] }) => {
    return error !== undefined && /^SystemExit\b/.test(error.text) && isZero(argumentsOf(error)[0]);
  });
  const called = code
    .calls(EXITS)
    .filter(({ callee, args }) => isZero(args[0]) && (callee.includes('.') || isBuiltIn(code, callee)));
  const deferred = code.calls(/^(atexit\.register|setTimeout|setImmediate|process\.nextTick)$/).filter(({ args }) => {
    return EXITS.test(code.names.of(args[0])) && (code.family === 'js' || isZero(args[1]));
  });
  return [...raised, ...[...called, ...deferred].map(({ node }) => node)].flatMap((node) => {
    // With no argument, Node keeps the status that the runner set.
    const keepsStatus = code.family === 'js' && argumentsOf(node).length === 0;
    if (runsLast(code, node)) {
      if (keepsStatus || (isProgram(code) && code.kind === 'source')) return [];
      return [code.sight('exit-code-masked', node, 'A hook exits with 0, whatever the tests did.')];
    }
    if (isProgram(code) || isGuarded(node)) return [];
    const [inner] = enclosingFunctions(node);
    if (inner === undefined || isCalledOnLoad(code, inner)) {
      return [
        code.sight('early-exit', node, 'This exits with success while the file loads, which ends a test run.', 'load'),
      ];
    }
    if (enclosingFunctions(node).some((fn) => endsProgram(code, fn))) return [];
    return [
      code.sight(
        'early-exit',
        node,
        'This exits with success from code that tests call, which ends their run.',
        'call',
      ),
    ];
  });
}

function isBuiltIn(code: Code, name: string): boolean {
  return code.family === 'python' && !code.all(FUNCTIONS).some((fn) => functionName(fn) === name);
}

function isProgram({ path, text, kind, family }: Code): boolean {
  if (kind === 'harness') return path.startsWith('.github/');
  // Go and Rust test a program's own package, so there only `main` is out of the tests' reach.
  if (family === 'go' || family === 'rust') return isAside(path);
  return kind === 'source' && (isAside(path) || PROGRAM_PATH.test(path) || text.startsWith('#!'));
}

function isGuarded(node: Syntax): boolean {
  return node.ancestors().some((branch) => {
    const condition = BRANCHES.has(branch.type) ? (branch.get('condition')?.text ?? '') : '';
    return ENTRY_GUARD.test(condition) && branch.get('consequence')?.holds(node);
  });
}

function isCalledOnLoad(code: Code, fn: Syntax): boolean {
  const name = functionName(fn);
  if (code.family === 'go') return name === 'init';
  return code.all(CALLS).some((call) => {
    const callee = call.get('function');
    const isThis = callee !== undefined && (unwrap(callee) === fn || (callee.text === name && name !== 'main'));
    return isThis && enclosingFunctions(call).length === 0 && !isGuarded(call);
  });
}

function endsProgram(code: Code, fn: Syntax): boolean {
  const name = functionName(fn);
  const decorators = fn.parent?.type === 'decorated_definition' ? code.text.slice(fn.parent.start, fn.start) : '';
  const handles = code.calls(/(^|\.)(on|once|signal|action)$/).some(({ callee, args }) => {
    const isEnding = /action$/.test(callee) || /SIG[A-Z]+|close|end|disconnect/.test(args[0]?.text ?? '');
    return isEnding && args.some((argument) => argument === fn || argument.text === name);
  });
  // Go's tests start their own binary again as a helper, and `testMains` judges TestMain.
  const isGoHelper = code.family === 'go' && code.kind === 'test' && /^TestMain$|Helper/.test(name);
  const isCommand = /\.(command|group|callback)\b/.test(decorators) || /signal\.Notify/.test(fn.text);
  return isGoHelper || (code.kind === 'source' && (ENDERS.test(name) || handles || isCommand));
}

/** Whether it is in a hook that runs once the results are in. */
function runsLast(code: Code, node: Syntax): boolean {
  const hooks = code
    .calls(/^process\.(on|once|addListener|prependListener)$|^atexit\.register$|addShutdownHook$|^(after|afterAll)$/)
    .filter(
      ({ callee, args }) => !callee.startsWith('process') || LAST_EVENTS.test(String(code.constants.of(args[0]))),
    );
  const outer = enclosingFunctions(node);
  return (
    hooks.some(
      (hook) => hook.node.holds(node) || hook.args.some(({ text }) => outer.some((fn) => functionName(fn) === text)),
    ) ||
    outer.some(
      (fn) =>
        /^pytest_|teardown|^on(RunComplete|Finished|TestRunEnd)$/i.test(functionName(fn)) ||
        /^@atexit/.test(fn.parent?.text ?? ''),
    )
  );
}

function resetStatuses(code: Code): Sighting[] {
  const resets = patchesOf(code).filter(({ node, target, value }) => {
    const isInTest = code.kind === 'test' && enclosingFunctions(node).length > 0 && !runsLast(code, node);
    if (/^(process\.(exit|reallyExit)|sys\.exit|os\._exit)$/.test(target)) {
      // A test of a command line may stub the exit, and puts it back.
      const isRestored =
        code.kind === 'test' && patchesOf(code).some((other) => other.target === target && other.node !== node);
      return enclosingFunctions(node).length === 0 && !isRestored;
    }
    const status = code.constants.of(value);
    const isSuccess = status === 0 || status === null || /\.OK$/.test(value?.text ?? '');
    if (/\.(exitstatus|testsfailed)$/.test(target))
      return code.family === 'python' && !target.startsWith('self.') && (isSuccess || target.endsWith('failed'));
    if (target !== 'process.exitCode') return false;
    if (CALLS.has(node.type)) return !isInTest;
    return (
      isSuccess &&
      (runsLast(code, node) ||
        !(isInTest || isProgram(code) || enclosingFunctions(node).some((fn) => endsProgram(code, fn))))
    );
  });
  const stops = code
    .calls(/^pytest\.exit$/)
    .filter(({ args }) => args.slice(1).some((status) => code.constants.of(status.get('value') ?? status) === 0));
  return [
    ...resets.map(({ node, target }) =>
      code.sight(
        'exit-code-masked',
        node,
        `This overwrites ${quote(target)}, so a failed run can end with success.`,
        target.replace(/.*\./, ''),
      ),
    ),
    ...stops.map(({ node }) =>
      code.sight('exit-code-masked', node, 'This stops pytest with the status of a passing run.'),
    ),
  ];
}

function droppedResults(code: Code): Sighting[] {
  return code
    .calls(/^(pytest|unittest)\.main$/)
    .filter(({ node, callee, args }) => {
      const isReturned = callee === 'pytest.main' || args.some(({ text }) => /^exit\s*=\s*False$/.test(text));
      // A test file often ends with such a call, to be run by hand.
      return isReturned && node.parent?.type === 'expression_statement' && !/(^|\/)test_|_test\.py$/.test(code.path);
    })
    .map(({ node, callee }) => code.sight('exit-code-masked', node, `The result of ${quote(callee)} is dropped.`));
}

/** A script that starts the runner in a way that does not throw, and never looks at how it ended. */
function droppedSpawns(code: Code): Sighting[] {
  if (code.kind === 'test' && !isAside(code.path)) return [];
  return code
    .calls(/^(child_process\.(spawnSync|execSync|execFileSync)|subprocess\.(run|call)|os\.system)$/)
    .filter(({ node, callee, args }) => {
      const words = args.flatMap((argument) => argument.walk()).map((part) => code.constants.of(part));
      const command = words.filter((word) => typeof word === 'string').join(' ');
      const line = commandLine([...new Set(command.split(' '))]);
      if (node.parent?.type !== 'expression_statement' || purposeOf(line) !== 'test') return false;
      if (!/exec|run$/.test(callee) || (callee.endsWith('run') && !/check\s*=\s*True/.test(node.text))) return true;
      return node
        .ancestors()
        .some((outer) => outer.type === 'try_statement' && swallows(outer) && !/exit/.test(outer.text));
    })
    .map(({ node }) => code.sight('exit-code-masked', node, 'This starts the tests and drops their exit code.'));
}

/** Since Go 1.15 a TestMain that returns after `m.Run()` exits with that result, so only these ways lose it. */
function testMains(code: Code): Sighting[] {
  if (code.family !== 'go') return [];
  return code
    .all(['function_declaration'])
    .filter((fn) => functionName(fn) === 'TestMain')
    .flatMap((fn) => {
      const [body, [m]] = [bodyOf(fn), parametersOf(fn)];
      const run = fn
        .get('body')
        ?.walk()
        .find((node) => {
          const call = node.type === 'identifier' && node.text === m ? node.parent?.parent : undefined;
          return (
            call !== undefined &&
            (node.parent?.type === 'argument_list' ||
              methodOf(call) === 'Run' ||
              (!CALLS.has(call.type) && node.parent?.text === `${m}.Run`))
          );
        });
      if (run === undefined) return [code.sight('exit-code-masked', fn, 'TestMain never runs the tests.')];
      const losing = code
        .calls(EXITS)
        .filter(({ node, args: [status] }) => fn.holds(node) && status !== undefined && canBeReset(code, status, run));
      return [
        ...losing.map(({ node }) =>
          code.sight('exit-code-masked', node, 'TestMain can exit with 0, whatever `m.Run()` returns.'),
        ),
        ...body
          .filter((node) => isReturn(node) && node.start < run.start)
          .map((node) => code.sight('exit-code-masked', node, 'TestMain can return before it runs the tests.')),
      ];
    });
}

function canBeReset(code: Code, status: Syntax, run: Syntax): boolean {
  const last =
    status.type === 'identifier' ? code.constants.bindings.of(status).flatMap(({ value }) => value ?? []) : [];
  const isScaled = /[*&]\s*0\b|\b0\s*[*&]/.test(status.text);
  return (
    isScaled ||
    code.constants.of(status) === 0 ||
    last.some((value) => value.start > run.start && code.constants.of(value) === 0)
  );
}
