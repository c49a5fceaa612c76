import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { WORKFLOWS } from '../github/comment-workflows.js';
import { BUGGY_PROJECT, forgegate, repositoryWith } from '../test/support/project.js';
import { SECRET } from '../test/support/runs.js';
import { tempDir } from '../test/support/temp.js';
import { signingKeys } from './key-files.js';

const written = (dir: string) => readdirSync(join(dir, '.github/workflows')).sort();
const read = (dir: string, path: string) => readFileSync(join(dir, path), 'utf8');

test('with no server, only the run job has secrets, no job checks anything out, and the steps are commands', async () => {
  const [dir, HOME] = [repositoryWith(BUGGY_PROJECT), tempDir()];
  const { stdout } = await forgegate(dir, ['init', '--no-server'], { HOME });
  const text = read(dir, WORKFLOWS.runs);
  const withSecrets = Object.entries(parse(text).jobs).filter(([, job]) => JSON.stringify(job).includes('secrets.'));

  expect(written(dir)).toEqual(['forgegate-runs.yml', 'forgegate.yml']);
  expect(withSecrets.map(([name]) => name)).toEqual(['run']);
  expect(text).not.toContain('actions/checkout');
  expect(stdout).toContain(`1. In ${WORKFLOWS.check} and ${WORKFLOWS.runs}, replace YOUR_ORG`);
  expect(stdout).toContain(`gh secret set FORGEGATE_SECRET < ${HOME}/.config/forgegate/operator-secret\n`);
  expect(stdout).toContain('Allow GitHub Actions to create and approve pull requests');

  await forgegate(dir, ['init'], { HOME });
  expect(written(dir)).toEqual(['forgegate-runs.yml', 'forgegate.yml']);
});

test("a later --no-server keeps every file, and follows the check's Action and the policy's label", async () => {
  const dir = repositoryWith({ ...BUGGY_PROJECT, '.github/forge.yml': `pipeline: { label: "bot's job" }\n` });
  const env = { FORGEGATE_SECRET: SECRET };
  await forgegate(dir, ['init', '--action', 'acme/forgegate@v1'], env);
  const before = [WORKFLOWS.check, WORKFLOWS.waive].map((path) => read(dir, path));
  expect(Object.keys(parse(before[0] as string).on)).toEqual(['pull_request', 'merge_group']);
  expect(before[1]).not.toMatch(/actions\/checkout|secrets\./);

  const { stdout } = await forgegate(dir, ['init', '--no-server'], env);
  const { jobs } = parse(read(dir, WORKFLOWS.runs));
  expect([WORKFLOWS.check, WORKFLOWS.waive].map((path) => read(dir, path))).toEqual(before);
  expect(jobs.read.steps[0].uses).toBe('acme/forgegate@v1');
  expect(jobs.read.if).toContain("github.event.label.name == 'bot''s job'");
  expect(stdout).toContain(`1. Delete ${WORKFLOWS.waive}`);
  expect(stdout).toContain(String.raw`gh label create 'bot'\''s job'`);
  expect(stdout).not.toContain(SECRET);
});

test('--personal lists the key that a first run by hand will sign with, in a new policy or for an old one', async () => {
  const env = { HOME: tempDir(), FORGEGATE_SECRET: SECRET };
  const [fresh, old] = [repositoryWith(BUGGY_PROJECT), repositoryWith(BUGGY_PROJECT)];
  await forgegate(fresh, ['init', '--personal'], env);
  const { publicKey } = (await signingKeys({ HOME: env.HOME })).signer('tester');
  expect(parse(read(fresh, '.github/forge.yml')).keys.at(-1)).toEqual({ role: 'any', key: publicKey });
  expect((await forgegate(fresh, ['init', '--personal'], env)).stdout).toContain('which lists your keys');

  await forgegate(old, ['init'], env);
  const { stdout } = await forgegate(old, ['init', '--personal'], env);
  expect(stdout).toContain(`keys:\n  - role: any\n    key: ${publicKey}\n`);
});
