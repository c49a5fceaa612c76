import { join } from 'node:path';
import type { FileTree } from '../../model/files.js';
import { leaseTargetFolder } from './cargo-target.js';
import { install, requireToolchain } from './commands.js';
import type { Stack } from './stack.js';

/** A test attribute of any crate, or an example in the documentation. */
const HOLDS_TESTS = /#\[[\w:]*test\b|#\[cfg\(test\)\]|^\s*\/\/[/!]\s*```|doc\s*=\s*include_str!/m;

export const cargo: Stack = {
  name: 'Rust',
  runner: 'cargo test',
  programs: /(^|[\s;&|(])cargo\s/,

  async detect(files) {
    const manifest = await files.read('Cargo.toml');
    if (manifest === undefined || !(await hasTests(files))) return undefined;
    return /^\s*default-members\s*=/m.test(manifest) ? 'cargo test' : 'cargo test --workspace';
  },

  async prepare(site) {
    const { sandboxed } = site.context.runner;
    // Never the user's own folder, nor in the sandbox one that another copy's code could write.
    const target = sandboxed ? join(site.checkout.root, 'cargo-target', site.root) : leaseTargetFolder(site.checkout);
    const env = {
      CARGO_TARGET_DIR: target,
      CARGO_BUILD_BUILD_DIR: target,
      ...(sandboxed && { CARGO_HOME: join(site.checkout.root, 'cargo-home') }),
    };
    await requireToolchain('cargo --version', 'Rust with Cargo', site, env);
    return { env, failure: sandboxed && site.mayInstall ? await install('cargo fetch', site, env) : undefined };
  },
};

async function hasTests(files: FileTree): Promise<boolean> {
  const sources = files.paths.filter((path) => path.endsWith('.rs'));
  if (sources.some((path) => /(^|\/)tests\//.test(path))) return true;
  for (const path of sources) if (HOLDS_TESTS.test((await files.read(path)) ?? '')) return true;
  return false;
}
