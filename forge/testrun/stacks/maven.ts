import { join } from 'node:path';
import { BROKEN_WRAPPER } from '../runners/maven.js';
import { ask, install, requireToolchain } from './commands.js';
import type { Stack } from './stack.js';

/**
 * Surefire downloads its provider only when it is about to run tests. With this JVM option, each JVM that it forks
 * ends before any test does.
 */
const DOWNLOAD = '--batch-mode --quiet --fail-never test -Dmaven.test.failure.ignore -Dmaven.surefire.debug=-version';

export const maven: Stack = {
  name: 'Maven',
  runner: 'Maven',
  programs: /(^|[\s;&|(/])mvnw?\s/,

  async detect({ paths }) {
    const hasTests = paths.some((path) => /(^|\/)tests?\/.*\.(java|kt|groovy|scala)$/.test(path));
    if (!paths.includes('pom.xml') || !hasTests) return undefined;
    return paths.includes('mvnw') ? './mvnw test' : 'mvn test';
  },

  async prepare(site) {
    const { sandboxed } = site.context.runner;
    const home = join(site.checkout.root, 'maven');
    const env: Record<string, string> = sandboxed
      ? { MAVEN_USER_HOME: home, MAVEN_OPTS: `-Dmaven.repo.local=${join(home, 'repository')}` }
      : {};
    const hasWrapper = site.files.paths.includes('mvnw');
    const wrapperWorks = hasWrapper && (await ask('./mvnw --version', site, env)).exitCode === 0;
    if (!wrapperWorks) {
      await requireToolchain('mvn --version', 'Maven with a JDK', site, env);
      env[BROKEN_WRAPPER] = '1';
      if (hasWrapper) site.context.onEvent({ type: 'notice', text: './mvnw does not start, so mvn takes its place.' });
    }
    if (!sandboxed || !site.mayInstall) return { env };
    return { env, failure: await install(`${wrapperWorks ? './mvnw' : 'mvn'} ${DOWNLOAD}`, site, env) };
  },
};
