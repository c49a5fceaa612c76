import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { ForgeError } from './errors.js';
import WASM_MODULES from './wasm.json' with { type: 'json' };

const here = dirname(fileURLToPath(import.meta.url));

/** The Action and the plugins have no node_modules and no source tree, so they carry copies, up to one level above the code. */
function bundled(path: string): string | undefined {
  return [join(here, path), join(here, '..', path)].find((copy) => existsSync(copy));
}

/**
 * A file that ships with the package, by its path from the package's root. Outside the Action this module runs from
 * the source tree, `dist/` and `dist/check/`, and the root is two levels up at most.
 */
export function packageFile(path: string): string {
  const root =
    bundled('package-files') ??
    [join(here, '..'), join(here, '..', '..')].find((dir) => existsSync(join(dir, 'app.yml')));
  if (root === undefined || !existsSync(join(root, path))) {
    throw new ForgeError(`This copy of Forgegate lacks ${path}.`, 'Install it again.');
  }
  return join(root, path);
}

export function packageVersion(): string {
  return (JSON.parse(readFileSync(packageFile('package.json'), 'utf8')) as { version: string }).version;
}

/** The script that starts this copy's command line. */
export function launcherFile(): string {
  return bundled('cli.js') ?? packageFile('dist/cli.js');
}

export type WasmName = keyof typeof WASM_MODULES;

export function wasmFile(name: WasmName): string {
  const specifier = WASM_MODULES[name];
  return bundled(join('wasm', `${name}.wasm`)) ?? createRequire(import.meta.url).resolve(specifier);
}
