import { isAside, isFixture } from '../places.js';
import { quote, type Sighting } from '../problems.js';
import { commandLine, purposeOf } from '../scripts/tools.js';
import type { Code, Detector } from './code.js';
import { EXITS } from './exits.js';
import { bodyOf, CALLS, functionName, isReturn, methodOf, parametersOf, swallows } from './shapes.js';
import type { Syntax } from './tree.js';

/** Code that starts the tests itself, and loses their result. */
export const launchers: Detector = {
  wants: ({ path, text }) =>
    !isFixture(path) && /TestMain|pytest|unittest|child_process|subprocess|os\.system/.test(text),
  find: (code) => [...droppedResults(code), ...droppedSpawns(code), ...testMains(code)],
};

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
