import { serveMcp } from '../mcp/server.js';
import { secretsOf } from './key-files.js';
import type { Terminal } from './terminal.js';

export async function mcpCommand(terminal: Terminal): Promise<number> {
  const { env } = terminal;
  return serveMcp(terminal, {
    secrets: await secretsOf(env),
    openBuilder: async (opened, signal, onEvent) =>
      (await import('./memory/builder.js')).openBuilder(opened, {}, { env, signal, onEvent }),
  });
}
