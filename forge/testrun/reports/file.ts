import { lstatSync, readFileSync } from 'node:fs';
import { decodeText } from '../../model/encoding.js';
import { ForgeError } from '../../model/errors.js';
import { refuseOversized } from './limits.js';

/** For a file that a project's command wrote, and that may be a link to anything on this machine. */
export function readReportFile(path: string): string {
  const stats = lstatSync(path);
  if (!stats.isFile()) throw new ForgeError('It is not a regular file.', 'Have the runner write the report itself.');
  refuseOversized(stats.size);
  return decodeText(readFileSync(path));
}
