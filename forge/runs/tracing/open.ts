import { describeError } from '../../model/errors.js';
import type { BookedRun } from '../books.js';
import { tracingSettings } from './settings.js';
import type { Tracing } from './spans.js';

/** Loads OpenTelemetry only when its variables ask for spans. A fault in them is a notice, and no reason to stop. */
export async function openTracing(
  env: NodeJS.ProcessEnv,
  run: BookedRun,
  notice: (text: string) => void,
): Promise<Tracing | undefined> {
  try {
    const settings = tracingSettings(env);
    return settings && (await (await import('./otlp.js')).exportSpans(settings, run));
  } catch (error) {
    notice(`No spans are exported. ${describeError(error)}`);
    return undefined;
  }
}
