import { once } from 'node:events';
import { mkdtemp, rm, symlink } from 'node:fs/promises';
import type { Server } from 'node:net';
import { basename, dirname, join } from 'node:path';

/** Linux allows 107 bytes and macOS 103. Node cuts a longer path short without a word. */
const LONGEST_SOCKET_PATH = 100;

export async function listenOn(server: Server, socket: string): Promise<void> {
  const listen = (path: string): Promise<unknown> => once(server.listen(path), 'listening');
  if (Buffer.byteLength(socket) <= LONGEST_SOCKET_PATH) {
    await listen(socket);
    return;
  }
  // Not the temporary folder: its own long name is the likely cause.
  const shortcut = await mkdtemp('/tmp/forgegate-');
  try {
    await symlink(dirname(socket), join(shortcut, 'to'));
    await listen(join(shortcut, 'to', basename(socket)));
  } finally {
    await rm(shortcut, { recursive: true, force: true });
  }
}

/**
 * Runs beside the program, and passes a port of its loopback on to the socket, which it names from the socket's own
 * folder to keep the path short. It writes the port to descriptor 3. It is trusted with nothing.
 */
export const RELAY = `
const { closeSync, writeSync } = require('node:fs');
const { connect, createServer } = require('node:net');
const { basename, dirname } = require('node:path');
const socket = process.argv[2];
process.chdir(dirname(socket));
const server = createServer({ noDelay: true }, (client) => {
  const proxy = connect(basename(socket));
  client.on('error', () => proxy.destroy()).pipe(proxy);
  proxy.on('error', () => client.destroy()).pipe(client);
});
server.listen(0, '127.0.0.1', () => {
  writeSync(3, String(server.address().port));
  closeSync(3);
});
`;
