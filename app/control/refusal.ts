import { ForgeError } from '../../forge/model/errors.js';

/** A request that is answered with this status, and with the cause and the fix as JSON. */
export class Refusal extends ForgeError {
  readonly status: number;
  readonly retryAfterSeconds: number | undefined;

  constructor(status: number, message: string, fix: string, retryAfterSeconds?: number) {
    super(message, fix);
    this.status = status;
    this.retryAfterSeconds = retryAfterSeconds;
  }
}

/** The same for what does not exist and for what the caller may not see, so that neither can be told from the other. */
export function notFound(what: string): Refusal {
  return new Refusal(
    404,
    `There is no such ${what}, or you cannot see it.`,
    'Check the address, and who you are signed in as.',
  );
}
