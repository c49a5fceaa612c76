import { REPORT_FILE } from './runner.js';

/**
 * A Mocha reporter, as source text. Mocha loads it before the tests and constructs it after them, so the report is
 * written on exit: that way a file that does not load, or a test that ends the process, leaves one too.
 */
export const MOCHA_REPORTER = `const { writeFileSync } = require('fs');
const { join } = require('path');
const { inspect } = require('util');

const folder = /forgegate=(report-[\\w.]+)/.exec(process.argv.join(' '));
const stringify = JSON.stringify;
const cases = new Map();
const suiteErrors = [];
let runner;
let ended = false;

// Mocha prints why a file did not load, and tells no reporter.
let complaint = '';
const write = process.stderr.write;
process.stderr.write = function (text, ...rest) {
  if (!runner) complaint += text;
  return write.call(this, text, ...rest);
};
process.on('uncaughtExceptionMonitor', (error) => (complaint += explain(error)));

function explain(error) {
  return (error && error.stack) || inspect(error);
}

function record(test, status, message) {
  // A test that has passed can still fail, by calling done() again.
  if (cases.has(test) && cases.get(test).status === 'failed') return;
  const suite = [];
  for (let group = test.parent; group; group = group.parent) if (group.title) suite.unshift(group.title);
  // With --parallel, only the path of titles comes from the worker.
  const path = test.titlePath ? test.titlePath().slice(0, -1) : suite;
  cases.set(test, { name: test.title, suite: path, status, file: test.file || undefined, message });
}

module.exports = function Reporter(started) {
  runner = started;
  if (runner._opts && runner._opts.dryRun) suiteErrors.push({ message: 'Mocha is set to dry-run, so no test ran.' });
  runner.on('pass', (test) => record(test, 'passed'));
  runner.on('pending', (test) => record(test, 'skipped'));
  runner.on('fail', (test, error) => {
    if (test.type === 'test') return record(test, 'failed', explain(error));
    suiteErrors.push({ message: test.title + ': ' + explain(error), file: test.file || undefined });
  });
  runner.on('end', () => (ended = true));
};

process.on('exit', () => {
  if (!folder) return;
  if (!runner) suiteErrors.push({ message: complaint.trim() || 'The process ended while the test files were loading.' });
  else if (!ended) suiteErrors.push({ message: 'The process ended before the tests had finished.' });
  const tests = [...cases.values()];
  // The total counts tests that .only leaves out, so it is asked only of a run that had cause to stop.
  const stopped = runner && (runner._abort || suiteErrors.length > 0 || tests.some((test) => test.status === 'failed'));
  const unfinished = stopped ? (runner.total || 0) - tests.length : 0;
  writeFileSync(join(__dirname, '..', folder[1], '${REPORT_FILE}'), stringify({ tests, suiteErrors, unfinished }));
});
`;
