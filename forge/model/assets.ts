import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { ForgeError } from './errors.js';
import WASM_MODULES from './wasm.json' with { type: 'json' };

const here = dirname(fileURLToPath(import.meta.url));

/**
 * A file that ships with the package, by its path from the package's root. This module runs from the source
 * tree, from `dist/`, `dist/check/` and `action/dist/`, and the root is two levels up at most.
 */
export function packageFile(path: string): string {
  const root = [join(here, '..'), join(here, '..', '..')].find((dir) => existsSync(join(dir, 'app.yml')));
  if (root === undefined || !existsSync(join(root, path))) {
    throw new ForgeError(`This copy of Forgegate lacks ${path}.`, 'Install it again.');
  }
  return join(root, path);
}

export type WasmName = keyof typeof WASM_MODULES;

/** The Action has no node_modules, so its bundle carries copies in `wasm/`. */
export function wasmFile(name: WasmName): string {
  const specifier = WASM_MODULES[name];
  const bundled = join(here, 'wasm', specifier.slice(specifier.lastIndexOf('/') + 1));
  return existsSync(bundled) ? bundled : createRequire(import.meta.url).resolve(specifier);
}
