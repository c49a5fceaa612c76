import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import type { CommandEvent } from '../../model/events.js';
import { isWithin } from '../../sandbox/paths.js';
import type { CommandResult } from '../../sandbox/runner.js';
import { readText } from '../disk.js';
import { tryManifest } from '../manifest.js';
import { foldersUpFrom } from '../project.js';
import { textCleaner } from '../reports/portable.js';
import { RUNNERS } from '../runners/registry.js';
import type { TestRunner } from '../runners/runner.js';
import type { Checkout, RunContext } from '../types.js';
import type { Program, Script } from './program.js';
import { SCRATCH, scriptFile } from './scratch.js';
import { quote } from './words.js';

export interface Execution {
  purpose: CommandEvent['purpose'];
  checkout: Checkout;
  readable: readonly string[];
  timeoutMs: number;
  env?: Readonly<Record<string, string>>;
  pathPrefix?: readonly string[];
  network?: boolean;
}

const SCRIPT_ENV = {
  CI: 'true',
  // A checkout may share its git settings with the user's repository, where Husky would install hooks.
  HUSKY: '0',
  // pnpm would take a reused install for a broken one, and repair it through the links.
  pnpm_config_verify_deps_before_run: 'false',
};

/** Announces and runs a program. `scratch` is a new folder that holds its scripts and its runners' reports. */
export async function execute(
  program: Program,
  { purpose, checkout, env, pathPrefix = [], ...limits }: Execution,
  context: RunContext,
): Promise<CommandResult & { scratch: string }> {
  const scratch = mkdtempSync(join(checkout.root, `${purpose}-`));
  for (const [index, script] of program.scripts.entries()) {
    writeFileSync(join(scratch, scriptFile(index)), render(script, scratch, checkout));
  }
  for (const [number, use] of program.runners.entries()) {
    const runner: TestRunner = RUNNERS[use.runner];
    const files = runner.supportFiles?.({ dir: join(checkout.dir, use.dir), number }) ?? {};
    for (const [name, text] of Object.entries(files)) {
      mkdirSync(dirname(join(scratch, name)), { recursive: true });
      writeFileSync(join(scratch, name), text);
    }
  }
  const cwd = join(checkout.dir, program.dir);
  const bins = foldersUpFrom(program.dir).map((folder) => join(checkout.dir, folder, 'node_modules', '.bin'));
  const restore = pinScripts(program, checkout);
  const shell = program.scripts[program.entry]?.shell ?? 'sh';

  context.onEvent({ type: 'command', purpose, command: program.display });
  try {
    const result = await context.runner.run({
      ...limits,
      script: `${quote(shell)} ${quote(join(scratch, scriptFile(program.entry)))}`,
      cwd,
      writable: checkout.root,
      env: { ...SCRIPT_ENV, INIT_CWD: cwd, ...env },
      pathPrefix: [...bins, ...pathPrefix],
      signal: context.signal,
    });
    return { ...result, output: textCleaner({ checkout, readable: limits.readable })(result.output), scratch };
  } finally {
    restore();
  }
}

/** The preamble shares the script's first line, so that the shell's line numbers stay true. */
function render(script: Script, scratch: string, checkout: Checkout): string {
  const preamble = [`${SCRATCH}=${quote(scratch)}`];
  if (script.package !== undefined) {
    const dir = join(checkout.dir, script.package.dir);
    const manifestPath = join(dir, 'package.json');
    const { name = '', version = '' } = tryManifest(readText(manifestPath)) ?? {};
    const env = {
      npm_package_name: name,
      npm_package_version: version,
      npm_package_json: manifestPath,
      ...script.package.env,
    };
    const bins = foldersUpFrom(script.package.dir).map((folder) => join(checkout.dir, folder, 'node_modules', '.bin'));
    preamble.push(
      `cd ${quote(dir)} || exit`,
      `export PATH=${quote(bins.join(delimiter))}"${delimiter}$PATH"`,
      ...Object.entries(env).map(([key, value]) => `export ${key}=${quote(value)}`),
    );
  }
  return `${preamble.join('; ')}; ${script.text}\n`;
}

/** Puts the plan's scripts into each package.json that differs. Returns a function that undoes it. */
function pinScripts({ pinnedScripts = {} }: Program, checkout: Checkout): () => void {
  const originals = new Map<string, string>();
  const replace = (path: string, text: string): void => {
    // The path is the checkout's to choose, and this runs outside the sandbox: never write through a link.
    if (readText(path) === undefined || !isWithin(realpathSync(checkout.dir), realpathSync(path))) return;
    rmSync(path);
    writeFileSync(path, text, { flag: 'wx' });
  };
  for (const [dir, scripts] of Object.entries(pinnedScripts)) {
    const path = join(checkout.dir, dir, 'package.json');
    const text = readText(path);
    const current = tryManifest(text)?.scripts;
    if (text === undefined || current === undefined) continue;
    if (JSON.stringify(Object.fromEntries(current)) === JSON.stringify(scripts)) continue;
    originals.set(path, text);
    replace(path, `${JSON.stringify({ ...JSON.parse(text.trimStart()), scripts }, null, 2)}\n`);
  }
  return () => {
    for (const [path, text] of originals) replace(path, text);
  };
}
