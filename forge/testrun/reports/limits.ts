import { ForgeError } from '../../model/errors.js';

const MAX_MEBIBYTES = 128;

export const MAX_DEPTH = 100;

export function refuseOversized(bytes: number): void {
  if (bytes <= MAX_MEBIBYTES * 2 ** 20) return;
  throw new ForgeError(
    `The report is larger than the limit of ${MAX_MEBIBYTES} MiB.`,
    'Keep captured output and coverage data out of it, or split it.',
  );
}
