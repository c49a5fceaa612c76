import { unescape as percentDecoded } from 'node:querystring';

export interface TracingSettings {
  url: string;
  headers: Record<string, string>;
  resource: Record<string, string>;
  /** For one export, and for how long the last one may keep the process alive. */
  timeoutMs: number;
  /** Paths of PEM files. */
  tls: { ca?: string; cert?: string; key?: string };
}

const DEFAULT_ENDPOINT = 'http://localhost:4318';
/** The standard's ten seconds would be how long a command lingers when the collector hangs. */
const DEFAULT_TIMEOUT_MS = 2000;

/**
 * `undefined` unless the standard variables ask for spans. Throws when they ask for what cannot be done. The SDK reads
 * only the process's own environment, and the App's settings may come from a file.
 */
export function tracingSettings(env: NodeJS.ProcessEnv): TracingSettings | undefined {
  const read = (name: string): string | undefined => env[`OTEL_${name}`]?.trim() || undefined;
  const otlp = (name: string): string | undefined =>
    read(`EXPORTER_OTLP_TRACES_${name}`) ?? read(`EXPORTER_OTLP_${name}`);
  const exporters = read('TRACES_EXPORTER')
    ?.toLowerCase()
    .split(/\s*,\s*/);
  const wanted = exporters === undefined ? otlp('ENDPOINT') !== undefined : exporters.includes('otlp');
  if (!wanted || read('SDK_DISABLED')?.toLowerCase() === 'true') return undefined;

  if (otlp('PROTOCOL') === 'grpc') {
    throw new Error(
      "Forgegate does not speak gRPC. Set OTEL_EXPORTER_OTLP_PROTOCOL=http/json and the collector's HTTP port.",
    );
  }
  const base = read('EXPORTER_OTLP_ENDPOINT') ?? DEFAULT_ENDPOINT;
  const url = read('EXPORTER_OTLP_TRACES_ENDPOINT') ?? `${base.replace(/\/+$/, '')}/v1/traces`;
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) {
    throw new Error('The OTLP endpoint is not an http or https URL. Correct OTEL_EXPORTER_OTLP_ENDPOINT.');
  }
  const attributes = pairs(read('RESOURCE_ATTRIBUTES'));
  const timeoutMs = Number(otlp('TIMEOUT'));
  return {
    url,
    headers: { ...pairs(read('EXPORTER_OTLP_HEADERS')), ...pairs(read('EXPORTER_OTLP_TRACES_HEADERS')) },
    resource: { ...attributes, 'service.name': read('SERVICE_NAME') ?? attributes['service.name'] ?? 'forgegate' },
    timeoutMs: timeoutMs > 0 && timeoutMs < 2 ** 31 ? timeoutMs : DEFAULT_TIMEOUT_MS,
    tls: { ca: otlp('CERTIFICATE'), cert: otlp('CLIENT_CERTIFICATE'), key: otlp('CLIENT_KEY') },
  };
}

function pairs(text: string = ''): Record<string, string> {
  const entries = text.split(',').flatMap((pair) => {
    const [, key, value = ''] = /^\s*([^=\s]+)\s*=(.*)$/.exec(pair) ?? [];
    return key === undefined ? [] : [[key, percentDecoded(value.trim())]];
  });
  return Object.fromEntries(entries);
}
