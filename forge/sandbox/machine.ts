import { existsSync, readdirSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { basename, delimiter, dirname, isAbsolute, join } from 'node:path';
import { isWithin, realPath } from './paths.js';

const SYSTEM_FOLDERS = ['bin', 'sbin', 'lib', 'lib32', 'lib64', 'libexec', 'include', 'share'];
const SYSTEM = [...['/', '/usr', '/usr/local'].flatMap((root) => under(root, SYSTEM_FOLDERS)), '/nix/store'];

/** /etc also holds password hashes, host keys and services' settings, so only these parts of it are shown. */
const PUBLIC_ETC = under('/etc', [
  ...['alternatives', 'ld.so.cache', 'ld.so.conf', 'ld.so.conf.d', 'os-release', 'localtime', 'timezone', 'fonts'],
  ...['passwd', 'group', 'nsswitch.conf', 'hosts', 'protocols', 'services', 'mime.types', 'crypto-policies'],
  ...['ssl/certs', 'ssl/cert.pem', 'ssl/openssl.cnf', 'ca-certificates', 'pki/tls/certs', 'pki/ca-trust/extracted'],
]);

/** Debian's JDK and Maven link to these. Left out: `management` and `settings.xml`, which may hold passwords. */
function javaSettings(): string[] {
  const jdks = existsSync('/etc') ? readdirSync('/etc').filter((name) => /^java-\d+-openjdk$/.test(name)) : [];
  const parts = ['security', 'logging.properties', 'net.properties', 'jvm-amd64.cfg', 'jvm-arm64.cfg'];
  return under('/etc', ['maven/m2.conf', 'maven/logging', ...jdks.flatMap((jdk) => under(jdk, parts))]);
}

/** What a toolchain keeps beside its `bin`. Never the whole prefix: `etc/npmrc` and `credentials.toml` live there. */
const TOOLCHAIN_PARTS = [...SYSTEM_FOLDERS, 'pyvenv.cfg', 'version', 'versions', 'plugins', 'installs'];
/** Go, Homebrew, Maven and the JDK need more. Each is known by a name in its prefix. */
const EXTRA_PARTS = {
  'go.env': ['go.env', 'VERSION', 'pkg', 'src'],
  Cellar: ['Cellar', 'opt'],
  'bin/m2.conf': ['boot', 'conf/logging'],
  'bin/javac': ['conf/security', 'release'],
};

const NEVER_TOOLCHAINS = ['/etc', '/proc', '/sys', '/dev', '/run'];
const HARMLESS_VARIABLES = /^(CI|LANG|LANGUAGE|LC_\w+|TZ|JAVA_HOME|GOROOT|PYENV_(ROOT|VERSION))$/;

/** The part of this machine that every sandboxed command is shown. */
export interface Machine {
  /** The user's home and Forgegate's working folder, where keys and `.env` live. */
  privateFolders: string[];
  home: string;
  system: string[];
  toolchains: string[];
  env: Record<string, string>;
}

function under(root: string, names: readonly string[]): string[] {
  return names.map((name) => join(root, name));
}

/** `env` is already free of secrets. The `hidden` folders stay out of sight even where they lie in a system folder. */
export function surveyMachine(
  env: Readonly<Record<string, string>>,
  workingFolder: string,
  hidden: readonly string[] = [],
): Machine {
  const givenHome = env.HOME || homedir();
  const home = realPath(givenHome) ?? givenHome;
  const working = realPath(workingFolder) ?? workingFolder;
  const isPublic = (path: string): boolean =>
    ![home, working, tmpdir()].some((folder) => isWithin(path, folder)) &&
    !NEVER_TOOLCHAINS.some((folder) => isWithin(folder, path));
  // Someone who starts Forgegate in their home still needs the toolchains that are installed there.
  const mayShow = (path: string): boolean => isPublic(path) && (!isWithin(working, path) || isWithin(working, home));

  const onPath = realPaths((env.PATH ?? '').split(delimiter).filter(isAbsolute)).filter(mayShow);
  const nodeBin = dirname(process.execPath);
  const rustup = onPath.some((dir) => existsSync(join(dir, 'rustup')))
    ? realPaths([env.RUSTUP_HOME ?? join(home, '.rustup')]).filter(mayShow)
    : [];
  const parts = realPaths(onPath.flatMap((dir) => toolchainOf(dir, home))).filter(mayShow);
  const node = realPaths(toolchainOf(nodeBin, home)).filter(isPublic);
  return {
    privateFolders: [home, working, ...realPaths(hidden)],
    home,
    system: [...SYSTEM, ...PUBLIC_ETC, ...javaSettings()].filter((path) => existsSync(path)),
    toolchains: outermost([...parts, ...rustup, ...node, process.execPath]),
    env: {
      ...Object.fromEntries(Object.entries(env).filter(([name]) => HARMLESS_VARIABLES.test(name))),
      ...(rustup[0] === undefined ? {} : { RUSTUP_HOME: rustup[0] }),
      PATH: [...new Set([...onPath, nodeBin, '/usr/bin', '/bin'])].join(delimiter),
    },
  };
}

function toolchainOf(bin: string, home: string): string[] {
  const prefix = dirname(bin);
  // ~/.local/share holds keyrings, and ~/bin is no toolchain's.
  const isPersonal = prefix === home || prefix === join(home, '.local');
  if (isPersonal || !['bin', 'shims'].includes(basename(bin))) return [bin];
  const extra = Object.entries(EXTRA_PARTS).flatMap(([marker, parts]) =>
    existsSync(join(prefix, marker)) ? parts : [],
  );
  return [bin, ...under(prefix, [...TOOLCHAIN_PARTS, ...extra])];
}

function realPaths(paths: readonly string[]): string[] {
  return [...new Set(paths.flatMap((path) => realPath(path) ?? []))];
}

function outermost(paths: readonly string[]): string[] {
  return paths.filter((path) => !paths.some((other) => other !== path && isWithin(other, path)));
}
