import { join, posix } from 'node:path';
import { quote } from '../scripts/words.js';
import { install, requireToolchain } from './commands.js';
import { seedBuildCache } from './go-cache.js';
import { SAMPLE_FOLDER, type Stack } from './stack.js';

export const go: Stack = {
  name: 'Go',
  runner: 'go test',
  programs: /(^|[\s;&|(])go\s/,

  async detect(files) {
    if (!files.paths.some((path) => path.endsWith('_test.go') && !SAMPLE_FOLDER.test(path))) return undefined;
    const used = workspaceModules((await files.read('go.work')) ?? '');
    // `./...` stops at the edge of a module.
    const patterns = used.filter((dir) => files.paths.includes(posix.join(dir, 'go.mod'))).map(everythingIn);
    if (patterns.length > 0) return `go test ${patterns.join(' ')}`;
    return files.paths.includes('go.mod') ? 'go test ./...' : undefined;
  },

  async prepare(site) {
    const { sandboxed } = site.context.runner;
    const caches = join(site.checkout.root, 'go');
    const env = {
      // The user's setting would name the modules of their working tree.
      GOWORK: '',
      // Go's caches go by content, so outside the sandbox the user's own are safe to share.
      ...(sandboxed && { GOPATH: caches, GOCACHE: join(caches, 'build'), GOFLAGS: '-modcacherw -buildvcs=false' }),
    };
    await requireToolchain('go version', 'Go', site, env);
    if (env.GOCACHE !== undefined) await seedBuildCache(env.GOCACHE, site);
    const downloads = sandboxed && site.mayInstall && !site.files.paths.includes('vendor/modules.txt');
    return { env, failure: downloads ? await install('go mod download', site, env) : undefined };
  },
};

function workspaceModules(text: string): string[] {
  const directives = [...text.replace(/\/\/.*/g, '').matchAll(/^\s*use\s*(?:\(([^)]*)\)|(\S+))/gm)];
  return directives.flatMap(([, block, single]) => (block ?? single ?? '').match(/[^\s"]+/g) ?? []);
}

function everythingIn(dir: string): string {
  return quote(`./${posix.join(dir, '...')}`);
}
