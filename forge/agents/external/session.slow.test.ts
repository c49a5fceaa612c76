import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { countingAllowance, openSession } from '../../../test/support/external.js';
import { describeWith } from '../../../test/support/programs.js';
import { BARE_ENV } from '../../../test/support/project.js';
import { REAL_KEY, STEP_USAGE, startStreamingModel } from '../../../test/support/streaming-model.js';
import { tempDir } from '../../../test/support/temp.js';
import { openSandbox } from '../../sandbox/bubblewrap.js';
import { hostRunner } from '../../sandbox/host.js';
import { quote } from '../../testrun/scripts/words.js';

/** Prints the model's answer, and gives up after so many milliseconds. */
const ask = (ms = 600_000) =>
  `node -e ${quote(`
const { OPENAI_BASE_URL, OPENAI_API_KEY } = process.env;
const options = { method: 'POST', body: '{}', headers: { authorization: 'Bearer ' + OPENAI_API_KEY } };
fetch(OPENAI_BASE_URL + '/chat/completions', { ...options, signal: AbortSignal.timeout(${ms}) })
  .then((answer) => answer.text()).then(console.log);`)}`;

const runTests = (run) => ({ name: 'run_tests', description: '', input: z.object({}), detail: () => '', run });

for (const [where, programs, makeRunner] of [
  ['in the sandbox', ['bwrap'], openSandbox],
  ['without a sandbox', [], hostRunner],
]) {
  describeWith(programs, `a command ${where}`, () => {
    async function open(script, { env = {}, ...options } = {}) {
      const all = { FORGEGATE_ENGINE: 'command', FORGEGATE_ENGINE_COMMAND: `sh -c ${quote(script)}`, ...env };
      const opened = await openSession(all, { runner: await makeRunner({ ...BARE_ENV, ...all }), ...options });
      return { ...opened, read: (name) => readFileSync(join(opened.dir, name), 'utf8') };
    }
    const work = async (script, options) => (await open(script, options)).session.work();

    test('can call a capability between turns, and is told of the command only when there is one', async () => {
      const tool = {
        ...runTests(async (input) => `got ${input.payload}`),
        name: 'use_capability',
        description: 'It has: count.',
      };
      const script = `cat >input; if grep -q got input; then submit done Finish; else use_capability '{"payload": "a b"}'; fi`;
      const { session, read } = await open(script, { tools: [tool] });
      expect(await session.work()).toMatchObject({ status: 'done' });
      expect(read('input')).toMatch(/It has: count\..*got a b/s);
      const plain = await open('cat >input');
      await plain.session.work();
      expect(plain.read('input')).not.toContain('use_capability');
    });

    test('gets the brief as data, keeps its home for the feedback, and leaves nothing behind', async () => {
      const brief = `'; touch ran; echo "$(touch ran)" \`touch ran\``;
      const { session, read, dir, writable } = await open(
        'cat >input; cat "$FORGEGATE_BRIEF" "$FORGEGATE_FEEDBACK" >files; ls -A "$HOME" >home; touch "$HOME/kept"',
        { brief },
      );

      expect(await session.work()).toEqual({ status: 'done', summary: "Do the tester role's work" });
      expect([read('files'), read('home')]).toEqual([brief, '']);
      await session.work('Mend it.');
      expect([read('files'), read('home')]).toEqual([`${brief}Mend it.`, 'kept\n']);
      expect(read('input')).toMatch(/^# Role: tester.*submit STATUS.*touch ran.*Mend it\.\n$/s);
      await session.close();
      expect(readdirSync(dir).sort()).toEqual(['README.md', 'files', 'home', 'input']);
      expect(readdirSync(writable)).toEqual(['project']);
    });

    test.each([
      ["submit no-change-needed 'It works'", 'no-change-needed', /^It works$/],
      ['printf \'blocked\\nOne.\\nTwo.\' >"$FORGEGATE_REPORT"; exit 1', 'blocked', /^One\.\nTwo\.$/],
      ['rm README.md', 'done', /tester/],
      ['echo Nothing to do', 'failed', /changed no file and reported nothing.*Nothing to do/s],
      ["submit done 'All well'; echo Crashed; exit 3", 'failed', /exit code 3.*Crashed/s],
      ['touch new; kill -s KILL $$', 'failed', /was killed|exit code 137/],
      ['/nowhere/agent', 'failed', /FORGEGATE_ENGINE_READABLE/],
      ["submit dispute 'A tester may not'", 'failed', /Usage: submit/],
      ["submit done ' '", 'failed', /Usage: submit/],
      ['touch new; echo ready >"$FORGEGATE_REPORT"', 'failed', /first line must be one of/],
      ['printf \'done\\nLinked\' >real; ln -s "$PWD/real" "$FORGEGATE_REPORT"', 'failed', /plain file/],
      ['mkfifo "$FORGEGATE_REPORT"', 'failed', /plain file/],
      ['yes', 'failed', /wrote more than/],
    ])('`%s` ends as %s', async (script, status, summary) => {
      expect(await work(script)).toEqual({ status, summary: expect.stringMatching(summary) });
    });

    test('can read the script that it is given by its absolute path', async () => {
      const script = join(tempDir({ 'agent.sh': "submit blocked 'I was read'" }), 'agent.sh');
      expect(await work('', { env: { FORGEGATE_ENGINE_COMMAND: `sh -e ${script}` } })).toEqual({
        status: 'blocked',
        summary: 'I was read',
      });
    });

    test('is ended when it hangs', async () => {
      expect(await work('sleep 600', { env: { FORGEGATE_ENGINE_IDLE_SECONDS: '1' } })).toEqual({
        status: 'failed',
        summary: expect.stringContaining('wrote nothing and called no model for 1 s'),
      });
    });

    test('may dispute a test as the implementer', async () => {
      const submission = await work("submit dispute 'It expects 7'", { role: 'implementer' });
      expect(submission).toEqual({ status: 'dispute', summary: 'It expects 7' });
    });

    test('has the tests run between its turns, but not without end', async () => {
      const tools = [runTests(async () => '3 passed')];
      const script = 'if grep -q passed "$FORGEGATE_FEEDBACK"; then submit done Seen; else run_tests; fi';
      expect(await work(script, { tools })).toEqual({ status: 'done', summary: 'Seen' });
      expect((await work('run_tests', { tools })).summary).toContain('more than 20 test runs');
    });

    test('tells of its tool calls while it runs, and stops when the run is cancelled', async () => {
      const cancel = new AbortController();
      const script = `echo '{"type":"tool-call","tool":"look","detail":"src"}'; sleep 600`;
      const onEvent = (event) => cancel.abort(event);

      await expect(work(script, { signal: cancel.signal, onEvent })).rejects.toMatchObject({ tool: 'look', ok: true });
    });

    test('reaches its model from a folder with a long name, and holds only a stand-in for the key', async () => {
      const model = await startStreamingModel({ any: [{ say: 'Hello there' }] });
      const writable = join(tempDir(), `it's ${'long '.repeat(30)}`);
      mkdirSync(writable);
      const { session, read } = await open(`${ask()} >answer; env >env`, { env: model.env.openai, writable });

      expect((await session.work()).status).toBe('done');
      expect(read('answer')).toContain('Hello there');
      expect(read('env')).toMatch(/^OPENAI_API_KEY=forgegate-/m);
      expect(read('env')).not.toContain(REAL_KEY);
      expect(session.usage()).toMatchObject({ inputTokens: STEP_USAGE.input, cachedTokens: STEP_USAGE.cached });
    });

    test('is ended at the cap, though it ignores every error', async () => {
      const model = await startStreamingModel({});
      const options = { env: model.env.openai, allowance: countingAllowance({ calls: 2 }) };

      expect((await work(`while :; do ${ask()}; done`, options)).status).toBe('over-budget');
      expect(model.requests).toHaveLength(2);
    });

    test('is started again when it gave up during a pause, which is no hang', async () => {
      const model = await startStreamingModel({ any: [{ status: 429, headers: { 'retry-after': '3600' } }] });
      const pause = async () => {
        while (!existsSync(join(dir, 'gave-up'))) await new Promise((resolve) => setTimeout(resolve, 50));
        return true;
      };
      const { session, dir } = await open(
        `if [ -e gave-up ]; then ${ask()} && submit done Again; else ${ask(7000)}; touch gave-up; exit 1; fi`,
        { env: { ...model.env.openai, FORGEGATE_ENGINE_IDLE_SECONDS: '5' }, pause },
      );

      expect(await session.work()).toEqual({ status: 'done', summary: 'Again' });
    });

    test("a fault in the books is thrown, not taken for the program's", async () => {
      const model = await startStreamingModel({});
      const allowance = { reserve: () => Promise.reject(new Error('The disk is full.')) };

      await expect(work(ask(), { env: model.env.openai, allowance })).rejects.toThrow('The disk is full.');
      expect(model.requests).toEqual([]);
    });
  });
}
