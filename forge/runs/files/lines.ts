import { type FileHandle, mkdir, open } from 'node:fs/promises';
import { dirname } from 'node:path';
import type * as z from 'zod';
import { ForgeError } from '../../model/errors.js';

const VERSION = 1;
const NEWLINE = 0x0a;
const CHUNK = 16_384;

/**
 * Adds records as JSON lines, in one write, which a local file system keeps apart from other processes' appends.
 * The write begins with a line break, so that it never joins a line that a killed writer left torn.
 */
export async function appendLines(path: string, records: readonly object[], durable: boolean = false): Promise<void> {
  const lines = records.map((record) => `${JSON.stringify({ version: VERSION, ...record })}\n`);
  const bytes = Buffer.from(`\n${lines.join('')}`);
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  const file = await open(path, 'a', 0o600);
  try {
    const { bytesWritten } = await file.write(bytes);
    if (bytesWritten < bytes.length) throw new Error(`only a part of a line fitted into ${path}`);
    if (durable) await file.datasync();
  } finally {
    await file.close();
  }
}

/** The records after byte `from`, and where the next reading should begin. A line without its end is not yet read. */
export async function readLines<T>(
  path: string,
  schema: z.ZodType<T>,
  from: number = 0,
): Promise<{ records: T[]; next: number }> {
  const file = await openIfThere(path);
  if (file === undefined) return { records: [], next: from };
  try {
    const bytes = await readRange(file, from, (await file.stat()).size);
    const length = bytes.lastIndexOf(NEWLINE) + 1;
    return { records: parseLines(bytes.subarray(0, length), schema, path), next: from + length };
  } finally {
    await file.close();
  }
}

/** The last record first. Reads only as far back as the caller goes on asking. */
export async function* readLinesBackwards<T>(path: string, schema: z.ZodType<T>): AsyncGenerator<T> {
  const file = await openIfThere(path);
  if (file === undefined) return;
  try {
    let rest: Buffer = Buffer.alloc(0);
    for (let end = (await file.stat()).size; end > 0; end -= CHUNK) {
      const bytes = Buffer.concat([await readRange(file, Math.max(end - CHUNK, 0), end), rest]);
      const firstBreak = bytes.indexOf(NEWLINE);
      const cut = end <= CHUNK ? 0 : firstBreak < 0 ? bytes.length : firstBreak;
      rest = bytes.subarray(0, cut);
      yield* parseLines(bytes.subarray(cut), schema, path).reverse();
    }
  } finally {
    await file.close();
  }
}

async function openIfThere(path: string): Promise<FileHandle | undefined> {
  return open(path, 'r').catch((error: NodeJS.ErrnoException) => {
    if (error.code === 'ENOENT') return undefined;
    throw error;
  });
}

async function readRange(file: FileHandle, start: number, end: number): Promise<Buffer> {
  const buffer = Buffer.alloc(Math.max(end - start, 0));
  const { bytesRead } = await file.read(buffer, 0, buffer.length, start);
  return buffer.subarray(0, bytesRead);
}

function parseLines<T>(bytes: Buffer, schema: z.ZodType<T>, path: string): T[] {
  return bytes
    .toString()
    .split('\n')
    .flatMap((line) => {
      const record = parseUnlessTorn(line);
      if (record === undefined) return [];
      if (typeof record?.version === 'number' && record.version > VERSION) {
        throw new ForgeError(`${path} was written by a newer release of Forgegate.`, 'Upgrade Forgegate.');
      }
      const parsed = schema.safeParse(record);
      if (parsed.success) return [parsed.data];
      // No crash makes a whole line of the wrong shape, and to pass over it might be to forget money.
      throw new ForgeError(
        `${path} holds a line that Forgegate did not write.`,
        'Remove that line, or move the file away to forget what it records.',
      );
    });
}

function parseUnlessTorn(line: string): { version?: unknown } | null | undefined {
  try {
    return line === '' ? undefined : JSON.parse(line);
  } catch {
    return undefined;
  }
}
