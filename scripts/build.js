// Builds the CLI into dist/. Each command becomes a chunk that loads on demand.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { REQUIRE_BANNER } from './banner.js';
import { buildWeb } from './build-web.js';
import { HOOK_PARTS, hookEntry, START_HOOK } from './hook-entry.js';
import { buildQuickJsWorker } from './standalone.js';

/** Every check loads these, and as hundreds of small files they would be most of its start-up time. */
const INLINED = ['commander', 'markdown-it', 'picomatch', 'saxes', 'semver', 'smol-toml', 'unbash', 'yaml', 'zod'];

/**
 * Code is cut into a chunk for each set of commands that share it, and every chunk costs start-up time. So `check`,
 * which runs most often, gets a build of its own.
 */
const withoutOtherCommands = {
  name: 'without-other-commands',
  setup(bundler) {
    bundler.onResolve({ filter: /^\.\// }, ({ path, kind, resolveDir }) =>
      kind === 'dynamic-import' && resolveDir === resolve('cli') && !['./check.js', './html.js'].includes(path)
        ? { external: true }
        : undefined,
    );
  },
};

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
rmSync('dist', { recursive: true, force: true });
const options = {
  entryPoints: { main: 'cli/main.ts' },
  bundle: true,
  splitting: true,
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  external: Object.keys(JSON.parse(readFileSync('package.json', 'utf8')).dependencies).filter(
    (name) => !INLINED.includes(name),
  ),
  banner: { js: REQUIRE_BANNER },
  platform: 'node',
  format: 'esm',
  target: 'node20',
  logLevel: 'warning',
};
await Promise.all([
  buildWeb(resolve('dist/web')),
  build({ ...options, outdir: 'dist' }),
  build({ ...options, outdir: 'dist/check', plugins: [withoutOtherCommands] }),
  build({ ...options, outdir: 'dist', entryPoints: HOOK_PARTS, chunkNames: 'hook/[name]-[hash]' }),
  build(hookEntry({ ...options, outdir: 'dist' })),
]);
buildQuickJsWorker(resolve('dist'));
const launcher = `#!/usr/bin/env node
if (process.argv[2] === 'hook') ${START_HOOK};
else await import(process.argv[2] === 'check' ? './check/main.js' : './main.js');
`;
writeFileSync('dist/cli.js', launcher, { mode: 0o755 });
