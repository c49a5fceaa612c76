import { setTimeout as sleep } from 'node:timers/promises';
import { Client, StreamableHTTPClientTransport, type Tool, type Transport } from '@modelcontextprotocol/client';
import { DEFAULT_INHERITED_ENV_VARS, StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { describeError } from '../../model/errors.js';
import { makeScratchFolder, removeScratchFolder } from '../../model/scratch.js';
import { BoundedOutput } from '../../sandbox/output.js';
import type { McpServer } from './config.js';

const MAX_MESSAGE_BYTES = 8 * 1024 * 1024;
/** A server may have to be fetched or compiled first, however quick its tools are. */
const LEAST_START_MS = 30_000;
const FAREWELL_MS = 2000;

export interface Connection {
  client: Client;
  tools: Tool[];
  /** Never rejects. */
  close(): Promise<void>;
}

/** The client declares no capability, so a server cannot ask for model calls, files or a person's input. */
export async function connect({ reach, timeoutMs }: McpServer, signal: AbortSignal | undefined): Promise<Connection> {
  const complaints = new BoundedOutput(4000);
  // In the user's checkout, `npx` and its like would run the repository's code, outside the sandbox.
  const cwd = makeScratchFolder();
  const transport = 'url' in reach ? overHttp(reach) : overStdio(reach, cwd, complaints);
  const client = new Client({ name: 'forgegate', version: '1' });
  const close = async (): Promise<void> => {
    if (transport instanceof StreamableHTTPClientTransport) {
      await Promise.race([transport.terminateSession().catch(() => undefined), sleep(FAREWELL_MS, 0, { ref: false })]);
    }
    await transport.close().catch(() => undefined);
    await removeScratchFolder(cwd);
  };
  try {
    const timeout = Math.max(timeoutMs, LEAST_START_MS);
    const options = { timeout, signal: AbortSignal.any([AbortSignal.timeout(timeout), ...(signal ? [signal] : [])]) };
    await client.connect(transport, options);
    // Asked for tools that the server does not have, the client writes to standard output.
    const tools = client.getServerCapabilities()?.tools ? (await client.listTools(undefined, options)).tools : [];
    return { client, tools, close };
  } catch (error) {
    await close();
    throw new Error(`${describeError(error)} ${complaints.text()}`, { cause: error });
  }
}

function overStdio(
  { command, args, env }: Extract<McpServer['reach'], { command: string }>,
  cwd: string,
  complaints: BoundedOutput,
): Transport {
  // The transport adds these from our own environment unless they are given. Node leaves out an undefined one.
  const withheld = Object.fromEntries(DEFAULT_INHERITED_ENV_VARS.map((name) => [name, undefined]));
  const transport = new StdioClientTransport({
    command,
    args,
    cwd,
    env: { ...withheld, ...env } as Record<string, string>,
    stderr: 'pipe',
    maxBufferSize: MAX_MESSAGE_BYTES,
  });
  transport.stderr?.on('data', (chunk: Buffer) => complaints.add(chunk));
  return transport;
}

function overHttp({ url, headers }: Extract<McpServer['reach'], { url: string }>): Transport {
  return new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers }, fetch: boundedFetch });
}

/** A redirect would carry the headers to an address that the operator did not name. */
async function boundedFetch(url: string | URL, init?: RequestInit): Promise<Response> {
  const response = await fetch(url, { ...init, redirect: 'error' });
  let bytes = 0;
  const meter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      bytes += chunk.length;
      if (bytes > MAX_MESSAGE_BYTES) throw new Error(`The answer is over ${MAX_MESSAGE_BYTES} bytes.`);
      controller.enqueue(chunk);
    },
  });
  return response.body === null ? response : new Response(response.body.pipeThrough(meter), response);
}
