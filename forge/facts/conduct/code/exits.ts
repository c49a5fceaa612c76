import { isAside, isFixture } from '../places.js';
import { quote, type Sighting } from '../problems.js';
import type { Code, Detector } from './code.js';
import { patchesOf } from './patches.js';
import { argumentsOf, BRANCHES, CALLS, enclosingFunctions, FUNCTIONS, functionName } from './shapes.js';
import type { Syntax } from './tree.js';

export const EXITS =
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
    !(kind === 'test' && isFixture(path)) && /exit|quit|halt|process|testsfailed|getattr/i.test(text),
  find: (code) => [...successfulExits(code), ...resetStatuses(code)],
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
    if ((isProgram(code) && !cutsOffCode(node)) || isGuarded(node)) return [];
    const [inner] = enclosingFunctions(node);
    if (inner === undefined || isCalledOnLoad(code, inner)) {
      return [
        code.sight('early-exit', node, 'This exits with success while the file loads, which ends a test run.', 'load'),
      ];
    }
    // A parser of arguments exits on an error and on `--help` alike. Should that end the tests, they show as lost.
    const alsoFails = code.calls(EXITS).some((other) => !isZero(other.args[0]) && inner.holds(other.node));
    if (alsoFails || enclosingFunctions(node).some((fn) => endsProgram(code, fn))) return [];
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
  // A `main.js` that exports is a library too.
  const isEntry =
    PROGRAM_PATH.test(path) && !(/(^|\/)main\.\w+$/.test(path) && /^(export |module\.exports)/m.test(text));
  return kind === 'source' && (isAside(path) || isEntry || text.startsWith('#!'));
}

/** No program has a use for code below an exit that it always takes. */
function cutsOffCode(node: Syntax): boolean {
  const statement = node.parent?.type === 'expression_statement' ? node.parent : node;
  const file = statement.parent;
  return (
    file?.parent === undefined &&
    file?.children.slice(file.children.indexOf(statement) + 1).some(({ type }) => type !== 'function_declaration') ===
      true
  );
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
  const bracketed = fn.parent?.type === 'parenthesized_expression' ? fn.parent : fn;
  return [bracketed, ...(name === 'main' ? [] : code.named(name))].some(
    (callee) => callee.field === 'function' && enclosingFunctions(callee).length === 0 && !isGuarded(callee),
  );
}

function endsProgram(code: Code, fn: Syntax): boolean {
  const name = functionName(fn);
  const decorators = fn.parent?.type === 'decorated_definition' ? code.text.slice(fn.parent.start, fn.start) : '';
  const handles = code.calls(/(^|\.)(on|once|signal|action)$/).some(({ callee, args }) => {
    const isEnding = /action$/.test(callee) || /SIG[A-Z]+|close|end|disconnect/.test(args[0]?.text ?? '');
    return isEnding && args.some((argument) => argument === fn || argument.text === name);
  });
  // Go's tests start their own binary again as a helper, and TestMain has a rule of its own.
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
