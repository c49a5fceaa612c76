import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { bookedRun, PLAYER, used } from '../../../test/support/books.js';
import type { RunEvent } from '../../model/events.js';
import { bookkeeperOf } from '../bookkeeper.js';
import { memoryJournal } from '../memory-journal.js';
import { tracingSettings } from './settings.js';

const PRIVATE = 'private words';
const RUN = bookedRun({ title: PRIVATE, name: '7-private-words', branch: 'forge/7-private-words', place: '/private' });

const EVENTS: RunEvent[] = [
  { type: 'run-started', run: RUN.name, branch: RUN.branch, resumed: false },
  { type: 'stage-started', stage: 'baseline' },
  { type: 'command', purpose: 'test', command: PRIVATE },
  { type: 'stage-started', stage: 'spec', role: 'spec' },
  { type: 'model-step', player: PLAYER, usage: used(1000, 50, { cachedTokens: 600 }), ms: 1500 },
  { type: 'tool-call', tool: 'read_file', detail: PRIVATE, ok: true, ms: 3 },
  { type: 'tool-call', tool: PRIVATE, detail: PRIVATE, ok: false, ms: 0 },
  { type: 'notice', text: PRIVATE },
  { type: 'stage-rejected', stage: 'spec', reason: PRIVATE },
  {
    type: 'stage-sealed',
    stage: 'spec',
    role: 'spec',
    result: 'done',
    commit: 'c',
    subject: PRIVATE,
    usage: used(1, 1),
  },
  { type: 'stage-started', stage: 'tests', role: 'tester' },
  { type: 'model-step', player: { ...PLAYER, model: 'google/small' }, usage: used(5, 5, { cost: null }), ms: 1 },
  { type: 'decided', decision: 'over-budget', by: PRIVATE, reason: PRIVATE },
  { type: 'run-ended', outcome: 'over-budget', reason: PRIVATE },
];

const valuesOf = (attributes) => Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));

/** The collector answers only after the books are closed, so a close that waited for it would never end. */
async function collected(events: RunEvent[], env: NodeJS.ProcessEnv = {}) {
  const collector = createServer();
  await once(collector.listen(0, '127.0.0.1'), 'listening');
  const asked = once(collector, 'request');
  const endpoint = { OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${collector.address().port}/` };
  const patient = { OTEL_EXPORTER_OTLP_TIMEOUT: '600000' };
  const books = await bookkeeperOf(memoryJournal(), { budgets: {}, env: { ...endpoint, ...patient, ...env } }).open(
    RUN,
  );
  for (const event of events) books.record(event);
  await books.close();
  const [request, response] = await asked;
  const body = await text(request);
  response.end('{}');
  await once(collector.close(), 'close');
  const [{ resource, scopeSpans }] = JSON.parse(body).resourceSpans;
  const spans = scopeSpans[0].spans.map((span) => ({ ...span, attributes: valuesOf(span.attributes) }));
  const named = (name: string) => spans.find((span) => span.name === name);
  return { request, body, spans, named, resource: valuesOf(resource.attributes) };
}

test('a run reaches the collector as one tree of spans, with no text in it', async () => {
  const { request, body, spans, named, resource } = await collected(EVENTS, {
    OTEL_EXPORTER_OTLP_HEADERS: 'authorization=Basic%20YQ==',
    OTEL_RESOURCE_ATTRIBUTES: 'team=tools',
  });
  expect([request.url, request.headers.authorization]).toEqual(['/v1/traces', 'Basic YQ==']);
  expect(resource).toMatchObject({ 'service.name': 'forgegate', team: 'tools' });
  expect(body).not.toMatch(/private/i);

  const parentOf = (span) => spans.find(({ spanId }) => spanId === span.parentSpanId)?.name;
  expect(spans.map((span) => [span.name, parentOf(span), span.attributes['error.type']])).toEqual([
    ['baseline', 'invoke_workflow full', undefined],
    ['chat large', 'invoke_agent spec', undefined],
    ['execute_tool read_file', 'invoke_agent spec', undefined],
    ['execute_tool _OTHER', 'invoke_agent spec', 'tool_error'],
    ['invoke_agent spec', 'invoke_workflow full', undefined],
    ['chat small', 'invoke_agent tester', undefined],
    ['invoke_agent tester', 'invoke_workflow full', 'over-budget'],
    ['invoke_workflow full', undefined, 'over-budget'],
  ]);
  const chat = named('chat large');
  expect(chat.attributes).toMatchObject({
    'gen_ai.operation.name': 'chat',
    'gen_ai.provider.name': 'anthropic',
    'gen_ai.request.model': 'large',
    'gen_ai.conversation.id': 'run-a',
    'gen_ai.usage.input_tokens': 1000,
    'gen_ai.usage.cache_read.input_tokens': 600,
    'gen_ai.usage.output_tokens': 50,
    'forgegate.cost.usd': 1.5,
  });
  expect(BigInt(chat.endTimeUnixNano) - BigInt(chat.startTimeUnixNano)).toBeGreaterThanOrEqual(1_500_000_000n);
  expect(named('chat small').attributes['gen_ai.provider.name']).toBe('gcp.gemini');
  expect(Object.keys(named('chat small').attributes)).not.toContain('forgegate.cost.usd');
});

test('a run that is interrupted ends its spans as such', async () => {
  const { spans } = await collected(EVENTS.slice(0, 2));
  expect(spans.map(({ attributes }) => attributes['error.type'])).toEqual(['interrupted', 'interrupted']);
});

test.each([
  [{}, undefined],
  [{ OTEL_SERVICE_NAME: 'a', OTEL_EXPORTER_OTLP_ENDPOINT: '' }, undefined],
  [{ OTEL_EXPORTER_OTLP_ENDPOINT: 'http://a.invalid', OTEL_SDK_DISABLED: 'TRUE' }, undefined],
  [{ OTEL_EXPORTER_OTLP_ENDPOINT: 'http://a.invalid', OTEL_TRACES_EXPORTER: 'none' }, undefined],
  [{ OTEL_TRACES_EXPORTER: 'console, otlp' }, 'http://localhost:4318/v1/traces'],
  [
    { OTEL_EXPORTER_OTLP_ENDPOINT: 'http://a.invalid', OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: 'https://b.invalid/t' },
    'https://b.invalid/t',
  ],
])('the settings %j name the collector %s', (env, url) => {
  expect(tracingSettings(env)?.url).toBe(url);
});

test.each([
  [{ OTEL_EXPORTER_OTLP_ENDPOINT: 'collector.invalid:4318' }, /not an http or https URL/],
  [{ OTEL_EXPORTER_OTLP_ENDPOINT: 'http://a.invalid', OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc' }, /gRPC/],
  [{ OTEL_EXPORTER_OTLP_ENDPOINT: 'https://a.invalid', OTEL_EXPORTER_OTLP_CERTIFICATE: 'absent.pem' }, /absent\.pem/],
])('the settings %j are a notice, and stop no run', async (env, message) => {
  const books = await bookkeeperOf(memoryJournal(), { budgets: {}, env }).open(RUN);
  await books.close();
  expect(books.notices).toEqual([expect.stringMatching(message)]);
});
