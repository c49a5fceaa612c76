import assert from 'node:assert/strict';
import { test } from 'node:test';
import { openDatabase } from '../src/database.js';
import { databaseFile } from './support/files.js';

test('a database is opened with a write-ahead log and foreign keys', () => {
  const db = openDatabase(databaseFile());
  assert.deepEqual(db.prepare('PRAGMA journal_mode').all(), [{ journal_mode: 'wal' }]);
  assert.deepEqual(db.prepare('PRAGMA foreign_keys').all(), [{ foreign_keys: 1 }]);
});
