import { createHash } from 'node:crypto';
import { existsSync, mkdtempSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ForgeError } from '../../../model/errors.js';
import type { CommandResult } from '../../../sandbox/runner.js';
import { listFiles, listFolder, readText } from '../../disk.js';
import { failedInstall } from '../../failure.js';
import { quote } from '../../scripts/words.js';
import { ask, install, requireToolchain } from '../commands.js';
import type { Readiness, StackSite } from '../stack.js';
import { type Needs, readNeeds } from './needs.js';
import { MAKE_OVERLAY, MISFIT } from './overlay.js';

/** A Python whose packages may serve. */
interface Candidate {
  /** Shell source for its interpreter. */
  python: string;
  label: string;
  /** The copy of the repository that its editable installs point into. */
  origin: string;
}

const ACTIVE_PYTHON = `"\${VIRTUAL_ENV:+$VIRTUAL_ENV/bin/}python3"`;
const PROJECT_FILES = ['pyproject.toml', 'setup.py', 'setup.cfg'];
const DECLARES_NEEDS =
  /(^|\/)(pyproject\.toml|setup\.(py|cfg)|tox\.ini|(uv|poetry)\.lock)$|(requirements|constraints).*\.(txt|in)$/;
/** Written into an environment of ours once its install has succeeded. */
const ORIGIN_FILE = 'forgegate-origin';

/** Gives the checkout a Python that has the project's dependencies and imports the checkout's code. */
export async function prepareEnvironment(site: StackSite): Promise<Readiness> {
  const work = mkdtempSync(join(site.checkout.root, 'python-'));
  const overlay = join(work, 'overlay');
  const ready = {
    pathPrefix: [join(overlay, 'bin')],
    env: { VIRTUAL_ENV: overlay, UV_PROJECT_ENVIRONMENT: overlay, PYTHONDONTWRITEBYTECODE: '1' },
  };
  const notice = (text: string): void => site.context.onEvent({ type: 'notice', text });
  const users = usersEnvironments(site);
  // A command that only runs some script may count on whatever the user's Python holds.
  const runsPytest = /py\.?test/.test(site.command ?? 'pytest');
  if (!site.mayInstall || !runsPytest)
    return { ...ready, failure: await adopt(users[0] ?? activePython(site), overlay, site) };

  let needs: Needs;
  try {
    needs = await readNeeds(site.files);
  } catch (error) {
    if (error instanceof ForgeError) return { failure: failedInstall(error) };
    throw error;
  }
  // In the sandbox, one copy's code must not be able to change what another copy loads.
  const shares = !site.context.runner.sandboxed && !needs.builds;
  const prefix = shares ? sharedPrefix(site) : 'environment-';
  const parent = shares ? dirname(site.checkout.root) : work;
  const earlier = earlierEnvironments(parent, prefix);
  const refusals: string[] = [];
  // The machine's own Python is read-only there, so it may serve.
  for (const candidate of needs.builds ? [] : [...earlier, ...users, activePython(site)]) {
    // Ours were installed from the same declarations, so only their editable installs need a look.
    const wanted = earlier.includes(candidate) ? { ...needs, requirements: [], pins: [] } : needs;
    const isStale = wanted === needs && needs.installable && !sameProjectFiles(candidate.origin, site);
    const result = isStale ? undefined : await makeOverlay(candidate, overlay, site, wanted);
    if (result?.exitCode === 0) {
      notice(`Reusing ${candidate.label}.`);
      return ready;
    }
    const reason = result?.exitCode === MISFIT ? result.output.trim() : 'it could not be checked';
    refusals.push(`Not reusing ${candidate.label}: ${isStale ? "the project's metadata differs" : reason}.`);
  }
  for (const text of refusals) notice(text);
  return { ...ready, failure: await makeEnvironment(mkdtempSync(join(parent, prefix)), overlay, needs, site) };
}

function activePython({ donors, checkout }: StackSite): Candidate {
  return { python: ACTIVE_PYTHON, label: 'the active Python', origin: donors[0] ?? checkout.dir };
}

