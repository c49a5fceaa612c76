import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { assignment } from '../../test/support/assignment.js';
import { tempDir } from '../../test/support/temp.js';
import { describeError } from '../model/errors.js';
import { AGENT_ROLES } from '../model/roles.js';
import { chooseEngine } from './choose.js';

const PATH = tempDir({ claude: '', codex: '', agent: '', 'not-executable': '' });
for (const name of ['claude', 'codex', 'agent']) chmodSync(join(PATH, name), 0o755);

async function playerOf(role, env, engines = [], models = []) {
  const engine = await chooseEngine({ PATH, ...env }, { engines, models, hasTokenCap: true });
  if (engine.manual.includes(role)) return { engine: 'manual' };
  await engine.vet(role, undefined);
  return engine.open(assignment([], role)).player;
}

test("flags go before variables, and a role's own engine before the one for all", async () => {
  const env = {
    FORGEGATE_MODEL: 'ollama/local',
    FORGEGATE_ENGINE: 'codex',
    FORGEGATE_ENGINE_TESTER: 'claude-code',
    FORGEGATE_ENGINE_REVIEWER: '',
    FORGEGATE_ENGINE_COMMAND: 'agent --fast',
  };
  const cast = (...flags) => Promise.all(AGENT_ROLES.map(async (role) => (await playerOf(role, env, flags)).engine));

  expect(await cast('spec=manual')).toEqual(['manual', 'codex', 'claude-code', 'codex', 'codex']);
  expect(await cast('reviewer=builtin', 'command')).toEqual(['command', 'command', 'command', 'command', 'builtin']);
  expect((await playerOf('spec', { FORGEGATE_MODEL: 'ollama/local' })).engine).toBe('builtin');
});

test('a person needs no model, and a command gets one only when one is set up', async () => {
  const manual = await chooseEngine({}, { engines: ['manual'], models: [], hasTokenCap: false });
  await manual.vet('spec', 'openai/gpt-5');
  expect(manual.manual).toEqual([...AGENT_ROLES]);

  const env = { FORGEGATE_ENGINE: 'command', FORGEGATE_ENGINE_COMMAND_SPEC: 'agent' };
  expect(await playerOf('spec', env)).toEqual({ engine: 'command', model: 'none', scripted: false });
  expect((await playerOf('spec', env, [], ['tester=ollama/local'])).model).toBe('none');
  expect((await playerOf('spec', env, [], ['ollama/local'])).model).toBe('ollama/local');
  expect((await playerOf('spec', { ...env, OPENAI_API_KEY: 'a-key' })).model).toMatch(/^openai\//);
});

test.each([
  [{}, ['aider'], '--engine names "aider", which is no engine. Use one of: builtin,'],
  [{}, ['verifier=codex'], '--engine verifier= names no role'],
  [{ FORGEGATE_ENGINE_SPEC: 'claude' }, [], 'FORGEGATE_ENGINE_SPEC names "claude"'],
  [{ FORGEGATE_ENGINE_TESTR: 'codex' }, [], 'FORGEGATE_ENGINE_TESTR is not a setting'],
  [{ PATH: '' }, ['codex'], 'codex is not on PATH. Install it (`npm install -g @openai/codex`)'],
  [{}, ['claude-code'], 'No model is set'],
  [{ FORGEGATE_MODEL: 'anthropic/claude-haiku-4-5' }, ['claude-code'], 'There is no key'],
  [{ OPENAI_API_KEY: 'a-key' }, ['claude-code'], 'Claude Code cannot use openai/'],
  [{ ANTHROPIC_API_KEY: 'a-key' }, ['codex'], 'Give the spec role a model from one of: openai,'],
  [{}, ['command'], 'Set FORGEGATE_ENGINE_COMMAND or FORGEGATE_ENGINE_COMMAND_SPEC'],
  [{ FORGEGATE_ENGINE_COMMAND: './agent' }, ['command'], 'starts with "./agent", which is not a program'],
  [{ FORGEGATE_ENGINE_COMMAND: 'not-executable' }, ['command'], 'which is not a program'],
  [{ FORGEGATE_ENGINE_READABLE: 'here' }, ['command'], "names here, which is not a folder's absolute path"],
  [{ FORGEGATE_ENGINE_IDLE_SECONDS: 'soon' }, ['command'], 'FORGEGATE_ENGINE_IDLE_SECONDS is "soon"'],
])('%j with %j is refused before anything starts', async (env, flags, message) => {
  expect(await playerOf('spec', env, flags).catch(describeError)).toContain(message);
});
