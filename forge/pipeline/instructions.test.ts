import { commit, git, repositoryWith } from '../../test/support/project.js';
import { Repository } from '../git/repository.js';
import type { AgentRole } from '../model/roles.js';
import { parsePolicy } from '../policy/load.js';
import { instructionsFor } from './instructions.js';
import { shippedPrompt } from './role-prompt.js';

async function instructions(policy: string, ...roles: AgentRole[]): Promise<string[]> {
  const dir = repositoryWith({ 'p.md': '\uFEFF# Role: spec\r\n\r\nFrom the base.\r\n', 'empty.md': '\n' });
  commit(dir, { 'p.md': 'From the branch.', 'new.md': 'Not merged.' });
  const repo = await Repository.open(dir);
  const context = { repo, baseTip: git(dir, 'rev-parse', 'main'), policy: parsePolicy(policy), redact: String };
  try {
    return await Promise.all(roles.map((role) => instructionsFor(context, role)));
  } finally {
    await repo.close();
  }
}

test('a prompt is added to or replaced, from the base, and the heading and the shared rules stay', async () => {
  const policy =
    'roles: { spec: { prompt: { text: Write in French. } }, tester: { prompt: { file: p.md, mode: replace } } }';
  const [spec, tester, reviewer] = await instructions(policy, 'spec', 'tester', 'reviewer');
  const common = await shippedPrompt('common');
  expect(spec).toBe(`${await shippedPrompt('spec')}\n## From this repository\n\nWrite in French.\n\n${common}`);
  expect(tester).toMatch(/^# Role: tester\n\nFrom the base\.\n\n## What the controller requires\n/);
  expect(tester).not.toContain('## Method');
  expect(tester).toContain(common);
  expect(reviewer).toBe(`${await shippedPrompt('reviewer')}\n${common}`);
});

test.each([
  ['new.md', /`roles.reviewer.prompt.file` names new.md, which is missing/],
  ['empty.md', /is empty/],
])("a later role's prompt in %s stops the first role", async (file, message) => {
  await expect(instructions(`roles: { reviewer: { prompt: { file: ${file} } } }`, 'spec')).rejects.toThrow(message);
});

test('rules, scopes and regenerated files reach the roles that they concern', async () => {
  const policy = `
pathRules:
  deny: [{ paths: [db], text: Applied already. }]
  require: [{ paths: [src/api], text: Validate input., roles: [implementer] }]
  suggest: [{ paths: [test], text: Use tables., roles: [tester] }]
roles: { implementer: { scope: { add: [package.json] } } }
regenerate: [{ command: make lock, paths: [yarn.lock] }]`;
  const texts = [
    '`db`: "Applied already."',
    'Validate input.',
    'Use tables.',
    'match: `package.json`',
    '`yarn.lock`: by `make lock`',
  ];
  const prompts = await instructions(policy, 'tester', 'implementer', 'reviewer');
  expect(prompts.map((prompt) => texts.map((text) => Number(prompt.includes(text))))).toEqual([
    [1, 0, 1, 0, 1],
    [1, 1, 0, 1, 1],
    [1, 1, 0, 0, 1],
  ]);
});
