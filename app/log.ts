import { type Logger, pino } from 'pino';
import { describeError } from '../forge/model/errors.js';
import { redactDeep } from '../forge/pipeline/redact-deep.js';

/** JSON lines on standard output, with no secret in them. */
export function createLog(level: string, secrets: readonly string[]): Logger {
  return pino({
    level,
    base: undefined,
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (label) => ({ level: label }) },
    // Probot's errors carry the whole payload, even an unsigned one, and Octokit's carry the request.
    serializers: { err: describeError },
    hooks: { streamWrite: (line) => `${JSON.stringify(redactDeep(JSON.parse(line), secrets))}\n` },
  });
}
