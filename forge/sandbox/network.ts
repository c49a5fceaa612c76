import { readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parse, stringify } from 'ini';
import { realPath } from './paths.js';
import { isSecret } from './secrets.js';

const NETWORK_VARIABLES =
  /^((https?|all|no)_proxy|SSL_CERT_DIR|COREPACK_\w+|(PIP|UV)_(EXTRA_)?INDEX_URL|GO(PROXY|SUMDB|NOSUMDB|PRIVATE)|YARN_(NPM_)?REGISTRY(_SERVER)?|npm_config_(registry|(https_|no)?proxy|strict_ssl))$/i;
const CA_FILE_VARIABLES =
  /^(NODE_EXTRA_CA_CERTS|SSL_CERT_FILE|(CURL|REQUESTS)_CA_BUNDLE|GIT_SSL_CAINFO|CARGO_HTTP_CAINFO|PIP_CERT|npm_config_cafile)$/i;
const NPM_SETTINGS = /^((@[\w.-]+:)?registry|cafile|(https-|no)?proxy|strict-ssl|replace-registry-host|nodedir)$/;

/** What an install needs in order to reach its registry. It holds no credential. */
export interface NetworkSettings {
  env: Record<string, string>;
  files: string[];
  /** The text of the sandbox's own ~/.npmrc. A file, unlike variables, lets the project's .npmrc win. */
  npmrc: string;
}

export const NO_NETWORK: NetworkSettings = { env: {}, files: [], npmrc: '' };

/** `env` is already free of secrets. */
export function networkSettings(env: Readonly<Record<string, string>>, home: string): NetworkSettings {
  const variables = Object.entries(env).filter(([name]) => NETWORK_VARIABLES.test(name));
  const caVariables = realFiles(Object.entries(env).filter(([name]) => CA_FILE_VARIABLES.test(name)));
  const { cafile, ...npm } = {
    ...readNpmrc(env.NPM_CONFIG_GLOBALCONFIG ?? env.npm_config_globalconfig ?? globalNpmrc()),
    ...readNpmrc(env.NPM_CONFIG_USERCONFIG ?? env.npm_config_userconfig ?? join(home, '.npmrc')),
  } as Record<string, string>;
  const npmCa = realFiles(cafile === undefined ? [] : [['cafile', cafile]]);
  const dns = realPath('/etc/resolv.conf') === undefined ? [] : ['/etc/resolv.conf'];
  return {
    env: Object.fromEntries([...variables, ...caVariables]),
    files: [...new Set([...dns, ...[...caVariables, ...npmCa].map(([, file]) => file)])],
    npmrc: stringify({ ...npm, ...Object.fromEntries(npmCa) }),
  };
}

function globalNpmrc(): string {
  return join(dirname(dirname(process.execPath)), 'etc', 'npmrc');
}

function realFiles(settings: readonly [string, string][]): [string, string][] {
  return settings.flatMap(([name, path]): [string, string][] => {
    const file = realPath(path);
    return file !== undefined && statSync(file).isFile() ? [[name, file]] : [];
  });
}

function readNpmrc(path: string): Record<string, string> {
  let text: string;
  try {
    text = readFileSync(path, 'utf8');
  } catch {
    return {};
  }
  const settings = Object.entries(parse(text)).map(([name, value]): [string, string] => [name, String(value)]);
  return Object.fromEntries(settings.filter(([name, value]) => NPM_SETTINGS.test(name) && !isSecret('', value)));
}
