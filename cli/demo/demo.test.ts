import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { packageFile } from '../../forge/model/assets.js';
import { exec } from '../../test/support/action.js';
import { findProgram } from '../../test/support/programs.js';
import { checked, forgegate, git } from '../../test/support/project.js';
import { tempDir } from '../../test/support/temp.js';

test('the demo needs only Node, git and the shell, and leaves a repository that check verifies', async () => {
  const [dir, bin] = [tempDir(), tempDir()];
  for (const name of ['node', 'git', 'sh', 'mkdir', 'mktemp'])
    symlinkSync(findProgram(name) as string, join(bin, name));
  const { code, stdout, stderr } = await exec(packageFile('dist/cli.js'), ['demo', '--dir', dir], {
    env: { PATH: bin, HOME: tempDir() },
  });
  expect([code, stderr]).toEqual([0, '']);

  const [story, tampering] = stdout.split('tampers with a copy');
  expect(story).toMatch(
    /^Only the model's replies are scripted.*RED tests.*GREEN implement.*RED review.*GREEN fix.*PASS \(1 verified run, scripted model, strict\)/s,
  );
  expect(tampering).toMatch(/attestation\/altered-commit.*pass {2}done.*fail {2}attestation.*FAIL/s);

  expect(git(dir, 'status', '--short', '--branch')).toMatch(/^## forge\/42-[\w-]+$/);
  const { verdict } = await checked(dir);
  expect(verdict).toMatchObject({
    verdict: 'pass',
    evidence: { runs: [{ trust: 'verified', players: [{ scripted: true }] }] },
  });

  // There, origin/HEAD is the run's own branch.
  const clone = tempDir();
  git(clone, 'clone', '--quiet', dir, '.');
  const { stdout: json } = await forgegate(clone, ['check', '--gate', 'attestation', '--json']);
  expect(JSON.parse(json).evidence.runs).toMatchObject([{ trust: 'verified' }]);
});
