import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import { ForgeError } from '../model/errors.js';
import type { FileTree } from '../model/files.js';
import { type PackageSettings, POLICY_PATH, type TestSettings } from '../policy/schema.js';
import { hasTestScript } from './manifest.js';
import { packagesOf, subtree } from './packages.js';
import { type Project, readProject } from './project.js';
import { RUNNERS } from './runners/registry.js';
import { compile, type Mode } from './scripts/compile.js';
import type { Program } from './scripts/program.js';
import { quote } from './scripts/words.js';
import { detectStacks } from './stacks/registry.js';

/** One test command: a package's, or that of one of its stacks. */
export interface PlanPart {
  /** The package's folder. Programs start at the repository's root, and go there themselves. */
  root: string;
  test: Program;
  /** The same tests for a mixed or cut-down tree, on which a linter or a coverage floor would fail. */
  partial: Program;
  /** A path or glob from the repository's root. Without it, the runners in `test` write the reports. */
  report?: string;
  setup?: Program;
  /** Tried once, when the tests cannot load. */
  build?: Program;
}

/** How to test a project, as one commit defines it. It is plain data, and runs on any checkout. */
export interface TestPlan {
  /** What a person would type, with scripts expanded. */
  display: string;
  /** All that decides what runs, as one text. */
  definition: string;
  /** Equal when two plans would run the same thing. */
  fingerprint: string;
  /** At least one. They run one after another, whatever the earlier ones' tests did. */
  parts: PlanPart[];
  /** What was chosen or left out, where a reader might expect otherwise. */
  notices: string[];
  timeoutMs: number;
}

/** `undefined` when the project has no test command. */
export async function planTests(files: FileTree, settings: TestSettings): Promise<TestPlan | undefined> {
  const project = await readProject(files);
  const packages = packagesOf(settings);
  const parts: PlanPart[] = [];
  const notices: string[] = [];
  for (const target of packages) {
    const own = await planPackage(target, project, notices);
    if (own.length === 0 && settings.packages === undefined) return undefined;
    if (own.length === 0) {
      throw new ForgeError(
        `The package ${target.root} has no test command.`,
        `In test.packages in ${POLICY_PATH}, correct its root, give it a command, or take it out.`,
      );
    }
    parts.push(...own);
  }
  const definition = JSON.stringify([packages, parts.map(({ test, setup }) => [test, setup])]);
  return {
    display: parts.map(({ test }) => test.display).join('; '),
    definition,
    fingerprint: createHash('sha256').update(definition).digest('hex'),
    parts,
    notices,
    timeoutMs: settings.timeoutMinutes * 60_000,
  };
}

async function planPackage(target: PackageSettings, project: Project, notices: string[]): Promise<PlanPart[]> {
  const { root, report } = target;
  if (report !== undefined) refuseOutsidePath(report);
  const inRoot = (command: string, mode?: Mode): Promise<Program> => compileIn(root, command, project, mode);
  const planTest = async (command: string): Promise<Pick<PlanPart, 'test' | 'partial'>> => {
    const test = await inRoot(command, report === undefined ? 'reporting' : 'plain');
    return { test, partial: report === undefined ? await inRoot(command, 'partial') : test };
  };
  const manifest = project.packages.find(({ dir }) => dir === root)?.manifest;
  const command = target.command ?? (hasTestScript(manifest) ? runScript('test', project) : undefined);
  const own = command === undefined ? undefined : await planTest(command);
  const given = own?.test;

  // A report's path belongs to one command.
  const alone = target.command !== undefined || (given !== undefined && report !== undefined);
  const detected = (alone ? [] : await detectStacks(subtree(project.files, root)))
    .filter(({ stack }) => !given?.runners.some(({ runner }) => runner === stack.runner))
    .slice(0, report === undefined ? undefined : 1);
  const others = await Promise.all(detected.map((found) => planTest(found.command)));
  const names = detected.map(({ stack }) => stack.name);
  const place = root === '.' ? 'This project' : root;
  if (given !== undefined && report === undefined && given.runners.length === 0) {
    if (others.length === 0) throw unknownRunner(given);
    notices.push(`\`${given.display}\` starts no test runner that Forgegate knows, so only its exit code counts.`);
  }
  if (given === undefined && manifest !== undefined && names.length > 0) {
    notices.push(`${place} has a package.json with no test script, so it is tested as ${names.join(' and ')} only.`);
  } else if (names.length + Number(given !== undefined) > 1) {
    notices.push(
      `${place} has tests in ${[...(given ? ['Node'] : []), ...names].join(' and ')}. Each command must pass.`,
    );
  }

  const setup = target.setup === undefined ? undefined : await inRoot(target.setup);
  const mayBuild = given !== undefined && setup === undefined && manifest?.scripts.has('build');
  const build = mayBuild ? await planBuild(root, project, given) : undefined;
  return [...(own ? [own] : []), ...others].map((programs, index) => ({
    root,
    ...programs,
    report: report === undefined ? undefined : posix.join(root, report),
    ...(index === 0 && { setup, build }),
  }));
}

async function compileIn(root: string, command: string, project: Project, mode?: Mode): Promise<Program> {
  const program = await compile(command, project, mode, root);
  return root === '.' ? program : { ...program, display: `(cd ${quote(root)} && ${program.display})` };
}

function unknownRunner({ display }: Program): ForgeError {
  return new ForgeError(
    `The test command \`${display}\` starts no runner that Forgegate knows (${Object.keys(RUNNERS).join(', ')}), so nothing would show which tests ran.`,
    `In ${POLICY_PATH}, set test.command to start one of them directly, or to write a report (JUnit XML, TAP or TRX) and test.report to that file's path.`,
  );
}

function runScript(name: string, project: Project): string {
  return `${project.manager === 'berry' ? 'yarn' : project.manager} run ${name}`;
}

async function planBuild(root: string, project: Project, test: Program): Promise<Program | undefined> {
  if (test.scripts.some((script) => script.package?.env.npm_lifecycle_event === 'build')) return undefined;
  try {
    return await compileIn(root, runScript('build', project), project);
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
    `In ${POLICY_PATH}, give a path or glob from the project's root, such as reports/junit.xml.`,
  );
}
