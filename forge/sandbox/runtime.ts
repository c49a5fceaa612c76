import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { quote } from '@anthropic-ai/sandbox-runtime/dist/utils/shell-quote.js';
import { makeScratchFolder, removeScratchFolder } from '../model/scratch.js';
import { listSome } from '../model/words.js';
import { allowedDomains, type DomainProxy, startDomainProxy } from './domain-proxy.js';
import { cleanEnvironment, environmentFor } from './environment.js';
import { type Machine, surveyMachine } from './machine.js';
import { type NetworkSettings, NO_NETWORK, networkSettings } from './network.js';
import { isWithin } from './paths.js';
import { runProcess } from './process.js';
import type { Command, CommandResult, CommandRunner } from './runner.js';
import { linux, MACOS, type Platform } from './runtime-platforms.js';
import type { Environment } from './secrets.js';
import { probed } from './setup.js';
import { viewOf } from './view.js';

const PROXY_SETTING = /(^|_)(no)?proxy$/i;
/**
 * The library has set HTTP_PROXY and its like. It exempts private addresses, to which there is no other way, and the
 * operator's .npmrc may name a proxy that is out of reach.
 */
const ALL_THROUGH_PROXY = 'NO_PROXY= no_proxy= npm_config_proxy="$HTTP_PROXY" npm_config_https_proxy="$HTTP_PROXY"';

interface Site {
  platform: Platform;
  machine: Machine;
  network: NetworkSettings;
  /** The command's own, for its script, home and temporary files. */
  folder: string;
  proxy: DomainProxy | undefined;
}

/**
 * A runner on sandbox-runtime. It uses the library's parts and not its `SandboxManager`, which has one set of rules
 * for the whole process, lets every command write to /tmp/claude, and starts a relay that would outlive a killed
 * run. The parts are no public interface, so package.json pins the exact version.
 */
export async function openRuntime(
  env: Environment,
  workingFolder: string,
  hidden: readonly string[] = [],
): Promise<CommandRunner> {
  const domains = allowedDomains(env);
  const clean = cleanEnvironment(env);
  const platform = process.platform === 'darwin' ? MACOS : linux(clean);
  const machine = surveyMachine(clean, workingFolder, hidden);
  const online = networkSettings(clean, machine.home);

  return probed({
    sandboxed: true,
    async run(command) {
      const folder = makeScratchFolder();
      let proxy: DomainProxy | undefined;
      try {
        if (command.network) proxy = await startDomainProxy(domains, env, platform.proxyPlace(folder));
        const result = await confine(command, {
          platform,
          machine,
          network: proxy ? online : NO_NETWORK,
          folder,
          proxy,
        });
        if (proxy === undefined || proxy.refused.size === 0 || result.exitCode === 0) return result;
        const note = `The sandbox refused ${listSome([...proxy.refused])}: not in FORGEGATE_ALLOWED_DOMAINS.`;
        return { ...result, output: `${result.output}\n${note}\n` };
      } finally {
        proxy?.close();
        await removeScratchFolder(folder);
      }
    },
  });
}

async function confine(command: Command, { platform, machine, network, folder, proxy }: Site): Promise<CommandResult> {
  const { workspace, readable, shown, exposed, repositories } = viewOf(command, machine);
  const [script, HOME, TMPDIR] = [join(folder, 'script'), join(folder, 'home'), join(folder, 'tmp')];
  const settings = Object.entries(network.env).filter(([name]) => !PROXY_SETTING.test(name));
  const variables = environmentFor(command, { ...machine.env, ...Object.fromEntries(settings), HOME, TMPDIR });
  const assignments = Object.entries(variables).map(([name, value]) => `${name}=${value}`);
  await Promise.all([mkdir(HOME), mkdir(TMPDIR)]);
  await writeFile(join(HOME, '.npmrc'), network.npmrc);
  // In a file, because the library quotes a command three times over, and a long one would not fit in an argument.
  await writeFile(
    script,
    `cd ${quote([command.cwd])} && exec /usr/bin/env ${proxy ? ALL_THROUGH_PROXY : '-i'} ` +
      `${quote([...assignments, '/bin/sh', '-c', command.script, 'sh'])} 2>&1\n`,
  );

  const own = [script, ...(typeof proxy?.address === 'string' ? [proxy.address] : [])];
  const writable = [...workspace, HOME, TMPDIR];
  // To keep a missing path from being written, the library would put a file in its place.
  const readOnly = readable.filter((path) => existsSync(path));
  const wrapped = await platform.wrap({
    command: quote(['/bin/sh', script]),
    readConfig: {
      denyOnly: ['/', ...exposed, ...repositories],
      allowWithinDeny: [...shown, ...platform.system, ...network.files, ...readOnly, ...own, ...writable],
    },
    writeConfig: {
      allowOnly: [...writable, ...platform.devices],
      denyWithinAllow: [...repositories, ...readOnly.filter((path) => isWithin(command.writable, path))],
    },
    sockets: command.sockets ?? [],
    proxy,
  });
  return runProcess({
    file: '/bin/sh',
    args: ['-c', wrapped],
    cwd: '/',
    // The library hands on whatever environment it is started with.
    env: {},
    lifeline: true,
    timeoutMs: command.timeoutMs,
    signal: command.signal,
  });
}
