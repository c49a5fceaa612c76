import { type Package, type Project, withScripts } from '../project.js';
import { group, type ScriptCall } from '../scripts/calls.js';
import { compile } from '../scripts/compile.js';
import type { Program } from '../scripts/program.js';
import { rewriteScript, type SimpleCommand, simpleCommands } from '../scripts/shell.js';
import { dependenciesFirst } from '../scripts/workspaces.js';

const INSTALL_SCRIPTS = ['preinstall', 'install', 'postinstall'];
const PREPARE_SCRIPTS = ['prepublish', 'preprepare', 'prepare', 'postprepare'];

/** These set up git hooks, or have already done their work on the install that is being reused. */
const NEEDLESS =
  /\b(husky|simple-git-hooks|lefthook|patch-package|only-allow|is-ci|hooksPath|ts-patch|opencollective)\b/;
/** These write into node_modules, which a reused install shares with its donor. */
const WRITES_INSTALL = /\b(prisma|node-gyp|electron-rebuild|install-app-deps|node_modules\/(?!\.bin))/;

export function hasLifecycleScripts(packages: readonly Package[]): boolean {
  return packages.some((owner) => workingScripts(owner, [...INSTALL_SCRIPTS, ...PREPARE_SCRIPTS]).size > 0);
}

/** Why only a real install will do, or `undefined`. What an install script changes cannot be known. */
export function needsOwnInstall(packages: readonly Package[], project: Project): string | undefined {
  if (project.npmrc.get('ignore-scripts') === 'true') return undefined;
  if (project.files.paths.includes('binding.gyp')) return 'the project compiles an addon when it is installed';
  for (const owner of packages) {
    const [name] = workingScripts(owner, INSTALL_SCRIPTS).keys();
    if (name !== undefined) return `the ${name} script has to run`;
    const prepare = [...workingScripts(owner, PREPARE_SCRIPTS).values()];
    if (prepare.some((text) => WRITES_INSTALL.test(text))) return 'the prepare script writes to node_modules';
  }
  return undefined;
}

/** The builds that a real install would have run, or `undefined` when there is none. */
export async function planPrepare(project: Project): Promise<Program | undefined> {
  if (project.root === undefined || project.manager === 'berry') return undefined;
  if (project.npmrc.get('ignore-scripts') === 'true') return undefined;
  // Only npm and Yarn 1 still run `prepublish` when they install.
  const names = PREPARE_SCRIPTS.slice(project.manager === 'npm' || project.manager === 'yarn' ? 0 : 1);
  const calls = [...dependenciesFirst(project.workspaces), project.root].flatMap((found) => {
    const working = [...workingScripts(found, names)].filter(([, text]) => !WRITES_INSTALL.test(text));
    const owner = withScripts(found, working);
    return working.map(([name]): ScriptCall => ({ kind: 'script', owner, name, args: [], hooks: false }));
  });
  return calls.length === 0 ? undefined : compile(group('series', calls), project);
}

/** Those of the named scripts that do real work, with their needless commands taken out. */
function workingScripts({ manifest }: Package, names: readonly string[]): Map<string, string> {
  const isNeedless = ({ words }: SimpleCommand): boolean =>
    NEEDLESS.test(words.map((word) => word.value).join(' ')) ||
    /^(echo|true|exit|test|\[)$/.test(words[0]?.value ?? '');
  const working = new Map<string, string>();
  for (const name of names) {
    const text = manifest.scripts.get(name) ?? '';
    const commands = simpleCommands(text, undefined);
    if (commands.every(isNeedless)) continue;
    const rewrites = commands.map((command) =>
      NEEDLESS.test(text.slice(command.start, command.end)) ? 'true' : undefined,
    );
    working.set(name, rewriteScript(text, commands, rewrites));
  }
  return working;
}
