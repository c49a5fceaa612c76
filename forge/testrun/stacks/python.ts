import type { FileTree } from '../../model/files.js';
import { SAMPLE_FOLDER, type Stack } from './stack.js';

const PROJECT_FILE =
  /^(pyproject\.toml|setup\.(py|cfg)|\.?pytest\.(ini|toml)|tox\.ini|Pipfile|(tests?\/)?conftest\.py|[^/]*requirements[^/]*\.txt|requirements\/.*\.txt)$/;
const TEST_FILE = /(^|\/)(test_[^/]*|[^/]*_test)\.py$/;
const OTHER_PROJECT = /^(package\.json|go\.mod|Cargo\.toml|pom\.xml)$/;
const SETTINGS_FILES = ['pyproject.toml', 'setup.cfg', 'tox.ini'];

export const python: Stack = {
  name: 'Python',
  runner: 'pytest',
  programs: /(^|[\s;&|(])(py\.?test|python[\d.]*)(\s|$)/,

  async detect(files) {
    const has = (pattern: RegExp): boolean => files.paths.some((path) => pattern.test(path));
    const settings = await Promise.all(SETTINGS_FILES.map((path) => files.read(path)));
    const configured = has(/^\.?pytest\.(ini|toml)$/) || /^\[(tool[.:])?pytest\b/m.test(settings.join('\n'));
    // A stray test_x.py among another stack's scripts does not make a Python project.
    const testFiles = files.paths.filter(
      (path) => path.endsWith('.py') && TEST_FILE.test(path) && !SAMPLE_FOLDER.test(path),
    );
    const found =
      configured ||
      (has(OTHER_PROJECT) ? has(PROJECT_FILE) && (await declareTests(testFiles, files)) : testFiles.length > 0);
    return found ? 'python -m pytest' : undefined;
  },

  prepare: async (site) => (await import('./python/environment.js')).prepareEnvironment(site),
};

async function declareTests(paths: readonly string[], files: FileTree): Promise<boolean> {
  for (const path of paths) if (/^\s*(async\s+)?def test/m.test((await files.read(path)) ?? '')) return true;
  return false;
}
