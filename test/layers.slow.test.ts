import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageFile } from '../forge/model/assets.js';
import { exec } from './support/action.js';
import { tempDir } from './support/temp.js';

// dependency-cruiser passes when it can parse nothing, so its silence on our source counts only beside this.
test('the layering check can fail', async () => {
  const cwd = tempDir({
    'forge/model/a.ts': "import type { B } from '../gates/b.js';\nexport type A = B;\n",
    'forge/gates/b.ts': "import 'node:child_process';\nimport '../model/a.js';\nexport type B = string;\n",
  });
  copyFileSync(packageFile('.dependency-cruiser.cjs'), join(cwd, '.dependency-cruiser.cjs'));
  const { code, stdout } = await exec(packageFile('node_modules/.bin/depcruise'), ['forge'], { cwd });
  expect(code).toBe(3);
  for (const rule of ['layer-forge-model', 'no-cycles', 'only-git-and-sandbox-spawn']) expect(stdout).toContain(rule);
});
