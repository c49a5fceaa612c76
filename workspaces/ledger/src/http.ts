import { createServer, type IncomingMessage, type Server } from 'node:http';
import { type ErrorCode, LedgerError } from './errors.js';
import type { Ledger } from './ledger.js';

const MOST_BODY_BYTES = 16_384;

const STATUSES: Record<ErrorCode, number> = {
  'invalid-request': 422,
  'insufficient-funds': 422,
  'balance-out-of-range': 422,
  'not-found': 404,
  'key-reused': 409,
  'account-exists': 409,
  busy: 503,
};

interface Answer {
  status: number;
  body: unknown;
}

export function createApi(ledger: Ledger): Server {
  return createServer(async (request, response) => {
    const { status, body } = await route(ledger, request).catch(refusal);
    response.writeHead(status, { 'content-type': 'application/json', ...(status === 503 && { 'retry-after': '1' }) });
    response.end(JSON.stringify(body));
  });
}

async function route(ledger: Ledger, request: IncomingMessage): Promise<Answer> {
  const line = `${request.method} ${request.url?.split('?')[0]}`;
  if (line === 'POST /accounts') return { status: 201, body: ledger.openAccount(await readJson(request)) };
  if (line === 'POST /transfers')
    return { status: 201, body: ledger.transfer(request.headers['idempotency-key'], await readJson(request)) };
  if (line === 'GET /reconciliation') return { status: 200, body: ledger.reconcile() };
  const id = /^GET \/accounts\/([\w-]+)\/balance$/.exec(line)?.[1];
  if (id !== undefined) return { status: 200, body: { id, balance: ledger.balance(id) } };
  throw new LedgerError('not-found', 'There is no such route.');
}

async function readJson(request: IncomingMessage): Promise<unknown> {
  const chunks: Buffer[] = [];
  let size = 0;
  // A body that is too long is read to its end, so that the client can still be answered.
  for await (const chunk of request) {
    size += chunk.length;
    if (size <= MOST_BODY_BYTES) chunks.push(chunk);
  }
  if (size > MOST_BODY_BYTES) throw new LedgerError('invalid-request', `The body is over ${MOST_BODY_BYTES} bytes.`);
  try {
    return JSON.parse(Buffer.concat(chunks).toString());
  } catch {
    throw new LedgerError('invalid-request', 'The body is not JSON.');
  }
}

/** Whatever else goes wrong, such as a full disk, the client should retry: its key makes that safe. */
function refusal(error: unknown): Answer {
  if (!(error instanceof LedgerError)) console.error(error);
  const { code, message } =
    error instanceof LedgerError ? error : new LedgerError('busy', 'The ledger is unavailable.');
  return { status: STATUSES[code], body: { error: { code, message } } };
}
