import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { tempDir } from '../../test/support/temp.js';
import { openSandbox } from './bubblewrap.js';

const FIX = expect.stringMatching(/apt install bubblewrap.*AppArmor.*--no-sandbox/);

test('without bwrap, says how to get it', async () => {
  await expect(openSandbox({ PATH: tempDir() })).rejects.toMatchObject({
    message: 'There is no sandbox: bwrap is not on PATH.',
    fix: FIX,
  });
});

test.each([
  ['is refused its namespaces', 'echo "bwrap: setting up uid map: Permission denied" >&2; exit 1', 'uid map'],
  ['runs nothing', 'exit 0', 'ran nothing'],
])('a bwrap that %s is no sandbox', async (_how, script, cause) => {
  const bin = tempDir({ bwrap: `#!/bin/sh\n${script}`, prlimit: `#!/bin/sh\n${script}` });
  for (const name of ['bwrap', 'prlimit']) chmodSync(join(bin, name), 0o755);
  await expect(openSandbox({ PATH: bin })).rejects.toMatchObject({ message: expect.stringContaining(cause), fix: FIX });
});
