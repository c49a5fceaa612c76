import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

export const REAL_KEY = 'the-real-model-key-7f3a91c2';
/** What every answer reports. `input` holds the cached tokens. */
export const STEP_USAGE = { input: 1000, cached: 200, output: 100 };

export type Answer =
  /** `shell` calls whichever shell tool the client has declared. */
  | { shell?: string; tool?: [name: string, input: unknown]; say?: string; breakOff?: boolean; noUsage?: boolean }
  /** `page` is a gateway's text, in place of the provider's error. */
  | { status: number; headers?: Record<string, string>; message?: string; page?: string }
  | { hang: true };
type Reply = Extract<Answer, { say?: string }>;

export interface Received {
  path: string;
  headers: IncomingHttpHeaders;
  text: string;
  // biome-ignore lint/suspicious/noExplicitAny: tests look at any part of it
  body: any;
  role: string;
}

type Event = Record<string, unknown>;
type Wire = (reply: Reply, request: Received, id: string) => { whole: Event; events: Event[] };

const messages: Wire = ({ shell, tool, say = '', noUsage }, { body }, id) => {
  const [name, input] = tool ?? [
    body.tools?.find((t: Event) => /^bash$/i.test(String(t.name)))?.name ?? 'shell',
    { command: shell },
  ];
  const isCall = shell !== undefined || tool !== undefined;
  const block = isCall
    ? { type: 'tool_use', id: `toolu_${id}`, name, input, caller: { type: 'direct' } }
    : { type: 'text', text: say };
  const { input: all, cached, output } = STEP_USAGE;
  const counts = { input_tokens: all - cached, cache_read_input_tokens: cached, cache_creation_input_tokens: 0 };
  const usage = (given: Event): Event | undefined => (noUsage ? undefined : given);
  const message = { id: `msg_${id}`, type: 'message', role: 'assistant', model: body.model, stop_sequence: null };
  const stop_reason = isCall ? 'tool_use' : 'end_turn';
  const delta = isCall
    ? { type: 'input_json_delta', partial_json: JSON.stringify(input) }
    : { type: 'text_delta', text: say };
  return {
    whole: { ...message, content: [block], stop_reason, usage: usage({ ...counts, output_tokens: output }) },
    events: [
      {
        type: 'message_start',
        message: { ...message, content: [], stop_reason: null, usage: usage({ ...counts, output_tokens: 1 }) },
      },
      { type: 'content_block_start', index: 0, content_block: { type: 'thinking', thinking: '', signature: '' } },
      { type: 'content_block_delta', index: 0, delta: { type: 'thinking_delta', thinking: 'Let me see.' } },
      { type: 'content_block_delta', index: 0, delta: { type: 'signature_delta', signature: 'c2lnbmVk' } },
      { type: 'content_block_stop', index: 0 },
      {
        type: 'content_block_start',
        index: 1,
        content_block: { ...block, ...(isCall ? { input: {} } : { text: '' }) },
      },
      { type: 'content_block_delta', index: 1, delta },
      { type: 'content_block_stop', index: 1 },
      { type: 'message_delta', delta: { stop_reason, stop_sequence: null }, usage: usage({ output_tokens: output }) },
      { type: 'message_stop' },
    ],
  };
};

const responses: Wire = ({ shell, tool, say = '', noUsage }, request, id) => {
  const [name, input] = tool ?? ['exec_command', { cmd: shell }];
  const call = { id: `item_${id}`, call_id: `call_${id}`, status: 'completed' };
  // For some models Codex offers its tools only as functions of a script.
  const toolCall = request.text.includes('"type":"custom","name":"exec"')
    ? { ...call, type: 'custom_tool_call', name: 'exec', input: `text(await tools.${name}(${JSON.stringify(input)}))` }
    : { ...call, type: 'function_call', name, arguments: JSON.stringify(input) };
  const content = [{ type: 'output_text', text: say, annotations: [] }];
  const item =
    shell !== undefined || tool !== undefined
      ? toolCall
      : { id: `msg_${id}`, type: 'message', role: 'assistant', content };
  const usage = {
    input_tokens: STEP_USAGE.input,
    input_tokens_details: { cached_tokens: STEP_USAGE.cached },
    output_tokens: STEP_USAGE.output,
    total_tokens: STEP_USAGE.input + STEP_USAGE.output,
  };
  const summary = [{ type: 'summary_text', text: 'Let me see.' }];
  const reasoning = { id: `rs_${id}`, type: 'reasoning', summary, encrypted_content: 'c2VhbGVk' };
  const whole = {
    id: `resp_${id}`,
    object: 'response',
    status: 'completed',
    output: [reasoning, item],
    usage: noUsage ? null : usage,
  };
  return {
    whole,
    events: [
      { type: 'response.created', response: { ...whole, status: 'in_progress', output: [], usage: null } },
      ...whole.output.flatMap((item, output_index) =>
        ['added', 'done'].map((phase) => ({ type: `response.output_item.${phase}`, output_index, item })),
      ),
      { type: 'response.completed', response: whole },
    ],
  };
};

