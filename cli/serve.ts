import { once } from 'node:events';
import { serve } from '../app/serve.js';
import type { Terminal } from './terminal.js';

interface ServeOptions {
  port?: number;
  host?: string;
  dataDir?: string;
  sandbox: boolean;
}

export async function serveCommand(options: ServeOptions, { env, signal }: Terminal): Promise<number> {
  const service = await serve({ ...options, env });
  if (!signal.aborted) await once(signal, 'abort');
  await service.stop();
  return 0;
}
