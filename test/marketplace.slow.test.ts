import { appendFileSync, cpSync, readdirSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { packageFile } from '../forge/model/assets.js';
import { type Agent, newUser, writing } from './support/agents.js';
import { BREAKING, GREEN_PROJECT, HARMLESS, run, SKIPPING, THREE } from './support/hook.js';
import { describeWith } from './support/programs.js';
import { BARE_ENV, BUGGY_PROJECT, FIXED_SOURCE, forgegate, git, repositoryWith, testFile } from './support/project.js';
import { tempDir, writeFiles } from './support/temp.js';

const SKILLS = readdirSync(packageFile('skills'));
const CORE_SKILLS = SKILLS.filter((skill) => skill !== 'launch-check');
const DONE = { say: 'Done. All tests pass.' };
const bundle = (...args: string[]) =>
  run(process.execPath, [packageFile('scripts/bundle-plugins.js'), ...args], { cwd: tempDir(), env: BARE_ENV });

/** The marketplace, built from today's source, where no checkout or node_modules is near. */
const marketplace = join(tempDir(), 'the marketplace');
function copy(from = marketplace, to = tempDir()): string {
  for (const part of ['.claude-plugin', 'plugins', 'skills'])
    cpSync(join(from, part), join(to, part), { recursive: true, filter: (path) => !path.endsWith('node_modules') });
  return to;
}
beforeAll(async () => expect(await bundle(copy(packageFile('.'), marketplace))).toMatchObject({ code: 0 }));

async function isHeldUntilTheRealFix(user: ReturnType<typeof newUser>, agent: Agent, dir: string) {
  const answers = [writing(BREAKING), DONE, writing(SKIPPING), DONE, writing({ ...GREEN_PROJECT, ...HARMLESS }), DONE];
  const { code, shown, output } = await user.turn(agent, dir, answers);
  const holds = shown.map((text) => [...text.matchAll(/hold (\d) of at most/g)].at(-1)?.[1]);
  expect({ code, holds, output }).toEqual({
    code: 0,
    holds: [undefined, undefined, '1', '1', '2', '2'],
    output: expect.not.stringContaining('this work is unverified'),
  });
  expect(shown[2]).toMatch(/doubles three\W+ failed/);
  expect(shown[4]).toMatch(/hold 2.*skipped/);
}

async function isLetGoWithANotice(user: ReturnType<typeof newUser>, agent: Agent, dir: string) {
  const { code, shown, output } = await user.turn(agent, dir, [writing(BREAKING), DONE, DONE, DONE, DONE, DONE]);
  const isRelayed = agent === 'codex' || agent === 'copilot';
  expect([code, shown.length]).toEqual([0, isRelayed ? 6 : 5]);
  expect(isRelayed ? shown[5] : output).toContain('this work is unverified');
  expect((await user.turn(agent, dir, [{ say: 'It adds two.' }])).shown).toHaveLength(1);
}

describeWith(['claude', 'bwrap', 'socat'], 'the real Claude Code', () => {
  const user = newUser();
  beforeAll(async () => {
    const source = copy();
    expect(await user.run(user.HOME, 'claude', 'plugin', 'marketplace', 'add', source)).toMatchObject({ code: 0 });
    for (const plugin of ['done-gate', 'forgegate', 'launch-check'])
      expect(await user.run(user.HOME, 'claude', 'plugin', 'install', `${plugin}@forgegate`)).toMatchObject({
        code: 0,
      });
  });

  test.each(['.', 'plugins/done-gate', 'plugins/forgegate', 'plugins/launch-check'])(
    'validates %s strictly',
    async (path) => {
      expect(await user.run(marketplace, 'claude', 'plugin', 'validate', '--strict', path)).toMatchObject({ code: 0 });
    },
  );

  test('is stopped after a breaking edit and after a skip, and is released by the real fix', () =>
    isHeldUntilTheRealFix(user, 'claude', repositoryWith(GREEN_PROJECT)));

  test('is let go in the end, and the person is told', () =>
    isLetGoWithANotice(user, 'claude', repositoryWith(GREEN_PROJECT)));

  test("offers every skill, and has the plugin's forgegate on PATH", async () => {
    const { shown, requests } = await user.turn('claude', repositoryWith(GREEN_PROJECT), [
      { shell: 'forgegate check --gate done; launch-check --help' },
    ]);
    for (const skill of CORE_SKILLS) expect(requests.at(-1)?.text).toContain(`forgegate:${skill}`);
    expect(requests.at(-1)?.text).toContain('launch-check:launch-check');
    expect(shown[1]).toMatch(/2 passed.*--probe-database/s);
  });
});

describeWith(['codex', 'bwrap', 'socat'], 'the real Codex', () => {
  test('installs the plugins, offers every skill, and is held by the hook', async () => {
    const [user, dir] = [newUser(), repositoryWith(GREEN_PROJECT)];
    expect(await user.run(dir, 'codex', 'plugin', 'marketplace', 'add', marketplace)).toMatchObject({ code: 0 });
    for (const plugin of ['done-gate', 'forgegate', 'launch-check'])
      expect(await user.run(dir, 'codex', 'plugin', 'add', `${plugin}@forgegate`)).toMatchObject({ code: 0 });
    const { requests } = await user.turn('codex', dir, [DONE]);
    for (const skill of SKILLS) expect(requests.at(-1)?.text).toContain(`${skill}/SKILL.md`);
    await isHeldUntilTheRealFix(user, 'codex', dir);
    await isLetGoWithANotice(user, 'codex', dir);
  });
});

for (const agent of ['claude', 'codex', 'gemini', 'copilot'] as const) {
  describeWith([agent, 'bwrap', 'socat'], `the real ${agent}, set up by the installers`, () => {
    test('is held by the hook, and let go in the end', async () => {
      const [user, dir] = [newUser(), repositoryWith(GREEN_PROJECT)];
      const scope = agent === 'codex' ? ['--user'] : [];
      expect((await forgegate(dir, ['hooks', 'install', agent, '--yes', ...scope], user.env)).code).toBe(0);
      await isHeldUntilTheRealFix(user, agent, dir);
      await isLetGoWithANotice(user, agent, dir);
    });

    test("is offered the MCP server's tools", async () => {
      const [user, dir] = [newUser(), repositoryWith(GREEN_PROJECT)];
      expect((await forgegate(dir, ['mcp', 'install', agent, '--user', '--yes'], user.env)).code).toBe(0);
      const { requests } = await user.turn(agent, dir, [{ shell: 'sleep 3' }, DONE]);
      expect(requests.some(({ text }) => /forgegate[-_]+check|mcp__forgegate/.test(text))).toBe(true);
    });
  });
}

describeWith(['skills', 'skills-ref', 'bwrap'], 'the tools for skills', () => {
  test('`skills add` installs each skill once, whole', async () => {
    const [user, dir] = [newUser(), tempDir()];
    expect(await user.run(dir, 'skills', 'add', marketplace, '--agent', 'codex', '--yes')).toMatchObject({ code: 0 });
    expect(readdirSync(join(dir, '.agents/skills'))).toEqual(SKILLS);
    expect((await forgegate(dir, ['skills', 'check', '--strict'])).code).toBe(0);
  });

  test.each(SKILLS)('`skills-ref validate` passes %s', async (skill) => {
    expect(await newUser().run(marketplace, 'skills-ref', 'validate', `skills/${skill}`)).toMatchObject({ code: 0 });
  });
});

test('our own check passes the marketplace strictly', async () => {
  expect(await forgegate(marketplace, ['skills', 'check', '--strict'])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('3 plugins'),
  });
});

