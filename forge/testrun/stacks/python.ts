import type { Stack } from './stack.js';

const PROJECT_FILE =
  /^(pyproject\.toml|setup\.(py|cfg)|\.?pytest\.(ini|toml)|tox\.ini|conftest\.py|[^/]*requirements[^/]*\.txt|requirements\/.*\.txt)$/;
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
    const found = configured || (has(TEST_FILE) && (has(PROJECT_FILE) || !has(OTHER_PROJECT)));
    return found ? 'python -m pytest' : undefined;
  },

  prepare: async (site) => (await import('./python/environment.js')).prepareEnvironment(site),
};
