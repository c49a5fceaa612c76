import { existsSync, lstatSync, realpathSync } from 'node:fs';
import { join, posix } from 'node:path';
import { ForgeError } from '../model/errors.js';
import type { FileTree } from '../model/files.js';
import { POLICY_PATH, type Policy } from '../policy/schema.js';
import { isWithin } from '../sandbox/paths.js';
import type { Install } from './install.js';
import { type Project, readProject } from './project.js';
import { compile } from './scripts/compile.js';
import { execute } from './scripts/execute.js';
import type { Program } from './scripts/program.js';
import { quote } from './scripts/words.js';
import { detectTools } from './tidy-tools.js';
import type { Checkout, RunContext } from './types.js';

interface TidyStep {
  purpose: 'format' | 'lint';
  /** Holds `FILES` where the paths go. */
  program: Program;
  extensions?: readonly string[];
  /** A linter's fixing pass. What it could not fix is reported by its own lint step, after the formatters. */
  mayFail?: boolean;
}

export interface TidyPlan {
  steps: TidyStep[];
}

const FILES = '{files}';
const TIMEOUT_MS = 5 * 60_000;
const COMMAND_NOT_FOUND = 127;

/** The repository's formatters and then its linters, as `files` define them. */
export async function planTidy(files: FileTree, settings: Policy['pipeline']): Promise<TidyPlan> {
  const project = await readProject(files);
  const format = await planSteps('format', settings.format, project);
  return { steps: [...format, ...(await planSteps('lint', settings.lint, project))] };
}

async function planSteps(
  purpose: TidyStep['purpose'],
  configured: string | false | undefined,
  project: Project,
): Promise<TidyStep[]> {
  if (configured === false) return [];
  if (configured !== undefined) {
    // Each path is quoted when it is put in, so quotes around the placeholder would cancel out.
    return [{ purpose, program: await compile(configured.replace(/(["'])\{files\}\1/g, FILES), project) }];
  }
  const steps: TidyStep[] = [];
  for (const tool of detectTools(project)) {
    const command = tool[purpose];
    if (command === undefined) continue;
    const program = await compile(`${command} ${FILES}`, project);
    steps.push({
      purpose,
      program,
      extensions: tool.extensions,
      mayFail: purpose === 'format' && tool.lint !== undefined,
    });
  }
  return steps;
}

/** Formats `paths` in place and lints them. Returns the complaint, or `undefined` when they are clean. */
export async function tidyFiles(
  plan: TidyPlan,
  paths: readonly string[],
  checkout: Checkout,
  install: Install,
  context: RunContext,
): Promise<string | undefined> {
  const present = paths.filter((path) => isOwnFile(path, checkout));
  const complaints: string[] = [];
  for (const { purpose, program, extensions, mayFail } of plan.steps) {
    const chosen = present.filter((path) => extensions?.includes(posix.extname(path)) ?? true);
    if (chosen.length === 0) continue;
    const command = withFiles(program, chosen);
    const result = await execute(
      command,
      { purpose, checkout, readable: install.readable, ...install.toolkits?.['.'], timeoutMs: TIMEOUT_MS },
      context,
    );
    if (result.exitCode === COMMAND_NOT_FOUND) {
      throw new ForgeError(
        `\`${program.display}\` needs a program that is missing: ${result.output.trim().slice(-300)}`,
        `Add it to the project's dependencies, or set pipeline.${purpose} in ${POLICY_PATH}.`,
      );
    }
    if (result.exitCode === 0 || mayFail) continue;
    complaints.push(
      `\`${command.display}\` ${result.timedOut ? 'ran out of time' : 'failed'}:\n${result.output.trim()}`,
    );
  }
  return complaints.length === 0 ? undefined : complaints.join('\n\n');
}

/** Deleted files have nothing to format, and a link could lead a formatter to a file that the stage may not touch. */
function isOwnFile(path: string, checkout: Checkout): boolean {
  const file = join(checkout.dir, path);
  return existsSync(file) && lstatSync(file).isFile() && isWithin(realpathSync(checkout.dir), realpathSync(file));
}

/** A model chose the paths. They reach the scripts as positional parameters, never as shell source or as flags. */
function withFiles(program: Program, paths: readonly string[]): Program {
  const list = paths.map((path) => quote(`./${posix.join('.', path)}`)).join(' ');
  return {
    ...program,
    display: program.display.replaceAll(FILES, () => list),
    scripts: program.scripts.map((script) =>
      script.text.includes(FILES)
        ? { ...script, text: `set -- ${list}; ${script.text.replaceAll(FILES, () => '"$@"')}` }
        : script,
    ),
  };
}
