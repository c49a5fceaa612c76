import { type RunEvent, withoutRepeats } from '../model/events.js';
import { redactDeep } from './redact-deep.js';

type Listener = (event: RunEvent) => void;

/** The one way out for a run's events, so that neither the journal nor a display can be given a secret. */
export function announcer(books: { record: Listener }, onEvent: Listener, secrets: readonly string[]): Listener {
  return withoutRepeats((event: RunEvent) => {
    const redacted = redactDeep(event, secrets);
    books.record(redacted);
    onEvent(redacted);
  });
}
