import type { AddressInfo, ListenOptions } from 'node:net';
import { join } from 'node:path';
import { wrapCommandWithSandboxLinux } from '@anthropic-ai/sandbox-runtime/dist/sandbox/linux-sandbox-utils.js';
import { wrapCommandWithSandboxMacOS } from '@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js';
import type {
  FsReadRestrictionConfig,
  FsWriteRestrictionConfig,
} from '@anthropic-ai/sandbox-runtime/dist/sandbox/sandbox-schemas.js';
import { quote } from '@anthropic-ai/sandbox-runtime/dist/utils/shell-quote.js';
import { ForgeError } from '../model/errors.js';
import type { DomainProxy } from './domain-proxy.js';
import { ASK_PARENT, WATCH_PARENT } from './process.js';
import type { Environment } from './secrets.js';
import { PROCESS_LIMITS, requireProgram } from './setup.js';

interface Confinement {
  command: string;
  readConfig: FsReadRestrictionConfig;
  writeConfig: FsWriteRestrictionConfig;
  sockets: readonly string[];
  proxy: DomainProxy | undefined;
}

/** What differs between sandbox-runtime's two systems. */
export interface Platform {
  /** What programs need to read here, beyond the machine's system folders. */
  system: readonly string[];
  devices: readonly string[];
  /** Where the proxy listens, given the command's private folder. */
  proxyPlace(folder: string): ListenOptions;
  /** A shell script that runs the command confined, given a lifeline. */
  wrap(confinement: Confinement): Promise<string>;
}

/** The library would hand on the controller's own JAVA_TOOL_OPTIONS, which can hold a proxy's password. */
const ALWAYS = { needsNetworkRestriction: true, binShell: '/bin/sh', unsetEnvVars: ['JAVA_TOOL_OPTIONS'] };

/** The library leaves these out. See bubblewrap.ts for why our shell must be process 1. */
const MORE_ISOLATION = ['--as-pid-1', '--unshare-ipc', '--unshare-uts', '--unshare-cgroup-try'];
/** Where the library's relay to the proxy listens, inside the sandbox. It does not wait for that relay to start. */
const RELAY_PORT = 3128;

export function linux(env: Environment): Platform {
  const [bwrap, prlimit, socat] = [
    requireProgram('bwrap', env),
    requireProgram('prlimit', env),
    requireProgram('socat', env),
  ];
  const awaitRelay = quote([socat, '-u', '/dev/null', `TCP:127.0.0.1:${RELAY_PORT},retry=500,interval=0.02`]);
  return {
    system: [socat],
    devices: [],
    proxyPlace: (folder) => ({ path: join(folder, 'proxy') }),
    async wrap({ command, readConfig, writeConfig, proxy }) {
      const socket = proxy?.address as string | undefined;
      const wrapped = await wrapCommandWithSandboxLinux({
        ...ALWAYS,
        command: [ASK_PARENT, ...(proxy ? [awaitRelay] : []), command, 'exit $?'].join('; '),
        readConfig,
        writeConfig,
        httpSocketPath: socket,
        socksSocketPath: socket,
        proxyAuthToken: proxy?.token,
        socatPath: socat,
        // No socket of the machine's is in view, and a network namespace has abstract ones of its own.
        allowAllUnixSockets: true,
        // Its search is for files to protect in the controller's working folder, none of which is in view either.
        ripgrepConfig: { command: '/bin/true' },
      });
      if (!wrapped.startsWith('bwrap ')) {
        throw new ForgeError('The sandbox has more folders to show than fit in one command.', 'Shorten PATH.');
      }
      return `exec ${quote([prlimit, ...PROCESS_LIMITS, '--', bwrap, ...MORE_ISOLATION])}${wrapped.slice('bwrap'.length)}`;
    },
  };
}

export const MACOS: Platform = {
  system: [
    ...['/System/Library', '/System/Cryptexes', '/System/Volumes/Preboot/Cryptexes', '/Library/Apple', '/dev'],
    ...['/Library/Developer/CommandLineTools', '/Applications/Xcode.app', '/Library/Java', '/Library/Frameworks'],
    // These three are links into /private. The rule shows the link, and not what it leads to.
    ...['/etc', '/tmp', '/var'],
    ...['hosts', 'localtime', 'passwd', 'group', 'protocols', 'services', 'ssl'].map((name) => `/private/etc/${name}`),
    ...['db/dyld', 'db/timezone', 'db/xcode_select_link', 'select'].map((name) => `/private/var/${name}`),
    ...['/opt/homebrew', '/usr/local'].flatMap((brew) => [`${brew}/etc/openssl@3`, `${brew}/etc/ca-certificates`]),
  ],
  devices: ['/dev/null', '/dev/stdout', '/dev/stderr', '/dev/dtracehelper'],
  proxyPlace: () => ({ host: '127.0.0.1', port: 0 }),
  async wrap({ command, readConfig, writeConfig, sockets, proxy }) {
    const wrapped = wrapCommandWithSandboxMacOS({
      ...ALWAYS,
      command,
      readConfig,
      writeConfig,
      httpProxyPort: (proxy?.address as AddressInfo | undefined)?.port,
      proxyAuthToken: proxy?.token,
      allowUnixSockets: [...sockets],
      // macOS has one loopback for all, so a command that may listen there also reaches the machine's own services.
      allowLocalBinding: sockets.length > 0,
      // Go checks certificates through a system service.
      enableWeakerNetworkIsolation: proxy !== undefined,
    });
    return `${WATCH_PARENT}\nexec ${wrapped}`;
  },
};
