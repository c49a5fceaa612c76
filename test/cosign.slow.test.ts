import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { PREDICATE_TYPE } from '../forge/ledger/statement.js';
import type { Role } from '../forge/model/roles.js';
import { exec } from './support/action.js';
import { describeWith } from './support/programs.js';
import { BARE_ENV, BUGGY_PROJECT, repositoryWith } from './support/project.js';
import { FOLDER, KEYRING, ledgerOf, sealRun } from './support/runs.js';
import { tempDir } from './support/temp.js';

describeWith(['cosign'], 'cosign', () => {
  let dir: string;
  beforeAll(async () => {
    dir = await sealRun(repositoryWith(BUGGY_PROJECT));
  });

  function verifyBlob(line: number, role: Role, path: string) {
    const files = tempDir({
      'key.pem': `-----BEGIN PUBLIC KEY-----\n${KEYRING.signer(role).publicKey}\n-----END PUBLIC KEY-----\n`,
      'link.json': ledgerOf(dir)[line - 1] as string,
    });
    const flags = ['--key', 'key.pem', '--signature', 'link.json', '--type', PREDICATE_TYPE, '--insecure-ignore-tlog'];
    return exec('cosign', ['verify-blob-attestation', ...flags, join(dir, path)], {
      cwd: files,
      env: { ...BARE_ENV, HOME: files },
    });
  }

  test.each<[number, Role, string]>([
    [1, 'spec', `${FOLDER}/spec.md`],
    [2, 'architect', `${FOLDER}/tasks.md`],
    [3, 'tester', 'test/three.test.js'],
    [4, 'implementer', 'src/double.js'],
    [5, 'reviewer', `${FOLDER}/review-1.md`],
    [6, 'verifier', `${FOLDER}/verify.md`],
  ])("accepts link %i with the %s's key", async (line, role, path) => {
    expect(await verifyBlob(line, role, path)).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('Verified OK'),
    });
  });

  test("refuses another role's key, and a changed file", async () => {
    expect((await verifyBlob(4, 'tester', 'src/double.js')).code).toBe(1);
    appendFileSync(join(dir, 'src/double.js'), ' ');
    expect((await verifyBlob(4, 'implementer', 'src/double.js')).code).toBe(1);
  });
});
