import { type Logger, pino } from 'pino';
import { describeError } from '../forge/model/errors.js';
import { redactAll } from '../github/text.js';

/** JSON lines on standard output, with no secret in them. */
export function createLog(level: string, secrets: readonly string[]): Logger {
  return pino({
    level,
    base: undefined,
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (label) => ({ level: label }) },
    // Probot's errors carry the whole payload, even an unsigned one, and Octokit's carry the request.
    serializers: { err: describeError },
    hooks: { streamWrite: (line) => `${JSON.stringify(redactAll(JSON.parse(line), secrets))}\n` },
  });
}
