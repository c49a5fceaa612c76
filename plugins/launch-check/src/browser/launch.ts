import { accessSync, constants, readdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import type { Browser } from 'playwright-core';
import { CheckError, messageOf } from '../errors.js';

const NAMES = [
  'google-chrome',
  'google-chrome-stable',
  'chromium',
  'chromium-browser',
  'microsoft-edge',
  'brave-browser',
];
const MAC = ['Google Chrome', 'Chromium', 'Microsoft Edge', 'Brave Browser'];
const WINDOWS = ['Google/Chrome/Application/chrome.exe', 'Microsoft/Edge/Application/msedge.exe'];
/** Its requests are all answered by our client, so the browser itself is left with no way to the network. */
const NO_NETWORK = [
  '--host-resolver-rules=MAP * ~NOTFOUND',
  '--no-proxy-server',
  '--force-webrtc-ip-handling-policy=disable_non_proxied_udp',
];

function canRun(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

function playwrightsOwn(): string[] {
  const cache = join(homedir(), '.cache/ms-playwright');
  const builds = canRun(cache) ? readdirSync(cache).filter((name) => name.startsWith('chromium-')) : [];
  return builds.flatMap((build) =>
    ['chrome-linux64', 'chrome-linux'].map((folder) => join(cache, build, folder, 'chrome')),
  );
}

export function findBrowser(named: string | undefined, env: NodeJS.ProcessEnv): string | undefined {
  if (named !== undefined && !canRun(named))
    throw new CheckError(`${named} is no program.`, 'Give --browser the path of Chrome, Chromium or Edge.');
  return [
    named ?? env.CHROME_PATH ?? '',
    ...NAMES.flatMap((name) =>
      (env.PATH ?? '')
        .split(delimiter)
        .filter(Boolean)
        .map((folder) => join(folder, name)),
    ),
    ...MAC.map((name) => `/Applications/${name}.app/Contents/MacOS/${name}`),
    ...[env.PROGRAMFILES, env['PROGRAMFILES(X86)'], env.LOCALAPPDATA].flatMap((folder) =>
      folder ? WINDOWS.map((path) => join(folder, path)) : [],
    ),
    ...playwrightsOwn(),
  ].find(canRun);
}

/** The reason, when it does not start. */
export async function launchBrowser(executablePath: string, sandbox: boolean): Promise<Browser | string> {
  const { chromium } = createRequire(import.meta.url)('./playwright/lib/index.cjs') as typeof import('playwright-core');
  // Chromium will not sandbox itself for root.
  const chromiumSandbox = sandbox && process.getuid?.() !== 0;
  return chromium
    .launch({ executablePath, chromiumSandbox, args: NO_NETWORK, timeout: 20_000 })
    .catch((error: unknown) => {
      const isSandbox = chromiumSandbox && /sandbox/i.test(String(error));
      return `${executablePath} did not start (${messageOf(error)}). ${isSandbox ? 'For a site of your own, add --no-sandbox.' : 'Name another with --browser.'}`;
    });
}
