import { once } from 'node:events';
import { openLedger } from './books.js';
import { databaseFile } from './files.js';

export function clientOf(url) {
  const send = async (method, path, body, headers = {}) => {
    const text = body === undefined || typeof body === 'string' ? body : JSON.stringify(body);
    const response = await fetch(url + path, { method, headers, body: text });
    return { status: response.status, headers: response.headers, body: await response.json() };
  };
  return {
    url,
    send,
    open: (body) => send('POST', '/accounts', body),
    transfer: (key, body) => send('POST', '/transfers', body, { 'idempotency-key': key }),
    balance: async (id) => (await send('GET', `/accounts/${id}/balance`)).body.balance,
  };
}

/** Serves the ledger of `openLedger` in this process until the test ends. */
export async function serve(t, options = {}) {
  const { createApi } = await import('../../src/http.js');
  const books = await openLedger(databaseFile(), options);
  const server = createApi(books.ledger).listen(0, '127.0.0.1');
  await once(server, 'listening');
  t.after(() => server.close().closeAllConnections());
  return { ...books, api: clientOf(`http://127.0.0.1:${server.address().port}`) };
}

export function refusal({ status, body }) {
  return [status, body.error?.code];
}