const chat: Wire = ({ shell, tool, say = '', noUsage }, { body }, id) => {
  const [name, input] = tool ?? ['shell', { command: shell }];
  const isCall = shell !== undefined || tool !== undefined;
  const calls = [
    { index: 0, id: `call_${id}`, type: 'function', function: { name, arguments: JSON.stringify(input) } },
  ];
  const message = { role: 'assistant', ...(isCall ? { content: null, tool_calls: calls } : { content: say }) };
  const finish_reason = isCall ? 'tool_calls' : 'stop';
  const usage = noUsage
    ? undefined
    : {
        prompt_tokens: STEP_USAGE.input,
        prompt_tokens_details: { cached_tokens: STEP_USAGE.cached },
        completion_tokens: STEP_USAGE.output,
        total_tokens: STEP_USAGE.input + STEP_USAGE.output,
      };
  const base = { id: `chatcmpl_${id}`, created: 1, model: body.model };
  return {
    whole: { ...base, object: 'chat.completion', choices: [{ index: 0, message, finish_reason }], usage },
    events: [
      { ...base, choices: [{ index: 0, delta: message, finish_reason: null }], usage: null },
      { ...base, choices: [{ index: 0, delta: {}, finish_reason }], usage: null },
      ...(body.stream_options?.include_usage ? [{ ...base, choices: [], usage }] : []),
    ],
  };
};

const gemini: Wire = ({ shell, say = '' }) => {
  const part =
    shell === undefined ? { text: say } : { functionCall: { name: 'run_shell_command', args: { command: shell } } };
  const usageMetadata = { promptTokenCount: STEP_USAGE.input, candidatesTokenCount: STEP_USAGE.output };
  const whole = { candidates: [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }], usageMetadata };
  return { whole, events: [whole] };
};

const WIRES: Record<string, Wire> = {
  '/v1/messages': messages,
  '/v1/responses': responses,
  '/v1/chat/completions': chat,
};

function answerWith(answer: Answer, request: Received, id: string, response: ServerResponse): void {
  const json = (status: number, body: unknown, headers = {}): void =>
    void response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
  const wire = /generateContent$/i.test(request.path) ? gemini : WIRES[request.path];
  if ('hang' in answer) return;
  if ('status' in answer && answer.page !== undefined) {
    response.writeHead(answer.status, answer.headers).end(answer.page);
  } else if ('status' in answer) {
    json(
      answer.status,
      { type: 'error', error: { type: 'api_error', message: answer.message ?? 'No.' } },
      answer.headers,
    );
  } else if (wire === undefined) {
    json(request.path.endsWith('/count_tokens') ? 200 : 404, { input_tokens: STEP_USAGE.input });
  } else if (request.body.stream !== true && !request.path.includes(':stream')) {
    json(200, wire(answer, request, id).whole);
  } else {
    const events = wire(answer, request, id).events.map(
      (event) => `${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`,
    );
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    if (answer.breakOff) response.write(events[0], () => response.destroy());
    else trickle([...events, ...(wire === chat ? ['data: [DONE]\n\n'] : [])].join(''), response);
  }
}

/** In pieces that end in the middle of lines, and of any key. */
function trickle(rest: string, response: ServerResponse): void {
  const keyAt = rest.indexOf(REAL_KEY);
  const size = keyAt === -1 ? 300 : keyAt + 5;
  if (rest === '') response.end();
  else
    response.write(rest.slice(0, size), () => setTimeout(trickle, keyAt === -1 ? 0 : 10, rest.slice(size), response));
}

const servers: ReturnType<typeof createServer>[] = [];
afterAll(() => {
  for (const server of servers.splice(0)) server.close().closeAllConnections();
});

/**
 * A model on loopback that speaks Anthropic's, OpenAI's two and Gemini's protocols, streamed or not.
 * Each role's answers are given in order; when they run out, it says that it has finished.
 */
export async function startStreamingModel(script: Record<string, Answer[]> | ((request: Received) => Answer)) {
  const requests: Received[] = [];
  const server = createServer(async (incoming, response) => {
    const sent = await text(incoming);
    const { headers, url = '' } = incoming;
    const role = /# Role: (\w+)/.exec(sent)?.[1] ?? 'any';
    const request = { path: url.split('?')[0] as string, headers, text: sent, body: JSON.parse(sent), role };
    const turn = requests.filter((earlier) => earlier.role === role).length;
    requests.push(request);
    const hasKey = [headers['x-api-key'], headers['x-goog-api-key'], headers.authorization?.slice(7)].includes(
      REAL_KEY,
    );
    const answer = typeof script === 'function' ? script(request) : (script[role]?.[turn] ?? { say: 'Finished.' });
    answerWith(hasKey ? answer : { status: 401 }, request, String(requests.length), response);
  });
  servers.push(server);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  return {
    requests,
    url,
    env: {
      anthropic: { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: REAL_KEY },
      openai: { OPENAI_BASE_URL: url, OPENAI_API_KEY: REAL_KEY },
    },
  };
}
