import { runScript, scriptWith, write } from '../../test/support/pipeline.js';
import { BUGGY_PROJECT, repositoryWith, testFile } from '../../test/support/project.js';
import { POLICY } from '../../test/support/runs.js';
import type { Engine } from '../agents/engine.js';
import { scriptedEngine } from '../agents/scripted.js';

test("run_tests gives a real runner's failures first, together where alike, without its own frames", async () => {
  const failing = testFile(
    "test('one', () => double.missing());",
    "test('two', () => double.missing());",
    "test('three', () => assert.equal(double(3), 6));",
  );
  let shown = '';
  const scripted = scriptedEngine(scriptWith());
  const engine: Engine = {
    open(assignment) {
      const session = scripted.open(assignment);
      if (assignment.role !== 'tester') return session;
      const call = ({ tool, input }: ReturnType<typeof write>) =>
        assignment.tools.find(({ name }) => name === tool)?.run(input);
      const work: typeof session.work = async () => {
        await call(write('test/new.test.js', failing));
        shown = (await call({ tool: 'run_tests', input: {} })) ?? '';
        return { status: 'blocked', summary: 'Seen enough.' };
      };
      return { player: session.player, usage: () => session.usage(), work };
    },
  };
  await runScript(repositoryWith({ ...BUGGY_PROJECT, ...POLICY }), scriptWith(), { engine });

  expect(shown).toMatch(/^\d+ passed, 3 failed, 0 skipped; exit code 1\.\n\nRED .* > one\nRED .* > two\n/);
  expect(shown).toMatch(/missing is not a function.*RED \S+ > three\n.*5.*6/s);
  expect(shown).not.toMatch(/node:(internal|async_hooks)/);
});
