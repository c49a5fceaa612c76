// Begins a transfer, and kills its own process as soon as the debit is written and the credit is not.
import { writeSync } from 'node:fs';
import { openDatabase } from '../../src/database.js';
import { Ledger } from '../../src/ledger.js';

const db = openDatabase(process.env.LEDGER_DB);
const prepare = db.prepare.bind(db);
db.prepare = (sql) => {
  const statement = prepare(sql);
  const run = statement.run.bind(statement);
  statement.run = (...values) => {
    const result = run(...values);
    const postings = prepare('SELECT side, amount FROM postings ORDER BY id').all();
    if (postings.length % 2 === 1) {
      writeSync(1, JSON.stringify(postings.at(-1)));
      process.kill(process.pid, 'SIGKILL');
    }
    return result;
  };
  return statement;
};

const { key, ...request } = JSON.parse(process.env.TRANSFER);
new Ledger(db).transfer(key, request);
