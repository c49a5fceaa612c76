import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import { ForgeError } from '../model/errors.js';
import type { FileTree } from '../model/files.js';
import { POLICY_PATH, type TestSettings } from '../policy/schema.js';
import { type Project, readProject } from './project.js';
import { RUNNERS } from './runners/registry.js';
import { compile } from './scripts/compile.js';
import type { Program } from './scripts/program.js';

/** How to test a project, as one commit defines it. It is plain data, and runs on any checkout. */
export interface TestPlan {
  /** What a person would type, with scripts expanded. */
  display: string;
  /** Equal when two plans would run the same thing. */
  fingerprint: string;
  test: Program;
  /** A path or glob from the root. Without it, the runners in `test` write the reports. */
  report?: string;
  setup?: Program;
  /** Tried once, when the tests cannot load. */
  build?: Program;
  timeoutMs: number;
}

const PLACEHOLDER = /^\s*(echo\s+["']?(Error: )?no tests?\b[^&;|]*((&&|;)\s*exit \d+)?)?\s*$/i;

/** `undefined` when the project has no test command. */
export async function planTests(files: FileTree, settings: TestSettings): Promise<TestPlan | undefined> {
  const project = await readProject(files);
  const script = project.root?.manifest.scripts.get('test') ?? '';
  if (settings.command === undefined && PLACEHOLDER.test(script)) return undefined;

  const { report, install } = settings;
  if (report !== undefined) refuseOutsidePath(report);
  const test = await compile(settings.command ?? runScript('test', project), project, report === undefined);
  if (report === undefined && test.runners.length === 0) {
    throw new ForgeError(
      `The test command \`${test.display}\` starts no runner that Forgegate knows (${Object.keys(RUNNERS).join(', ')}), so nothing would show which tests ran.`,
      `In ${POLICY_PATH}, set test.command to start one of them directly, or to write JUnit XML and test.report to that file's path.`,
    );
  }
  const setup = settings.setup === undefined ? undefined : await compile(settings.setup, project);
  const identity = JSON.stringify([settings.command, report, install, test, setup]);
  return {
    display: test.display,
    fingerprint: createHash('sha256').update(identity).digest('hex'),
    test,
    report,
    setup,
    build: setup === undefined ? await planBuild(project, test) : undefined,
    timeoutMs: settings.timeoutMinutes * 60_000,
  };
}

function runScript(name: string, project: Project): string {
  return `${project.manager === 'berry' ? 'yarn' : project.manager} run ${name}`;
}

async function planBuild(project: Project, test: Program): Promise<Program | undefined> {
  const buildsItself = test.scripts.some((script) => script.package?.env.npm_lifecycle_event === 'build');
  if (buildsItself || !project.root?.manifest.scripts.has('build')) return undefined;
  try {
    return await compile(runScript('build', project), project);
  } catch (error) {
    // Nobody asked for this build, so one that cannot be followed must not stop the tests.
    if (error instanceof ForgeError) return undefined;
    throw error;
  }
}

function refuseOutsidePath(report: string): void {
  if (!posix.isAbsolute(report) && !report.startsWith('!') && !report.split('/').includes('..')) return;
  throw new ForgeError(
    `test.report must name files inside the repository, but it is ${report}.`,
    `In ${POLICY_PATH}, give a path or glob from the repository's root, such as reports/junit.xml.`,
  );
}
