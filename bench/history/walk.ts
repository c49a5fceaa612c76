import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageFile } from '../../forge/model/assets.js';
import { makeScratchFolder, removeScratchFolder } from '../../forge/model/scratch.js';
import { errorVerdict, type Verdict } from '../../forge/model/verdict.js';
import { lastLines } from '../../forge/model/words.js';
import { parsePolicy } from '../../forge/policy/load.js';
import { DEFAULT_POLICY, POLICY_PATH, type Policy } from '../../forge/policy/schema.js';
import { hostRunner } from '../../forge/sandbox/host.js';
import type { CommandResult } from '../../forge/sandbox/runner.js';
import { quote } from '../../forge/testrun/scripts/words.js';
import { baseWithPolicy, type Clone, gitIn } from './clone.js';
import { type Outcome, type OwnTests, standardRuling, strictRuling } from './outcome.js';
import { DECLARES_DEPENDENCIES, INSTALLED_FOLDERS, type PlainCommands, plainCommands } from './plain.js';

export interface WalkOptions {
  gate?: readonly string[];
  /** The text of a policy. */
  policy?: string;
  cold?: boolean;
  confirm?: boolean;
}

const TIMEOUT_MS = 30 * 60_000;
const CODE_FILE = /\.([cm]?[jt]sx?|py|go|rs|java)$/m;
const ENV = { COREPACK_ENABLE_AUTO_PIN: '0', COREPACK_ENABLE_DOWNLOAD_PROMPT: '0' };

/** Judges each commit against its first parent, in a scratch clone that keeps its install from one to the next. */
export async function* walk(clone: Clone, commits: readonly string[], options: WalkOptions): AsyncGenerator<Outcome> {
  const scratch = makeScratchFolder();
  const dir = join(scratch, 'project');
  await gitIn(scratch, 'clone', '--quiet', '--shared', '--no-checkout', clone.path, dir);
  let installedFor: string | undefined;
  for (const commit of commits) {
    await checkOut(dir, commit, options.cold ? [] : INSTALLED_FOLDERS);
    const entries = (await gitIn(dir, 'ls-tree', '-r', '-z', commit)).split('\0');
    const paths = entries.map((entry) => entry.slice(entry.indexOf('\t') + 1));
    const plain = plainCommands(dir, paths);
    const declarations = entries.filter((entry) => DECLARES_DEPENDENCIES.test(entry)).join();
    if (!options.cold && declarations !== installedFor) {
      // If this fails, `check` finds nothing that fits and installs for itself.
      for (const { install } of plain) if (install !== undefined) await shell(install, dir);
      installedFor = declarations;
    }

    const parent = `${commit}^`;
    const base = options.policy === undefined ? parent : await baseWithPolicy(dir, parent, options.policy);
    const start = performance.now();
    const verdict = await check(dir, base, options.gate ?? []);
    const seconds = Math.round((performance.now() - start) / 100) / 10;
    const standard = standardRuling(verdict, await policyAt(dir, base));
    const clean = standard.verdict === 'pass' && verdict.gates.some((g) => g.gate === 'done' && g.status === 'pass');
    yield {
      repository: clone.name,
      commit,
      subject: await gitIn(dir, 'log', '-1', '--format=%s', commit),
      changesCode: CODE_FILE.test(await gitIn(dir, 'diff', '--name-only', parent, commit)),
      ownTests: clean && !options.confirm ? { pass: true, decidedBy: 'done' } : await runOwnTests(dir, plain),
      standard,
      strict: strictRuling(verdict),
      seconds,
      summaries: Object.fromEntries(verdict.gates.map(({ gate, summary }) => [gate, summary])),
      findings: verdict.gates
        .flatMap(({ findings }) => findings)
        .map(({ rule, severity, message, path, line, detail }) => ({ rule, severity, message, path, line, detail })),
      error: verdict.error?.message,
    };
  }
  await removeScratchFolder(scratch);
}

async function checkOut(dir: string, commit: string, kept: readonly string[]): Promise<void> {
  await gitIn(dir, 'checkout', '--quiet', '--force', '--detach', commit);
  await gitIn(dir, 'clean', '--quiet', '-ffdx', ...kept.map((folder) => `--exclude=${folder}`));
}

function shell(script: string, cwd: string): Promise<CommandResult> {
  return hostRunner().run({ script, cwd, writable: cwd, env: ENV, network: true, timeoutMs: TIMEOUT_MS });
}

async function check(dir: string, base: string, gates: readonly string[]): Promise<Verdict> {
  const file = join(dir, '..', 'verdict.json');
  const words = [process.execPath, packageFile('dist/cli.js'), 'check', '--head', '--strict', '--json', '--base', base];
  const command = [...words, ...gates.flatMap((gate) => ['--gate', gate])].map(quote).join(' ');
  const { output } = await shell(`${command} > ${quote(file)}`, dir);
  try {
    return JSON.parse(readFileSync(file, 'utf8')) as Verdict;
  } catch {
    // A crash or a hang counts against us like any other commit that we could not decide.
    return errorVerdict({ message: `check printed no verdict. ${lastLines(output)}`, fix: '' }, true);
  }
}

async function policyAt(dir: string, commit: string): Promise<Policy> {
  try {
    return parsePolicy(await gitIn(dir, 'show', `${commit}:${POLICY_PATH}`));
  } catch {
    // There is none, or it is broken and `check` has said so.
    return DEFAULT_POLICY;
  }
}

async function runOwnTests(dir: string, plain: readonly PlainCommands[]): Promise<OwnTests> {
  if (plain.length === 0) return { pass: false, decidedBy: 'plain', output: 'No plain test command is known.' };
  for (const script of plain.flatMap(({ install, test }) => [install ?? [], test].flat())) {
    const { exitCode, output } = await shell(script, dir);
    if (exitCode !== 0) return { pass: false, decidedBy: 'plain', output: `$ ${script}\n${lastLines(output)}` };
  }
  return { pass: true, decidedBy: 'plain' };
}
