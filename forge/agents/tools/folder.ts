import { constants, type Dirent } from 'node:fs';
import { lstat, mkdir, open, readdir, readlink, realpath, unlink, writeFile } from 'node:fs/promises';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { isWithin } from '../../sandbox/paths.js';

const MAX_FILE_BYTES = 2 * 1024 * 1024;
const MAX_LINKS = 40;
/** Git's own test for a binary file: a NUL among this many first bytes. */
const SNIFF_BYTES = 8000;
const SKIPPED_FOLDER = 'node_modules';
/** Node reads a name that is not UTF-8 with this in it. Opened, that is another name, which could be a link. */
const UNDECODABLE = '\ufffd';

export interface Entry {
  path: string;
  isLink: boolean;
}

/**
 * The only way from a file tool to the disk. File tools run outside the sandbox, with the controller's rights,
 * while a model chooses the paths and can plant symlinks and FIFOs with `run_command`. Nothing changes between
 * a check and its use, because calls run one at a time and a sandboxed command leaves no process behind.
 */
export class Folder {
  private readonly root: string;
  private readonly refuseWrite: (path: string) => string | undefined;

  /** `root` has its symlinks resolved. */
  constructor(root: string, refuseWrite: (path: string) => string | undefined) {
    this.root = root;
    this.refuseWrite = refuseWrite;
  }

  async read(path: string): Promise<string> {
    const file = await this.locate(path);
    const size = await sizeOfFile(file, path);
    if (size === undefined) throw new Error(`${path} does not exist. Use list_files or search to find the right path.`);
    if (size > MAX_FILE_BYTES) throw new Error(`${path} is too large (${size} bytes). Use run_command to read a part.`);
    const bytes = await readStart(file, size);
    if (bytes.subarray(0, SNIFF_BYTES).includes(0)) throw new Error(`${path} is a binary file.`);
    try {
      // A lenient decoder would make an edit corrupt every byte that it could not read.
      return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes);
    } catch {
      throw new Error(`${path} is not UTF-8 text. Use run_command to work on it.`);
    }
  }

  async isBinary(path: string): Promise<boolean> {
    return (await readStart(await this.locate(path), SNIFF_BYTES)).includes(0);
  }

  async write(path: string, text: string): Promise<void> {
    const file = this.writable(await this.locate(path));
    await sizeOfFile(file, path);
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, text);
  }

  /** Of a symlink, removes the link and not its target. */
  async delete(path: string): Promise<void> {
    const named = this.inside(resolve(this.root, path), path);
    if (named === this.root) throw new Error(`${path} is a folder. Delete its files one by one.`);
    const file = this.writable(join(this.inside(await follow(dirname(named)), path), basename(named)));
    const entry = await lstat(file).catch(() => undefined);
    if (entry === undefined) throw new Error(`${path} does not exist.`);
    if (entry.isDirectory()) throw new Error(`${path} is a folder. Delete its files one by one.`);
    await unlink(file);
  }

  /** The files at or below `path`, shallowest first. Symlinks are named and not followed. */
  async *walk(path: string): AsyncGenerator<Entry> {
    const start = await this.locate(path);
    const entry = await lstat(start).catch(() => undefined);
    if (entry === undefined) throw new Error(`${path} does not exist. Call list_files with no path to see what does.`);
    if (entry.isFile()) yield { path: this.nameOf(start), isLink: false };
    const folders = entry.isDirectory() ? [start] : [];
    for (const folder of folders) {
      const children: Dirent[] = await readdir(folder, { withFileTypes: true }).catch(() => []);
      for (const child of children.sort((a, b) => (a.name < b.name ? -1 : 1))) {
        if (isGit(child.name) || child.name === SKIPPED_FOLDER || child.name.includes(UNDECODABLE)) continue;
        const full = join(folder, child.name);
        if (child.isDirectory()) folders.push(full);
        else if (child.isFile() || child.isSymbolicLink()) yield { path: this.nameOf(full), isLink: !child.isFile() };
      }
    }
  }

  private async locate(path: string): Promise<string> {
    return this.inside(await follow(this.inside(resolve(this.root, path), path)), path);
  }

  private inside(full: string, path: string): string {
    if (!isWithin(this.root, full)) {
      throw new Error(`${path} leads outside the repository. Give a path from the repository's root.`);
    }
    if (this.nameOf(full).includes(UNDECODABLE)) throw new Error(`${path} leads to a name that is not UTF-8.`);
    if (this.nameOf(full).split('/').some(isGit)) throw new Error(`${path} leads into .git, which is closed to you.`);
    return full;
  }

  private writable(full: string): string {
    const reason = this.refuseWrite(this.nameOf(full));
    if (reason !== undefined) throw new Error(reason);
    return full;
  }

  private nameOf(full: string): string {
    return relative(this.root, full).replaceAll(sep, '/');
  }
}

/** Some file systems ignore case. */
function isGit(name: string): boolean {
  return name.toLowerCase() === '.git';
}

/** Like `realpath`, but also for a file that is not there yet: writing through a dangling link creates its target. */
async function follow(path: string, links = { left: MAX_LINKS }): Promise<string> {
  const real = await realpath(path).catch(() => undefined);
  if (real !== undefined) return real;
  const parent = await follow(dirname(path), links);
  const here = join(parent, basename(path));
  const target = await readlink(here).catch(() => undefined);
  if (target === undefined) return here;
  links.left -= 1;
  if (links.left < 0) throw new Error('That path is a loop of symbolic links.');
  return follow(resolve(parent, target), links);
}

/** Throws for anything but a regular file: opening a FIFO would wait for ever. */
async function sizeOfFile(file: string, path: string): Promise<number | undefined> {
  const entry = await lstat(file).catch(() => undefined);
  if (entry?.isDirectory()) throw new Error(`${path} is a folder. Use list_files to see what it holds.`);
  if (entry !== undefined && !entry.isFile()) throw new Error(`${path} is not a regular file.`);
  return entry?.size;
}

async function readStart(file: string, length: number): Promise<Buffer> {
  const handle = await open(file, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    const { buffer, bytesRead } = await handle.read(Buffer.alloc(length), 0, length, 0);
    return buffer.subarray(0, bytesRead);
  } finally {
    await handle.close();
  }
}
