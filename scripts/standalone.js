// What the Action's bundle and the plugins' runtime share: both run with no node_modules and no source tree.
import { copyFileSync, cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';
import { REQUIRE_BANNER } from './banner.js';

export const root = fileURLToPath(new URL('..', import.meta.url));

export const STANDALONE = {
  absWorkingDir: root,
  bundle: true,
  splitting: true,
  minify: true,
  legalComments: 'none',
  platform: 'node',
  format: 'esm',
  target: 'node20',
  banner: { js: REQUIRE_BANNER },
  metafile: true,
  logLevel: 'warning',
};

/** A thread is started from a file, so this one stands alone in every kind of build. */
export function buildQuickJsWorker(folder) {
  const outfile = join(folder, 'quickjs-worker.mjs');
  return buildSync({ ...STANDALONE, splitting: false, entryPoints: ['forge/capabilities/quickjs-worker.ts'], outfile });
}

/** Adds the prompts, the grammars, and the licences of all that `builds` took in. */
export function addAssets(outdir, builds) {
  writeFileSync(join(outdir, 'package.json'), '{ "type": "module" }\n');
  for (const folder of ['capabilities', 'forge/pipeline/roles', 'forge/policy/pipelines']) {
    cpSync(join(root, folder), join(outdir, 'package-files', folder), { recursive: true });
  }

  const worker = buildQuickJsWorker(join(outdir, 'package-files/dist'));
  const wasm = JSON.parse(readFileSync(join(root, 'forge/model/wasm.json'), 'utf8'));
  mkdirSync(join(outdir, 'wasm'));
  for (const [name, specifier] of Object.entries(wasm)) {
    copyFileSync(createRequire(import.meta.url).resolve(specifier), join(outdir, 'wasm', `${name}.wasm`));
  }

  const sources = [
    ...[...builds, worker].flatMap(({ metafile }) => Object.keys(metafile.inputs)),
    ...Object.values(wasm).map((specifier) => `node_modules/${specifier}`),
  ];
  writeFileSync(join(outdir, 'LICENSES.txt'), licenceNotices(sources));
}

/** A bundle redistributes the packages of these files, and their licences ask to go with them. */
export function licenceNotices(sources) {
  const packages = new Set(sources.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
  const notices = [...packages].sort().map((dir) => {
    const { name, version, license } = JSON.parse(readFileSync(join(root, dir, 'package.json'), 'utf8'));
    const file = readdirSync(join(root, dir))
      .sort()
      .find((entry) => /^licen[cs]e/i.test(entry));
    return `${name} ${version} (${license})\n\n${file ? readFileSync(join(root, dir, file), 'utf8').trim() : ''}\n`;
  });
  return notices.join('\n---\n\n');
}
