// Runs one benchmark from bench/, against a fresh build. Node 20 cannot run TypeScript, so it is bundled first.
import { existsSync } from 'node:fs';
import { build } from 'esbuild';
import './build.js';

const [name] = process.argv.slice(2);
if (!existsSync(`bench/${name}.ts`)) throw new Error('Name a benchmark in bench/, as in `npm run bench -- startup`.');
// Two levels below the root, from where it finds the package's files and dependencies.
const outfile = 'node_modules/.forgegate-bench/bench.mjs';
await build({
  entryPoints: [`bench/${name}.ts`],
  outfile,
  bundle: true,
  packages: 'external',
  platform: 'node',
  format: 'esm',
});
await import(`../${outfile}`);