function usersEnvironments({ donors, root, context }: StackSite): Candidate[] {
  if (context.runner.sandboxed) return [];
  return donors.flatMap((origin) =>
    [...new Set([root, '.'])]
      .flatMap((dir) => ['.venv', 'venv', 'env'].map((name) => join(origin, dir, name)))
      .filter((dir) => existsSync(join(dir, 'pyvenv.cfg')))
      .map((dir) => ({ python: pythonIn(dir), label: `the environment in ${dir}`, origin })),
  );
}

function earlierEnvironments(parent: string, prefix: string): Candidate[] {
  return listFolder(parent).flatMap(({ name }) => {
    const origin = name.startsWith(prefix) ? readText(join(parent, name, ORIGIN_FILE)) : undefined;
    const label = 'the Python environment of an earlier copy';
    return origin === undefined ? [] : [{ python: pythonIn(join(parent, name)), label, origin }];
  });
}

function pythonIn(environment: string): string {
  return quote(join(environment, 'bin', 'python'));
}

/** Equal for copies that declare the same dependencies. */
function sharedPrefix({ checkout, root }: StackSite): string {
  const paths = listFiles(checkout.dir).filter((path) => DECLARES_NEEDS.test(path));
  const texts = paths.map((path) => [path, readText(join(checkout.dir, path))]);
  return `python-${createHash('sha256')
    .update(JSON.stringify([root, texts]))
    .digest('hex')
    .slice(0, 16)}-`;
}

/** An editable install keeps the version and the entry points that it was made with. */
function sameProjectFiles(origin: string, { checkout, root }: StackSite): boolean {
  return PROJECT_FILES.every((name) => readText(join(origin, root, name)) === readText(join(checkout.dir, root, name)));
}

function makeOverlay(
  { python, origin }: Candidate,
  overlay: string,
  site: StackSite,
  needs?: Needs,
): Promise<CommandResult> {
  // A new folder each time: an install may have left links in the old one.
  const folder = mkdtempSync(join(site.checkout.root, 'overlay-request-'));
  const [script, request] = [join(folder, 'make.py'), join(folder, 'request.json')];
  writeFileSync(script, MAKE_OVERLAY);
  writeFileSync(request, JSON.stringify({ origin, copy: site.checkout.dir, root: site.root, overlay, needs }));
  return ask(`${python} -B ${quote(script)} ${quote(request)}`, site);
}

/** Uses an environment as it is, whatever it holds. */
async function adopt(candidate: Candidate, overlay: string, site: StackSite): Promise<Readiness['failure']> {
  const { exitCode, output } = await makeOverlay(candidate, overlay, site);
  if (exitCode === 0) return undefined;
  await requireToolchain('python3 -c "import importlib.metadata, venv"', 'Python 3.8 or later', site);
  return failedInstall(new ForgeError(`Could not use ${candidate.label}: ${output}`, 'Mend or remove it.'));
}

async function makeEnvironment(
  dir: string,
  overlay: string,
  needs: Needs,
  site: StackSite,
): Promise<Readiness['failure']> {
  const check = 'python3 -c "import ensurepip, importlib.metadata"';
  await requireToolchain(check, 'Python 3.8 or later with venv (python3-venv on Debian)', site);
  const pins = join(dir, 'locked.txt');
  writeFileSync(pins, needs.pins.join('\n'));
  const wanted = needs.arguments.map(quote).join(' ');
  const pip = `${pythonIn(dir)} -m pip install --quiet --disable-pip-version-check --constraint ${quote(pins)}`;
  // Either setting could send the packages somewhere other than the new environment.
  const script = `unset PIP_TARGET PIP_PREFIX PYTHONPATH; ${ACTIVE_PYTHON} -m venv ${quote(dir)} && ${pip} ${wanted}`;
  // The sandbox shows no `.git`, and such a build fails without one.
  const lacksGit = needs.versionIsInGit && site.context.runner.sandboxed;
  const env = { PIP_USER: '0', ...(lacksGit && { SETUPTOOLS_SCM_PRETEND_VERSION: '0.1.dev0' }) };
  const failure = await install(script, site, env, `pip install ${wanted}`);
  if (failure !== undefined) return failure;
  if (!site.context.runner.sandboxed) writeFileSync(join(dir, ORIGIN_FILE), site.checkout.dir);
  return adopt({ python: pythonIn(dir), label: 'the new environment', origin: site.checkout.dir }, overlay, site);
}
