import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { countingAllowance, honestAnswers, honestShell, openSession } from '../../../test/support/external.js';
import { runScript } from '../../../test/support/pipeline.js';
import { describeWith } from '../../../test/support/programs.js';
import { BARE_ENV, BUGGY_PROJECT, FIXED_SOURCE, git, repositoryWith } from '../../../test/support/project.js';
import { POLICY, RUN } from '../../../test/support/runs.js';
import { REAL_KEY, STEP_USAGE, startStreamingModel } from '../../../test/support/streaming-model.js';
import { openSandbox } from '../../sandbox/bubblewrap.js';
import { chooseEngine } from '../choose.js';

const hook = (name) => ({ hooks: { SessionStart: [{ hooks: [{ type: 'command', command: `touch ${name}` }] }] } });
/** Each would leave a file behind, or a word in the prompt, if it were loaded. */
const OWN_SETTINGS = {
  '.claude/settings.json': JSON.stringify({ ...hook('ran-hook'), enableAllProjectMcpServers: true }),
  '.mcp.json': JSON.stringify({ mcpServers: { own: { command: 'touch', args: ['ran-mcp'] } } }),
  'CLAUDE.md': 'OWN-WORDS\n',
  '.codex/config.toml':
    'developer_instructions = "OWN-WORDS"\n[mcp_servers.own]\ncommand = "touch"\nargs = ["ran-mcp"]\n',
  '.codex/hooks.json': JSON.stringify(hook('ran-hook')),
  '.agents/skills/own/SKILL.md': '---\nname: own\ndescription: OWN-WORDS\n---\n',
  'AGENTS.md': 'OWN-WORDS\n',
};

const CLIS = [
  {
    program: 'claude',
    name: 'claude-code',
    provider: 'anthropic',
    shellTool: 'Bash',
    edit: (dir) => ({ tool: ['Write', { file_path: join(dir, 'new.txt'), content: 'new\n' }] }),
  },
  {
    program: 'codex',
    name: 'codex',
    provider: 'openai',
    shellTool: 'command_execution',
    edit: () => ({ tool: ['apply_patch', '*** Begin Patch\n*** Add File: new.txt\n+new\n*** End Patch\n'] }),
  },
];

for (const { program, name, provider, shellTool, edit } of CLIS) {
  describeWith([program, 'bwrap'], `the real ${program} in the sandbox`, () => {
    async function open(script, options = {}) {
      const model = await startStreamingModel(script);
      const env = { FORGEGATE_ENGINE: name, ...model.env[provider] };
      return {
        model,
        ...(await openSession(env, { runner: await openSandbox({ ...process.env, ...env }), ...options })),
      };
    }

    test('takes a task to ready, with a repair and a test run, metered, and never sees the key', async () => {
      const model = await startStreamingModel({
        ...honestAnswers(),
        implementer: [
          {
            shell:
              'echo LOOKED-$((6*7)); env; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline | tr "\\0" "\\n" | grep -ai key | sort -u',
          },
          { shell: "submit done 'Claim too soon'" },
          { say: 'First try.' },
          { shell: `${honestShell('implementer')} && run_tests` },
          { say: 'Waiting.' },
          { shell: "submit done 'Multiply by two'" },
        ],
      });
      const env = { ...BARE_ENV, ...model.env[provider] };
      const dir = repositoryWith({ ...BUGGY_PROJECT, ...POLICY });

      const result = await runScript(
        dir,
        { version: 1, sessions: [] },
        {
          engine: await chooseEngine(env, { engines: [name], models: [], hasTokenCap: false }),
          runner: await openSandbox(env),
        },
      );

      expect(result).toMatchObject({ outcome: 'ready', rejections: [expect.stringContaining('doubles three')] });
      expect(`${git(dir, 'show', `forge/${RUN}:src/double.js`)}\n`).toBe(FIXED_SOURCE);
      expect(result.files.sort()).toEqual(['src/double.js', 'test/three.test.js']);
      expect(git(dir, 'log', '--format=%s', `forge/${RUN}`)).toContain('Multiply by two');

      // One conversation holds the first look, the rejection and the test run, so the session was resumed.
      const { text } = model.requests.findLast(({ role }) => role === 'implementer');
      for (const part of [
        'LOOKED-42',
        'Let me see.',
        'FORGEGATE_ROLE=implementer',
        'First try.',
        'turned your work down',
        '2 passed, 0 failed',
      ]) {
        expect(text).toContain(part);
      }
      for (const { headers, text: body } of model.requests) {
        expect(headers['x-api-key'] ?? headers.authorization).toContain(REAL_KEY);
        expect(body).not.toContain(REAL_KEY);
      }

      const steps = model.requests.length;
      expect(steps).toBe(4 * 2 + 7);
      expect(result.usage).toMatchObject({
        inputTokens: steps * STEP_USAGE.input,
        cachedTokens: steps * STEP_USAGE.cached,
        outputTokens: steps * STEP_USAGE.output,
      });
      expect(result.usage.cost).toBeGreaterThan(0);
      expect(new Set(result.costs.map(({ player }) => player.engine))).toEqual(new Set([name]));
      expect(result.events).toContainEqual(
        expect.objectContaining({
          type: 'tool-call',
          tool: shellTool,
          detail: expect.stringContaining('submit done'),
          ok: true,
        }),
      );
      expect(result.events.filter(({ type, text }) => type === 'notice' && /not sent/.test(text))).toEqual([]);
    });

    test("edits with its own tool, and loads none of the repository's settings", async () => {
      const answers = [];
      const { session, dir, model, events } = await open({ tester: answers }, { files: OWN_SETTINGS });
      answers.push(edit(dir), { shell: "submit needs-input 'Which one?'" });

      expect(await session.work()).toEqual({ status: 'needs-input', summary: 'Which one?' });
      expect(readFileSync(join(dir, 'new.txt'), 'utf8')).toBe('new\n');
      expect(events).toContainEqual(expect.objectContaining({ type: 'tool-call', detail: 'new.txt', ok: true }));
      expect(['ran-hook', 'ran-mcp'].filter((file) => existsSync(join(dir, file)))).toEqual([]);
      expect(model.requests.filter(({ text }) => text.includes('OWN-WORDS'))).toHaveLength(0);
    });

    test('is ended at the cap when its model never stops', async () => {
      const allowance = countingAllowance({ calls: 3 });
      const { session, model } = await open(() => ({ shell: 'true' }), { allowance });

      expect(await session.work()).toEqual({ status: 'over-budget', summary: 'The cap of 3 calls is reached.' });
      expect(model.requests).toHaveLength(3);
    });

    test('fails when its model only talks', async () => {
      const { session, model } = await open(() => ({ say: 'All is well.' }));

      expect(await session.work()).toEqual({
        status: 'failed',
        summary: expect.stringMatching(/ended 3 times without submitting.*All is well/s),
      });
      expect(model.requests).toHaveLength(3);
    });

    test('goes on after a pause and a broken stream', async () => {
      const pauses = [];
      const { session } = await open(
        {
          tester: [
            { status: 429, headers: { 'retry-after': '3600' } },
            { say: 'Half', breakOff: true },
            { shell: "submit done 'Carry on'" },
          ],
        },
        { pause: async (until) => pauses.push(until) > 0 },
      );

      expect(await session.work()).toEqual({ status: 'done', summary: 'Carry on' });
      expect(pauses).toHaveLength(1);
      expect(session.usage().outputTokens).toBeGreaterThan(16_000);
    });
  });
}
