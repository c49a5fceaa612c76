import { existsSync, lutimesSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { listFiles, listFolder, readText } from '../disk.js';
import type { Checkout } from '../types.js';

const PREFIX = 'cargo-target-';
/** Names the checkout that is using the folder. */
const HOLDER_FILE = 'forgegate-holder';
/** What Cargo checks before it uses it. The rest, such as a program that a test starts by its path, could be stale. */
const TRACKED = new Set(['deps', 'build', '.fingerprint']);

/**
 * A target folder that no other copy is using: where possible that of one that is gone, for its compiled dependencies.
 * It is synchronous, so that two copies cannot take the same one.
 */
export function leaseTargetFolder(checkout: Checkout): string {
  const parent = dirname(checkout.root);
  const free = listFolder(parent)
    .filter(({ name }) => name.startsWith(PREFIX))
    .map(({ name }) => join(parent, name))
    .find((folder) => !existsSync(readText(join(folder, HOLDER_FILE)) ?? folder));
  if (free !== undefined) {
    removeAllBut(free, new Set(['debug']));
    removeAllBut(join(free, 'debug'), TRACKED);
    // Cargo goes by file times. Were these older than the last build, it would run the other copy's tests again.
    const now = new Date();
    for (const path of listFiles(checkout.dir)) lutimesSync(join(checkout.dir, path), now, now);
  }
  const folder = free ?? mkdtempSync(join(parent, PREFIX));
  writeFileSync(join(folder, HOLDER_FILE), checkout.root);
  return folder;
}

function removeAllBut(folder: string, kept: ReadonlySet<string>): void {
  for (const { name } of listFolder(folder)) {
    if (!kept.has(name)) rmSync(join(folder, name), { recursive: true, force: true });
  }
}
