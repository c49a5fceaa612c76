import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { ForgeError } from '../model/errors.js';
import { type GitOptions, spawnGit } from './exec.js';

export interface GitObject {
  id: string;
  type: string;
  content: Buffer;
}

interface Request {
  resolve(object: GitObject | undefined): void;
  reject(error: Error): void;
}

/** A name that begins with an object's id means the same for ever. */
const FIXED_NAME = /^[0-9a-f]{40}([0-9a-f]{24})?($|:|\^\{(tree|commit)\}$)/;
const KEPT_BYTES = 24 * 2 ** 20;
/** About what remembering an object costs beyond its content. */
const ENTRY_BYTES = 400;

/** Reads any number of objects through one `git cat-file --batch`, which answers in the order asked. */
export class ObjectReader {
  readonly #options: GitOptions;
  readonly #waiting: Request[] = [];
  readonly #kept = new Map<string, GitObject>();
  #keptBytes = 0;
  #child: ChildProcessWithoutNullStreams | undefined;
  #chunks: Buffer[] = [];
  #length = 0;
  /** How many bytes the answer being received needs, so that a large one is joined only once. */
  #needed = 0;

  constructor(options: GitOptions) {
    this.#options = options;
  }

  /** `name` is an object id or an expression such as `COMMIT:path`. Resolves to `undefined` when it is missing. */
  async read(name: string): Promise<GitObject | undefined> {
    const object = this.#kept.get(name) ?? (await this.readOnce(name));
    if (object === undefined || this.#kept.has(name) || !FIXED_NAME.test(name)) return object;
    const bytes = object.content.length + ENTRY_BYTES;
    if (bytes > KEPT_BYTES / 16) return object;
    if (this.#keptBytes + bytes > KEPT_BYTES) {
      this.#kept.clear();
      this.#keptBytes = 0;
    }
    this.#kept.set(name, object);
    this.#keptBytes += bytes;
    return object;
  }

  /** The same, for what will not be asked for again and should not push other objects out of memory. */
  readOnce(name: string): Promise<GitObject | undefined> {
    if (name.includes('\n')) return Promise.resolve(undefined);
    return new Promise((resolve, reject) => {
      this.#waiting.push({ resolve, reject });
      this.#child ??= this.#start();
      const { stdin } = this.#child;
      // Requests come by the thousand, and are sent together.
      if (stdin.writableCorked === 0) {
        stdin.cork();
        process.nextTick(() => stdin.uncork());
      }
      stdin.write(`${name}\n`);
    });
  }

  close(): void {
    this.#child?.stdin.end();
  }

  #start(): ChildProcessWithoutNullStreams {
    const child = spawnGit(['cat-file', '--batch'], this.#options);
    let complaint = '';
    const fail = (): void => {
      this.#child = undefined;
      [this.#chunks, this.#length, this.#needed] = [[], 0, 0];
      const error = new ForgeError(
        `git could not read an object. ${complaint.trim()}`,
        'Run `git fsck`, or clone again.',
      );
      for (const request of this.#waiting.splice(0)) request.reject(error);
    };
    child.stderr.on('data', (chunk: Buffer) => {
      complaint = chunk.toString();
    });
    child.stdout.on('data', (chunk: Buffer) => this.#receive(chunk));
    child.on('error', fail).on('close', fail);
    return child;
  }

  #receive(chunk: Buffer): void {
    this.#chunks.push(chunk);
    this.#length += chunk.length;
    if (this.#length < this.#needed) return;
    let data = Buffer.concat(this.#chunks);
    this.#needed = 0;
    for (let end = data.indexOf(0x0a); end >= 0; end = data.indexOf(0x0a)) {
      const [, id, type, size] = /^([0-9a-f]+) (\w+) (\d+)$/.exec(data.toString('utf8', 0, end)) ?? [];
      const found = id !== undefined && type !== undefined;
      const total = end + 1 + (found ? Number(size) + 1 : 0);
      if (data.length < total) {
        this.#needed = total;
        break;
      }
      this.#waiting.shift()?.resolve(found ? { id, type, content: data.subarray(end + 1, total - 1) } : undefined);
      data = data.subarray(total);
    }
    this.#chunks = [data];
    this.#length = data.length;
  }
}
