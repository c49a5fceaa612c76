// Builds Mission Control for the browser: the app that `serve` serves, and the evidence view that `--html` inlines.
import { copyFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { licenceNotices, root } from './standalone.js';

export async function buildWeb(outdir, entries = ['app', 'shared']) {
  const { metafile } = await build({
    absWorkingDir: root,
    entryPoints: entries.map((name) => `web/client/${name}.tsx`),
    outdir,
    bundle: true,
    minify: true,
    legalComments: 'none',
    jsx: 'automatic',
    target: 'es2022',
    metafile: true,
    logLevel: 'warning',
  });
  writeFileSync(join(outdir, 'LICENSES.txt'), licenceNotices(Object.keys(metafile.inputs)));
  if (!entries.includes('app')) return;
  for (const name of ['index.html', 'icon.svg']) copyFileSync(join(root, 'web/client', name), join(outdir, name));
}
