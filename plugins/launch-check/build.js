// Builds runtime/, or the folder given, which needs no node_modules: an agent installs a plugin by copying it.
import { copyFileSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const root = fileURLToPath(new URL('.', import.meta.url));
const outdir = resolve(process.argv[2] ?? join(root, 'runtime'));
if (existsSync(outdir) && readdirSync(outdir).length > 0 && !existsSync(join(outdir, 'main.js')))
  throw new Error(`${outdir} holds something other than a build, and would be emptied. Give a new folder.`);
rmSync(outdir, { recursive: true, force: true });

const shared = {
  absWorkingDir: root,
  bundle: true,
  minify: true,
  legalComments: 'none',
  platform: 'node',
  target: 'node20',
  metafile: true,
  logLevel: 'error',
};
const builds = await Promise.all([
  build({
    ...shared,
    entryPoints: ['src/main.ts'],
    outdir,
    format: 'esm',
    banner: {
      js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
    },
  }),
  // Playwright reads two files from the folder above its own, and is loaded only when there is a browser.
  build({
    ...shared,
    entryPoints: ['node_modules/playwright-core/index.js'],
    outfile: join(outdir, 'playwright/lib/index.cjs'),
    external: ['chromium-bidi', 'electron', 'fsevents', 'bufferutil', 'utf-8-validate'],
  }),
]);
const from = (path) => join(root, 'node_modules', path);
for (const file of ['package.json', 'browsers.json'])
  copyFileSync(from(`playwright-core/${file}`), join(outdir, 'playwright', file));
copyFileSync(from('axe-core/axe.min.js'), join(outdir, 'axe.min.js'));

const inputs = [...builds.flatMap(({ metafile }) => Object.keys(metafile.inputs)), 'node_modules/axe-core/'];
const packages = new Set(inputs.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
const notices = [...packages].sort().map((dir) => {
  const { name, version, license } = JSON.parse(readFileSync(join(root, dir, 'package.json'), 'utf8'));
  const files = readdirSync(join(root, dir)).filter((file) => /^licen[cs]e|notice/i.test(file));
  if (name === 'playwright-core') files.push('lib/utilsBundle.js.LICENSE');
  return [
    `${name} ${version} (${license})`,
    ...files.sort().map((file) => readFileSync(join(root, dir, file), 'utf8').trim()),
  ].join('\n\n');
});
writeFileSync(join(outdir, 'LICENSES.txt'), `${notices.join('\n\n---\n\n')}\n`);