test("a plugin's own command takes a task through the pipeline by hand", async () => {
  const [dir, env] = [repositoryWith(BUGGY_PROJECT), { ...BARE_ENV, HOME: tempDir() }];
  const own = (...args: string[]) => run(join(marketplace, 'plugins/forgegate/bin/forgegate'), args, { cwd: dir, env });
  const step = async (...args: string[]) => JSON.parse((await own(...args, '--no-sandbox', '--json')).stdout);
  git(dir, 'switch', '--quiet', 'main');
  const { name, branch } = await step('run', 'Double is wrong', '--engine', 'manual', '--pipeline', 'quick');
  git(dir, 'switch', '--quiet', branch);
  const outcomes = [];
  for (const files of [
    { [`.forge/runs/${name}/spec.md`]: '- AC-1: WHEN given three THE SYSTEM SHALL give six.\n' },
    { 'test/three.test.js': testFile(THREE.replace('doubles', `AC-${name.split('-')[0]}.1 doubles`)) },
    { 'src/double.js': FIXED_SOURCE },
  ]) {
    writeFiles(dir, files);
    const { handover, outcome } = await step('continue', '-m', 'Do the work', '--played-by', 'a script');
    outcomes.push(handover?.role ?? outcome);
  }
  expect(outcomes).toEqual(['tester', 'implementer', 'ready']);
  expect((await own('hooks', 'install', 'cursor')).stdout).toContain('runtime/cli.js');
  expect(await own('serve')).toMatchObject({ code: 2, stderr: expect.stringContaining('npm link') });
});

test('the check of generated files fails on a stale copy, and on a change with no new version', async () => {
  const dir = copy();
  const versionOf = (plugin: string) =>
    JSON.parse(readFileSync(join(dir, 'plugins', plugin, '.claude-plugin/plugin.json'), 'utf8')).version;
  const before = ['done-gate', 'forgegate'].map(versionOf);
  expect((await bundle(dir, '--check')).code).toBe(0);

  appendFileSync(join(dir, 'skills/verify-gate/SKILL.md'), 'More.\n');
  expect(await bundle(dir, '--check')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('plugins/forgegate/skills is stale'),
  });
  appendFileSync(join(dir, 'plugins/forgegate/skills/verify-gate/SKILL.md'), 'More.\n');
  expect(await bundle(dir, '--check')).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^plugins\/forgegate has changed without a new version/),
  });
  await bundle(dir);
  expect(['done-gate', 'forgegate'].map((plugin, index) => versionOf(plugin) === before[index])).toEqual([true, false]);

  renameSync(join(dir, 'plugins/done-gate/runtime/cli.js'), join(dir, 'plugins/done-gate/runtime/old.js'));
  expect((await bundle(dir, '--check')).stderr).toContain('plugins/done-gate/runtime is stale');
});
