import { execFileSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { chooseEngine } from '../forge/agents/choose.js';
import { openSandbox } from '../forge/sandbox/bubblewrap.js';
import { honestAnswers, openSession } from './support/external.js';
import { runScript } from './support/pipeline.js';
import { describeWith } from './support/programs.js';
import { BARE_ENV, BUGGY_PROJECT, FIXED_SOURCE, repositoryWith } from './support/project.js';
import { POLICY } from './support/runs.js';
import { REAL_KEY, STEP_USAGE, startStreamingModel } from './support/streaming-model.js';
import { tempDir } from './support/temp.js';

describeWith(['python3', 'bwrap'], 'the LangGraph example in the sandbox', () => {
  let settings = {};
  beforeAll(() => {
    const dir = tempDir();
    cpSync(fileURLToPath(new URL('../examples/langgraph', import.meta.url)), dir, { recursive: true });
    execFileSync('python3', ['-m', 'venv', '.venv'], { cwd: dir });
    execFileSync(join(dir, '.venv/bin/pip'), ['install', '--quiet', '-r', 'requirements.txt'], {
      cwd: dir,
      stdio: 'pipe',
    });
    settings = {
      FORGEGATE_ENGINE: 'command',
      FORGEGATE_ENGINE_COMMAND: `${dir}/.venv/bin/python -I ${dir}/agent.py`,
      FORGEGATE_ENGINE_READABLE: dir,
    };
  });

  test('takes a task to ready, and keeps its conversation after a rejection', async () => {
    const model = await startStreamingModel({
      ...honestAnswers(),
      implementer: [
        { shell: "env; submit done 'Claim too soon'" },
        { tool: ['write_file', { path: 'src/double.js', content: FIXED_SOURCE }] },
        { shell: "submit done 'Multiply by two'" },
      ],
    });
    const env = { ...BARE_ENV, ...settings, ...model.env.anthropic };

    const result = await runScript(
      repositoryWith({ ...BUGGY_PROJECT, ...POLICY }),
      { version: 1, sessions: [] },
      {
        engine: await chooseEngine(env, { engines: [], models: [], hasTokenCap: false }),
        runner: await openSandbox(env),
      },
    );

    expect(result).toMatchObject({ outcome: 'ready', usage: { outputTokens: 7 * STEP_USAGE.output } });
    expect(result.events).toContainEqual(expect.objectContaining({ tool: 'write_file', detail: 'src/double.js' }));
    const { text } = model.requests.findLast(({ role }) => role === 'implementer');
    expect(text).toMatch(/ANTHROPIC_API_KEY=forgegate-.*turned your work down/s);
    expect(text).not.toContain(REAL_KEY);
  });

  test.each([
    ['openai/gpt-5', '/v1/responses'],
    ['compatible/local', '/v1/chat/completions'],
  ])('works with %s', async (name, path) => {
    const model = await startStreamingModel({
      tester: [
        { tool: ['shell', { command: 'echo LOOKED-$((6*7))' }] },
        { tool: ['shell', { command: "submit blocked 'No way'" }] },
      ],
    });
    const compatible = { FORGEGATE_COMPATIBLE_BASE_URL: model.url, FORGEGATE_COMPATIBLE_API_KEY: REAL_KEY };
    const { session } = await openSession(
      { ...settings, ...model.env.openai, ...compatible, FORGEGATE_MODEL: name },
      { runner: await openSandbox(BARE_ENV) },
    );

    expect(await session.work()).toEqual({ status: 'blocked', summary: 'No way' });
    expect(model.requests[1]).toMatchObject({ path, text: expect.stringContaining('LOOKED-42') });
    expect(session.usage().cachedTokens).toBe(2 * STEP_USAGE.cached);
  });
});
