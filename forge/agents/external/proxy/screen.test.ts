import { APIS } from './apis.js';
import { screen } from './screen.js';

const run = (name, body) =>
  screen(
    APIS.find((api) => api.name === name),
    JSON.stringify(body),
    'chosen',
  );
const user = (...content) => [{ role: 'user', content }];
const url = 'https://example.invalid/';

test.each([
  ['messages', { tools: [{ type: 'web_search_20250305', name: 'web_search' }] }],
  ['messages', { tools: [{ type: 'code_execution_20250825', name: 'code_execution' }] }],
  ['messages', { mcp_servers: [{ name: 'remote' }] }],
  ['messages', { messages: user({ type: 'tool_addition', tool: { type: 'web_fetch_20250910' } }) }],
  ['messages', { messages: user({ type: 'tool_result', content: [{ type: 'image', source: { type: 'url', url } }] }) }],
  ['messages', { messages: user({ type: 'document', source: { type: 'base64', media_type: 'application/pdf' } }) }],
  ['messages', { context_management: { edits: [{ type: 'compact_20260112' }] } }],
  ['responses', { tools: [{ type: 'web_search' }] }],
  ['responses', { tools: [{ type: 'tool_search' }] }],
  ['responses', { input: [{ type: 'additional_tools', tools: [{ type: 'namespace', tools: [{ type: 'mcp' }] }] }] }],
  ['responses', { input: user({ type: 'input_image', image_url: url }) }],
  ['responses', { input: user({ type: 'input_image', file_id: 'file-1' }) }],
  ['responses', { input: user({ type: 'input_file', file_data: 'AAAA' }) }],
  ['responses', { input: [{ id: 'msg_1' }] }],
  ['responses', { previous_response_id: 'resp_1' }],
  ['responses', { background: true }],
  ['responses', { reasoning: { mode: 'pro' } }],
  ['chat', { n: 8 }],
  ['chat', { web_search_options: {} }],
  ['chat', { tools: [{ google_search: {} }] }],
  ['chat', { messages: user({ type: 'image_url', image_url: { url } }) }],
  ['chat', { messages: user({ video_url: { url } }) }],
  ['chat', { messages: user({ type: ['text'] }) }],
])('%s refuses %j', (name, body) => {
  expect(() => run(name, body)).toThrow('is not allowed');
});

test.each(['{', '[]', 'null', '{"max_tokens":-1}', `{"messages":${'['.repeat(50)}${']'.repeat(50)}}`])(
  'refuses the malformed body %s',
  (text) => {
    expect(() => screen(APIS[0], text, 'chosen')).toThrow(expect.objectContaining({ status: 400 }));
  },
);

test("leaves a tool's own schema and arguments alone, whatever they hold", () => {
  const body = {
    tools: [{ name: 'get', input_schema: { type: 'object', properties: { url: { type: 'string' } } } }],
    messages: [{ role: 'assistant', content: [{ type: 'tool_use', name: 'get', input: { type: 'web_search', url } }] }],
  };
  expect(run('messages', body).body).toEqual({ ...body, model: 'chosen' });
});

test('pins the model, and leaves out what would raise the price', () => {
  const system = [{ type: 'text', text: 'Hi', cache_control: { type: 'ephemeral', ttl: '1h' } }];
  const screened = run('messages', { model: 'dearer', speed: 'fast', service_tier: 'priority', max_tokens: 9, system });

  expect(screened).toMatchObject({ dropped: ['speed', 'service_tier'], outputTokens: 9 });
  expect(screened.body).toEqual({ model: 'chosen', system: [{ ...system[0], cache_control: { type: 'ephemeral' } }] });
});

test('counts a token for every byte, and more for a picture', () => {
  const tokens = (part) => run('chat', { messages: user(part) }).inputTokens;
  const empty = tokens({ type: 'text', text: '' });

  expect(tokens({ type: 'text', text: '語'.repeat(100) }) - empty).toBe(300);
  expect(tokens({ type: 'image_url', image_url: { url: 'data:image/png;base64,AA' } }) - empty).toBeGreaterThan(5000);
});
