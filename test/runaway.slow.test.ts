import type { Script } from '../forge/agents/scripted.js';
import { startMockModel } from './support/mock-model.js';
import { project, shell, submit } from './support/pipeline.js';
import { forgegate, git } from './support/project.js';
import { SECRET } from './support/runs.js';
import { tempDir } from './support/temp.js';

type Reply = Script['sessions'][number]['replies'][number];

const read = (path: string) => ({ tool: 'read_file', input: { path } });
const forever = (reply: (index: number) => Reply): Script => ({
  version: 1,
  sessions: [{ role: 'spec', replies: Array.from({ length: 500 }, (_, index) => reply(index)) }],
});
const BUSY = forever((index) => ({ calls: [shell(`echo ${index}`)] }));

async function run(
  script: Script,
  flags: string[],
  { policy = '', dir = project(policy), home = tempDir() }: { policy?: string; dir?: string; home?: string } = {},
) {
  const model = await startMockModel(script);
  const env = { ...model.env.anthropic, HOME: home, FORGEGATE_SECRET: SECRET };
  const { code, stdout } = await forgegate(dir, ['run', 'Fix it', '--no-sandbox', '--json', ...flags], env).finally(
    model.close,
  );
  return { ...JSON.parse(stdout), code, calls: model.requests.length, dir, home };
}

test.each<[string, Script, string, RegExp]>([
  ['repeats one call', forever(() => ({ calls: [read('package.json')] })), 'blocked', /same|repeat/i],
  [
    'alternates two calls',
    forever((index) => ({ calls: [read(index % 2 ? 'package.json' : 'src/double.js')] })),
    'blocked',
    /same|repeat/i,
  ],
  ['only talks', forever((index) => ({ text: `All done, ${index}.`, calls: [] })), 'failed', /tool/],
  [
    'calls tools that do not exist',
    forever((index) => ({ calls: [{ tool: `tool_${index}`, input: {} }] })),
    'failed',
    /./,
  ],
  [
    'gives its tools garbage',
    forever((index) => ({ calls: [{ tool: 'submit', input: { status: index } }] })),
    'failed',
    /./,
  ],
  [
    'says done and does nothing',
    forever((index) => ({ calls: [submit('done', `Done ${index}`)] })),
    'blocked',
    /turned down 4 times/,
  ],
  ['never stops', BUSY, 'over-budget', /stage\.steps=20/],
])('a model that %s ends in a named outcome within its budget', async (_, script, outcome, reason) => {
  const result = await run(script, ['--budget', 'stage.steps=20']);
  expect(result).toMatchObject({ code: 1, outcome, reason: expect.stringMatching(reason) });
  expect(result.calls).toBeLessThanOrEqual(20);
  expect(git(result.dir, 'log', '-1', '--format=%s', result.branch)).toMatch(new RegExp(`^${outcome}: `));
});

test("a cap on a run's money is never passed, however often the run is started", async () => {
  const first = await run(BUSY, ['--budget', 'run.usd=0.15']);
  const again = await run(BUSY, ['--budget', 'run.usd=0.15'], first);
  // On a machine that has never seen it, the ledger alone says what is spent.
  const elsewhere = await run(BUSY, ['--budget', 'run.usd=0.15'], { dir: first.dir });
  expect([first, again, elsewhere].map(({ outcome }) => outcome)).toEqual(Array(3).fill('over-budget'));
  expect(first.calls).toBeGreaterThan(3);
  expect(elsewhere.usage.inputTokens).toBe((first.calls + again.calls + elsewhere.calls) * 1000);
  expect(elsewhere.usage.cost).toBeLessThanOrEqual(0.15);
});

test("a repository can lower the operator's cap and cannot raise it", async () => {
  const policy = 'budgets: { stage: { steps: 5 } }\n';
  expect((await run(BUSY, ['--budget', 'stage.steps=20'], { policy })).calls).toBe(5);
  expect((await run(BUSY, ['--budget', 'stage.steps=3'], { policy })).calls).toBe(3);
});

test('a cap on time ends a command that hangs', async () => {
  const result = await run(
    forever(() => ({ calls: [shell('sleep 100')] })),
    ['--budget', 'stage.minutes=0.03'],
  );
  expect(result).toMatchObject({ outcome: 'over-budget', reason: expect.stringContaining('stage.minutes') });
});
