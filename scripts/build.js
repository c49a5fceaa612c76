// Builds the CLI into dist/. Each command becomes a chunk that loads on demand.
import { chmodSync, readFileSync, rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { REQUIRE_BANNER } from './banner.js';

/** Every check loads these, and as hundreds of small files they would be most of its start-up time. */
const INLINED = ['commander', 'markdown-it', 'picomatch', 'saxes', 'semver', 'smol-toml', 'unbash', 'yaml', 'zod'];

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
rmSync('dist', { recursive: true, force: true });
await build({
  entryPoints: { cli: 'cli/main.ts' },
  outdir: 'dist',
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
});
chmodSync('dist/cli.js', 0o755);
