/** With these, no request left the machine. */
const NEVER_SENT = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(HOST|NET)UNREACH|UND_ERR_CONNECT_TIMEOUT)$|CERT/;
/** Timeouts: the model may have been at work. */
const GAVE_UP = [408, 499];
const OVERLOADED = [503, 529];

interface FailedCall {
  status?: number;
  /** Whether the answer is in the provider's own error format. */
  isFromProvider?: boolean;
  networkCode?: string;
}

/** True only when that is certain. Any other failed call counts as spent, or it could take a run past its cap. */
export function isUnbilled({ status, isFromProvider = false, networkCode = '' }: FailedCall): boolean {
  if (status === undefined) return NEVER_SENT.test(networkCode);
  // A gateway can answer 503 after it has passed the request on.
  if (status >= 500) return OVERLOADED.includes(status) && isFromProvider;
  return status >= 300 && !GAVE_UP.includes(status);
}
