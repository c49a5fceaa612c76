import { describeError, type ForgeError } from '../model/errors.js';
import type { TestRun } from './types.js';

/** The commit under test broke its own project files. That is a failing install, not a fault of the set-up. */
export function failedInstall(error: ForgeError): TestRun {
  return { command: 'install', step: 'install', exitCode: 1, timedOut: false, output: describeError(error) };
}
