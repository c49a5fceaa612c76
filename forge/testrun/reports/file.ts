import { lstatSync, readFileSync } from 'node:fs';
import { ForgeError } from '../../model/errors.js';
import { refuseOversized } from './limits.js';

/** For a file that a project's command wrote, and that may be a link to anything on this machine. */
export function readReportFile(path: string): string {
  const stats = lstatSync(path);
  if (!stats.isFile()) throw new ForgeError('It is not a regular file.', 'Have the runner write the report itself.');
  refuseOversized(stats.size);
  return decodeText(readFileSync(path));
}

/** UTF-8, or the UTF-16 that Windows PowerShell makes of redirected output. A report starts with ASCII or a BOM. */
export function decodeText(bytes: Uint8Array): string {
  const [first, second] = bytes;
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return decode('utf-16le', bytes);
  if ((first === 0xfe && second === 0xff) || (first === 0 && second !== 0)) return decode('utf-16be', bytes);
  return decode('utf-8', bytes);
}

function decode(encoding: string, bytes: Uint8Array): string {
  return new TextDecoder(encoding).decode(bytes);
}
