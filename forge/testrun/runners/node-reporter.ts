import { REPORT_FILE } from './runner.js';

/**
 * A node:test reporter, as source text: it runs in the project's process, where Forgegate's files are not visible.
 * It saves events and judges nothing. The report's folder comes as the query of the module's URL.
 */
export const NODE_REPORTER = `import { openSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Transform } from 'node:stream';
import { fileURLToPath } from 'node:url';
import { inspect } from 'node:util';

const KEPT = new Set(['test:enqueue', 'test:start', 'test:pass', 'test:fail', 'test:stderr']);
const startDir = process.cwd();
const absolute = (path) => (path.startsWith('file:') ? fileURLToPath(path) : resolve(startDir, path));

// A process that a test forks inherits our flags. The first one to get here owns the report.
let report;
try {
  report = openSync(join(decodeURIComponent(new URL(import.meta.url).search.slice(1)), '${REPORT_FILE}'), 'wx');
} catch {}

function explain(error) {
  const cause = error.cause ?? error.message;
  return typeof cause === 'string' ? cause : inspect(cause);
}

function describe(type, data) {
  const file = data.file ? absolute(data.file) : undefined;
  const error = data.details?.error;
  const skip = [data.skip, data.todo].find((reason) => reason !== undefined && reason !== false);
  return {
    type: type.slice('test:'.length),
    name: data.name,
    nesting: data.nesting,
    file,
    line: data.line,
    column: data.column,
    namesFile: typeof data.name === 'string' && resolve(startDir, data.name) === file,
    isSuite: data.details?.type === 'suite',
    skip: skip === undefined || typeof skip === 'string' ? skip : '',
    failureType: error?.failureType,
    message: error ? explain(error) : data.message,
  };
}

// A stream, not a generator: with --test-force-exit, Node 20 exits before a generator has caught up.
const events = [];
export default new Transform({
  writableObjectMode: true,
  transform({ type, data }, _, done) {
    if (KEPT.has(type)) events.push(describe(type, data));
    done();
  },
  flush(done) {
    if (report !== undefined) writeFileSync(report, JSON.stringify(events));
    done();
  },
});
`;
