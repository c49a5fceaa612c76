import { readFile } from 'node:fs/promises';
import { Agent as HttpAgent } from 'node:http';
import { Agent as HttpsAgent } from 'node:https';
import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-http';
import { defaultResource, resourceFromAttributes } from '@opentelemetry/resources';
import { BatchSpanProcessor, NodeTracerProvider } from '@opentelemetry/sdk-trace-node';
import type { BookedRun } from '../books.js';
import type { TracingSettings } from './settings.js';
import { RunSpans, type Tracing } from './spans.js';

export async function exportSpans(settings: TracingSettings, run: BookedRun): Promise<Tracing> {
  const { url, headers, timeoutMs } = settings;
  const agent = await agentFor(settings);
  const exporter = new OTLPTraceExporter({ url, headers, timeoutMillis: timeoutMs, httpAgentOptions: () => agent });
  // Never registered, so that no library's own spans, which may hold prompts, find their way to it.
  const provider = new NodeTracerProvider({
    resource: defaultResource().merge(resourceFromAttributes(settings.resource)),
    spanProcessors: [new BatchSpanProcessor(exporter)],
  });
  const spans = new RunSpans(provider.getTracer('forgegate'), run);
  return {
    record: (event) => spans.record(event),
    close() {
      spans.end();
      // The last spans go out behind the run's back. The exporter's own timeout begins anew with every byte, so a
      // collector that answers drop by drop would keep the process alive.
      setTimeout(() => cut(agent), timeoutMs).unref();
      provider.shutdown().catch(() => undefined);
    },
  };
}

async function agentFor({ url, tls, timeoutMs: timeout }: TracingSettings): Promise<HttpAgent> {
  if (new URL(url).protocol === 'http:') return new HttpAgent({ timeout });
  const [ca, cert, key] = await Promise.all([tls.ca, tls.cert, tls.key].map((path) => path && readFile(path)));
  return new HttpsAgent({ timeout, ca, cert, key });
}

/** With an error of no known kind, after which the exporter does not try again. */
function cut(agent: HttpAgent): void {
  for (const socket of Object.values(agent.sockets).flat()) socket?.destroy(new Error('The collector is too slow.'));
}
