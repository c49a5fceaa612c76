// The command line and the hook as a plugin carries them.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { buildWeb } from './build-web.js';
import { HOOK_PARTS, hookEntry, START_HOOK } from './hook-entry.js';
import { addAssets, root, STANDALONE } from './standalone.js';

const LAUNCHER = `const [command] = process.argv.slice(2);
if (command === 'hook') ${START_HOOK};
else if (!['serve', 'worker', 'demo', 'eval'].includes(command)) await import('./main.js');
else {
  console.error(\`forgegate: A plugin's copy has no \${command}.\\nClone Forgegate, and run \\\`npm ci && npm link\\\` there.\`);
  process.exitCode = 2;
}
`;
// It has no extension, so it must read the same as a script and as a module.
const BIN = "#!/usr/bin/env node\nimport('../runtime/cli.js');\n";

/** The server and its database would be most of the size, and no skill uses them. */
const withoutServer = {
  name: 'without-server',
  setup: (bundler) =>
    bundler.onResolve({ filter: /^\.\/(serve|demo\/(demo|web|memory)|eval\/\w+)\.js$/ }, () => ({ external: true })),
};

/** Writes `runtime/` and `bin/` into an empty folder. */
export async function buildRuntime(folder) {
  const outdir = join(folder, 'runtime');
  // The default build of jsonc-parser loads its own parts in a way that no bundler can follow.
  const options = { ...STANDALONE, outdir, alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' } };
  const builds = await Promise.all([
    build({ ...options, entryPoints: { main: 'cli/main.ts', ...HOOK_PARTS }, plugins: [withoutServer] }),
    build(hookEntry(options)),
  ]);
  addAssets(outdir, builds);
  await buildWeb(join(outdir, 'package-files/dist/web'), ['shared']);
  const { version } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  writeFileSync(join(outdir, 'package-files/package.json'), `{ "version": "${version}" }\n`);
  writeFileSync(join(outdir, 'cli.js'), LAUNCHER);
  mkdirSync(join(folder, 'bin'));
  writeFileSync(join(folder, 'bin/forgegate'), BIN, { mode: 0o755 });
}
