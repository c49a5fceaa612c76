import type { AddressInfo } from 'node:net';
import { openDatabase } from './database.js';
import { createApi } from './http.js';
import { Ledger } from './ledger.js';

// An empty path would give a temporary database, and an empty host every address, so empty counts as unset.
const LEDGER_DB = process.env.LEDGER_DB || 'ledger.db';
const HOST = process.env.HOST || '127.0.0.1';
const PORT = process.env.PORT || '3000';

const server = createApi(new Ledger(openDatabase(LEDGER_DB)));
server.listen(Number(PORT), HOST, () => {
  console.log(`Listening on http://${HOST}:${(server.address() as AddressInfo).port}`);
});
