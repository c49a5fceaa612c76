import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import type { Script } from '../../forge/agents/scripted.js';
import { type MockUsage, type Prompt, type Reply, WIRES, type Wire } from './mock-wire.js';

interface Failure {
  /** With 0, the connection is dropped. */
  status: number;
  headers?: Record<string, string>;
  /** In place of the provider's usual error. */
  body?: string;
}

const TOO_LONG: Record<Wire['name'], string> = {
  anthropic: 'prompt is too long: 210000 tokens > 200000 maximum',
  openai: 'Your input exceeds the context window of this model. Please adjust your input and try again.',
  google: 'The input token count (1100000) exceeds the maximum number of tokens allowed (1048576).',
  compatible: 'request (18031 tokens) exceeds the available context size (8192 tokens), try increasing it',
};

interface Options {
  /** The key that it accepts. */
  key?: string;
  /** What each reply reports. `false` plays an endpoint that reports nothing. */
  usage?: MockUsage | false | ((request: MockRequest) => MockUsage);
  /** How the first requests are answered, one each: an HTTP status, or more. */
  failures?: (number | Failure)[];
  /** A longer request is refused as too long, in the provider's words. */
  contextBytes?: number;
  /** Changes a reply's JSON text on its way out. */
  garble?(json: string, number: number): string;
  /** The numbers of the requests, from 1, whose replies are marked as cut off at the output limit. */
  cutOff?: number[];
  /** Awaited before each reply, so that a test can hold a run at a chosen step. */
  beforeReply?(request: MockRequest): Promise<void> | void;
}

interface MockRequest extends Prompt {
  provider: Wire['name'];
  role: string;
  /** As it was sent. */
  body: string;
}

export interface MockModel {
  url: string;
  key: string;
  /** Every well-formed request with the right key, in order. */
  requests: MockRequest[];
  /** Each names a model and points its provider at this server. */
  env: Record<Wire['name'], Record<string, string>>;
  close(): Promise<void>;
}

/** Plays a script on loopback, in the wire format of whichever provider's client calls it. */
export async function startMockModel(script: Script, options: Options = {}): Promise<MockModel> {
  const { key = 'mock-model-key-5d1c9e', usage = { input: 1000, cached: 200, output: 100 } } = options;
  const failures = [...(options.failures ?? [])];
  const unopened = [...script.sessions];
  const repliesLeft = new Map<string, Reply[]>();
  const requests: MockRequest[] = [];

  function nextReply({ role, hasAssistantTurn }: MockRequest): Reply {
    if (!hasAssistantTurn) {
      const index = unopened.findIndex((session) => session.role === role);
      repliesLeft.set(role, index === -1 ? [] : unopened.splice(index, 1).flatMap(({ replies }) => replies));
    }
    const reply = repliesLeft.get(role)?.shift();
    if (reply === undefined) throw new Error(`The script ran out of replies for the role "${role}".`);
    return { ...reply, calls: reply.calls ?? [] };
  }

  async function respond(incoming: IncomingMessage): Promise<[number, unknown, Failure['headers']?]> {
    const path = incoming.url ?? '';
    const body = await text(incoming);
    const wire = WIRES.find((candidate) => candidate.path.test(path));
    if (wire === undefined || incoming.method !== 'POST') return [404, { error: { message: `No route ${path}.` } }];
    const given = String(incoming.headers[wire.keyHeader]).replace(/^Bearer /, '');
    if (given !== key) {
      // The key is echoed on purpose: some providers do, and Forgegate must not pass it on.
      const status = wire.name === 'google' ? 400 : 401;
      return [status, wire.error(status, `API key not valid: ${given}`)];
    }
    try {
      const prompt = wire.read(JSON.parse(body), path);
      const request = { ...prompt, provider: wire.name, role: /^# Role: (\w+)/.exec(prompt.system)?.[1] ?? '', body };
      const number = requests.push(request);
      const failure = failures.shift();
      if (failure !== undefined) {
        const { status, headers, body: said }: Failure = typeof failure === 'number' ? { status: failure } : failure;
        if (status === 0) incoming.socket.destroy();
        return [status || 500, said ?? wire.error(status, 'The mock was told to fail.'), headers];
      }
      if (body.length > (options.contextBytes ?? body.length)) return [400, wire.error(400, TOO_LONG[wire.name])];
      const reply = nextReply(request);
      await options.beforeReply?.(request);
      const cutOff = options.cutOff?.includes(number) ?? false;
      const used = typeof usage === 'function' ? usage(request) : usage || undefined;
      const json = JSON.stringify(wire.answer({ id: String(number), model: prompt.model, reply, usage: used, cutOff }));
      return [200, options.garble?.(json, number) ?? json];
    } catch (error) {
      return [400, wire.error(400, String(error))];
    }
  }

  const server = createServer((incoming, response) => {
    respond(incoming).then(
      ([status, body, headers = { 'retry-after': '0' }]) => {
        response.writeHead(status, { 'content-type': 'application/json', ...(status === 200 ? {} : headers) });
        response.end(typeof body === 'string' ? body : JSON.stringify(body));
      },
      () => response.destroy(),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  return {
    url,
    key,
    requests,
    env: {
      anthropic: { FORGEGATE_MODEL: 'anthropic/claude-sonnet-4-6', ANTHROPIC_API_KEY: key, ANTHROPIC_BASE_URL: url },
      openai: { FORGEGATE_MODEL: 'openai/gpt-5.4', OPENAI_API_KEY: key, OPENAI_BASE_URL: `${url}/v1` },
      google: { FORGEGATE_MODEL: 'google/gemini-3.5-flash', GEMINI_API_KEY: key, GOOGLE_GEMINI_BASE_URL: url },
      compatible: {
        FORGEGATE_MODEL: 'compatible/local/coder',
        FORGEGATE_COMPATIBLE_API_KEY: key,
        FORGEGATE_COMPATIBLE_BASE_URL: `${url}/v1`,
        FORGEGATE_PRICES: '{ compatible/*: 0 }',
      },
    },
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
}
