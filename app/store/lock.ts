import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readdir, rm } from 'node:fs/promises';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { describeError, ForgeError } from '../../forge/model/errors.js';

const PREFIX = 'lock-';
/** macOS allows 103 bytes and Linux 107. Node cuts a longer path without a word. */
const LONGEST_SOCKET_PATH = 103;

export interface FolderLock {
  release(): Promise<void>;
}

/**
 * PGlite has no lock, and two processes on one folder silently lose rows. The holder listens on a socket in the
 * folder. The kernel closes it however the process ends, whereas a process id is reused, in a container at every start.
 * Each contender listens before it looks for others, so of two that start together, at least one sees the other.
 */
export async function lockFolder(dir: string): Promise<FolderLock> {
  const name = PREFIX + randomBytes(4).toString('hex');
  if (Buffer.byteLength(join(dir, name)) > LONGEST_SOCKET_PATH) {
    throw new ForgeError(`The data folder's path is too long for its lock: ${dir}.`, 'Choose a shorter path.');
  }
  const server = createServer((socket) => socket.destroy()).unref();
  await once(server.listen(join(dir, name)), 'listening').catch((error: unknown) => {
    throw new ForgeError(
      `Could not lock ${dir} (${describeError(error)}).`,
      'Choose a writable folder on a local disk.',
    );
  });
  const release = (): Promise<void> => new Promise((resolve) => server.close(() => resolve()));

  const others = (await readdir(dir)).filter((other) => other.startsWith(PREFIX) && other !== name);
  for (const other of others) {
    if (await isHeld(join(dir, other))) {
      await release();
      throw new ForgeError(
        `Another Forgegate server is using ${dir}.`,
        'Stop it, or give this one its own data folder.',
      );
    }
    await rm(join(dir, other), { force: true });
  }
  return { release };
}

/** Only a refusal proves that the holder is dead. Any other failure, such as a lack of permission, counts as held. */
async function isHeld(path: string): Promise<boolean> {
  const socket = connect(path);
  try {
    await once(socket, 'connect');
    return true;
  } catch (error) {
    return !['ECONNREFUSED', 'ENOENT', 'ENOTSOCK'].includes((error as NodeJS.ErrnoException).code ?? '');
  } finally {
    socket.destroy();
  }
}
