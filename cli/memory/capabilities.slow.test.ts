import { join } from 'node:path';
import { MILD, NAIVE, NAME, OUTLINE } from '../../test/support/capabilities.js';
import { forgegate, moveBase, repositoryWith } from '../../test/support/project.js';
import { tempDir } from '../../test/support/temp.js';

test('the commands take a function from its folder to another repository', async () => {
  const home = { HOME: tempDir() };
  const drafts = tempDir({
    [`${NAME}/run.js`]: NAIVE,
    [`${NAME}/capability.json`]: JSON.stringify(OUTLINE),
    'cases.json': JSON.stringify(MILD),
  });
  const [dir, other] = [repositoryWith({ 'a.txt': '' }), repositoryWith({ 'a.txt': '' })];
  const cli = (where: string, ...args: string[]) => forgegate(where, ['capabilities', ...args], home);
  const says = (code: number, text: string) => ({
    code,
    [code === 2 ? 'stderr' : 'stdout']: expect.stringContaining(text),
  });

  expect(await cli(dir, 'request', 'sort some numbers')).toMatchObject(says(2, 'No engine is set up'));
  expect(await cli(dir, 'submit', join(drafts, NAME))).toMatchObject(says(0, 'waits for adversarial ones'));
  expect(await cli(dir, 'challenge', NAME, join(drafts, 'cases.json'), '--by', 'reviewer')).toMatchObject(
    says(0, 'v2 is trusted'),
  );
  expect(await cli(dir, 'run', NAME, '--payload', 'a b')).toMatchObject(says(2, "needs JSON's quotes"));
  expect(await cli(dir, 'run', NAME, '--payload', '"a b"')).toMatchObject({ code: 0, stdout: '2\n' });
  expect(await cli(dir, 'drift')).toMatchObject(says(0, 'Replayed 10 cases of 2 versions; 0 drifted'));

  const { folder, signer } = JSON.parse((await cli(dir, 'export', NAME, '--out', tempDir(), '--json')).stdout);
  expect(await cli(other, 'import', folder)).toMatchObject(says(2, 'does not list'));
  moveBase(other, { '.github/forge.yml': `capabilities: { signers: [{ key: "${signer}" }] }` });
  expect(await cli(other, 'import', folder)).toMatchObject(says(0, 'waits for a person'));
  expect(await cli(other, 'approve', NAME, '--reason', 'Read it')).toMatchObject(says(0, 'v1 is trusted'));
  expect(await cli(other, 'report', NAME, '--payload', '"a  b"', '--expect', '2')).toMatchObject(
    says(0, 'gave 3, and is quarantined'),
  );
  expect((await cli(other, 'list')).stdout).toMatch(
    new RegExp(`^${NAME} +v1 +quarantined.*extract-error-codes +shipped`, 's'),
  );
  expect(await cli(other, 'show', NAME)).toMatchObject(says(0, '"a  b" must give 2'));
});

test('a program that plays the roles builds one, and can ask for its proofs', async () => {
  const given = tempDir({
    'run.js': NAIVE,
    'capability.json': JSON.stringify(OUTLINE),
    'adversarial.json': JSON.stringify(MILD),
  });
  const script = `cp ${given}/* .; if grep -q 'pass' "$FORGEGATE_FEEDBACK"; then submit done Written; else run_tests; fi`;
  const env = {
    HOME: tempDir(),
    FORGEGATE_ENGINE: 'command',
    FORGEGATE_ENGINE_COMMAND: `sh ${tempDir({ 'agent.sh': script })}/agent.sh`,
  };
  const args = ['capabilities', 'request', 'count words', '--payload', '"a b"', '--no-sandbox'];
  expect(await forgegate(repositoryWith({ 'a.txt': '' }), args, env)).toMatchObject({ code: 0, stdout: '2\n' });
});

test('the demo goes through the life cycle', async () => {
  const { code, stdout } = await forgegate(tempDir(), ['demo', '--memory', '--dir', 'demo']);
  expect([code, stdout]).toEqual([
    0,
    expect.stringMatching(/v1\.\n405\n.*is quarantined, and needs a repair.*v2\.\n450\n/s),
  ]);
});
