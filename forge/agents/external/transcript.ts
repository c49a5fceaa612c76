import { type FileHandle, open } from 'node:fs/promises';
import { StringDecoder } from 'node:string_decoder';

const CHUNK_BYTES = 256 * 1024;
const LONGEST_LINE = 4 * 1024 * 1024;

/**
 * A program's output, read while it runs. The file is opened before the program starts and never again by its name,
 * so the program cannot put another in its place.
 */
export class Transcript {
  readonly #file: FileHandle;
  readonly #onLine: (line: string) => void;
  readonly #decoder = new StringDecoder();
  readonly #buffer = Buffer.alloc(CHUNK_BYTES);
  #position = 0;
  #held = '';

  private constructor(file: FileHandle, onLine: (line: string) => void) {
    this.#file = file;
    this.#onLine = onLine;
  }

  static async create(path: string, onLine: (line: string) => void): Promise<Transcript> {
    return new Transcript(await open(path, 'wx+'), onLine);
  }

  /** All that has been written, read or not. */
  async size(): Promise<number> {
    return (await this.#file.stat()).size;
  }

  /** Reads some of what is new, and says whether there was any. */
  async advance(): Promise<boolean> {
    const { bytesRead } = await this.#file.read(this.#buffer, 0, CHUNK_BYTES, this.#position);
    this.#position += bytesRead;
    const lines = (this.#held + this.#decoder.write(this.#buffer.subarray(0, bytesRead))).split('\n');
    this.#held = (lines.pop() ?? '').slice(0, LONGEST_LINE);
    for (const line of lines) if (line.trim() !== '') this.#onLine(line);
    return bytesRead > 0;
  }

  async close(): Promise<void> {
    await this.#file.close();
    if (this.#held.trim() !== '') this.#onLine(this.#held);
  }
}
