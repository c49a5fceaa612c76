import { createHash } from 'node:crypto';
import {
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmdirSync,
  type Stats,
  statfsSync,
  unlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { pathsTo } from './tree-objects.js';

/*
 * A command can give a file any content, size and modification time, but it cannot set the inode's change time, which
 * also moves with the mode, the owner, the links and the extended attributes. Git's index compares that time only to
 * the second, and knows nothing of folders.
 */

/** ext4, XFS, Btrfs and overlayfs. On others, such as tmpfs, a write through `mmap` may move no time at all. */
const TIMES_EVERY_WRITE = new Set([0xef53, 0x58465342, 0x9123683e, 0x794c7630]);

interface Stamp {
  ino: number;
  ctimeMs: number;
  /** Of a file, where its change time is not enough. */
  digest?: string;
  /** Written after a command had run: good enough for a survey, and not for a sweep. */
  late?: boolean;
  /** Of a folder. */
  children?: Map<string, Stamp>;
}

/** How a folder differs from its stamps. */
export interface Survey {
  /** The stamped files that were touched, replaced or removed. */
  altered: string[];
  /** The entries that have no stamp, or are no longer the folder or file that was stamped. Not what is inside them. */
  strays: string[];
}

interface Sweep {
  trash: string;
  unwanted: ReadonlySet<string>;
  lost: string[];
  binned: number;
}

const look = (path: string): Stats | undefined => lstatSync(path, { throwIfNoEntry: false });
const digestOf = (path: string): string => createHash('sha256').update(readFileSync(path)).digest('base64');
const isAsStamped = (stats: Stats | undefined, stamp: Stamp | undefined): boolean =>
  stats !== undefined && stats.ino === stamp?.ino && stats.ctimeMs === stamp.ctimeMs;

/** Knows a folder's entries as they were while only we had written there, and can remove all that is not. */
export class Stamps {
  readonly #clock: string;
  #top: Stamp | undefined;
  #byContent = true;

  /** `clock` is a path of our own on the same file system. */
  constructor(clock: string) {
    this.#clock = clock;
    writeFileSync(clock, '');
  }

  /** Trusts all that `dir` holds now. Since the last sweep, files may have been replaced but not written in place. */
  async take(dir: string): Promise<void> {
    this.#byContent = process.platform !== 'linux' || !TIMES_EVERY_WRITE.has(statfsSync(dir).type);
    const written = this.#now();
    this.#top = this.#stamp(dir, this.#top);
    await this.#waitPast(written);
  }

  /**
   * Leaves in `dir` only the entries that are as they were stamped, less the `unwanted` paths, and returns those that
   * were not. What is removed may be put into the empty folder `trash`. Throws when `dir` cannot be mended.
   */
  async sweep(dir: string, trash: string, unwanted: ReadonlySet<string> = new Set()): Promise<string[]> {
    const sweep: Sweep = { trash, unwanted, lost: [], binned: 0 };
    const stats = look(dir);
    if (!stats?.isDirectory() || stats.ino !== this.#top?.ino) throw new Error(`${dir} was replaced.`);
    sweepFolder(dir, '', stats, this.#top, sweep);
    await this.#waitPast(this.#now());
    return sweep.lost;
  }

  /** Those of the paths that have no stamp. */
  lacking(paths: readonly string[]): string[] {
    let [prefix, folder] = ['', this.#top];
    return paths.filter((path) => {
      const nameAt = path.lastIndexOf('/') + 1;
      if (nameAt !== prefix.length || !path.startsWith(prefix)) {
        prefix = path.slice(0, nameAt);
        folder = prefix === '' ? this.#top : this.#find(prefix.slice(0, -1));
      }
      return folder?.children?.has(path.slice(nameAt)) !== true;
    });
  }

  /** Lets surveys pass these files, which we have just put back. */
  async excuse(dir: string, paths: readonly string[]): Promise<void> {
    const written = this.#now();
    for (const path of paths) {
      const [stamp, stats] = [this.#find(path), look(`${dir}/${path}`)];
      if (stamp && stats) Object.assign(stamp, { ino: stats.ino, ctimeMs: stats.ctimeMs, late: true });
    }
    await this.#waitPast(written);
  }

  /** Only looks. It follows no link below `dir`. */
  survey(dir: string, only?: readonly string[]): Survey {
    const found: Survey = { altered: [], strays: [] };
    surveyFolder(dir, '', look(dir), this.#top as Stamp, found, only && new Set(only.flatMap(pathsTo)));
    return found;
  }

  #find(path: string): Stamp | undefined {
    return path.split('/').reduce((stamp, name) => stamp?.children?.get(name), this.#top);
  }

  #stamp(path: string, known: Stamp | undefined): Stamp | undefined {
    // A name that is not UTF-8 is not found again. With no stamp it is written anew each time.
    const stats = look(path);
    if (stats === undefined) return undefined;
    const same = isAsStamped(stats, known);
    const stamp: Stamp = same && known ? known : { ino: stats.ino, ctimeMs: stats.ctimeMs };
    if (!stats.isDirectory())
      return !same && this.#byContent && stats.isFile() ? { ...stamp, digest: digestOf(path) } : stamp;
    const names = same
      ? [...(known?.children ?? [])].flatMap(([name, { children }]) => (children ? [name] : []))
      : readdirSync(path);
    stamp.children ??= new Map();
    for (const name of names) {
      const child = this.#stamp(`${path}/${name}`, known?.children?.get(name));
      if (child === undefined) stamp.ctimeMs = Number.NaN;
      else stamp.children.set(name, child);
    }
    return stamp;
  }

  /** The file system's clock moves in steps, and a write within the step of a stamp would not show. */
  async #waitPast(time: number): Promise<void> {
    while (this.#now() === time) await setTimeout(1);
  }

  #now(): number {
    utimesSync(this.#clock, 0, 0);
    return lstatSync(this.#clock).ctimeMs;
  }
}

function isIntact(path: string, stats: Stats | undefined, stamp: Stamp): boolean {
  return isAsStamped(stats, stamp) && (stamp.digest === undefined || stamp.digest === digestOf(path));
}

/** With no `stats` the folder is gone. */
function surveyFolder(
  dir: string,
  prefix: string,
  stats: Stats | undefined,
  stamp: Stamp,
  found: Survey,
  only?: ReadonlySet<string>,
): void {
  const children = stamp.children as Map<string, Stamp>;
  for (const [name, child] of children) {
    if (only?.has(prefix + name) === false) continue;
    const path = `${dir}/${name}`;
    const now = stats && look(path);
    if (child.children)
      surveyFolder(path, `${prefix}${name}/`, now?.isDirectory() ? now : undefined, child, found, only);
    else if (!isIntact(path, now, child)) found.altered.push(prefix + name);
    if (now !== undefined && now.isDirectory() !== (child.children !== undefined)) found.strays.push(prefix + name);
  }
  if (stats === undefined || only !== undefined || isAsStamped(stats, stamp)) return;
  for (const name of readdirSync(dir)) if (!children.has(name)) found.strays.push(prefix + name);
}

/** True when it wrote to the folder. */
function sweepFolder(dir: string, prefix: string, stats: Stats, stamp: Stamp, sweep: Sweep): boolean {
  const children = stamp.children as Map<string, Stamp>;
  const touched = !isAsStamped(stats, stamp);
  let written = touched;
  for (const [name, child] of children) {
    const path = `${dir}/${name}`;
    const now = look(path);
    if (child.children && now?.isDirectory()) {
      // Git has no empty folder but a submodule's.
      const mayBeEmpty = child.children.size === 0 && !sweep.unwanted.has(prefix + name);
      if (sweepFolder(path, `${prefix}${name}/`, now, child, sweep)) written = true;
      if (child.children.size > 0 || mayBeEmpty) continue;
      rmdirSync(path);
      written = true;
    } else {
      const intact = !child.late && isIntact(path, now, child);
      if (intact && !sweep.unwanted.has(prefix + name)) continue;
      if (!intact) sweep.lost.push(prefix + name);
      if (!touched) unlinkSync(path);
      written = true;
    }
    children.delete(name);
  }
  if (touched) rebuild(dir, children, sweep);
  if (written) restamp(dir, stamp);
  return written;
}

/** A new folder with the trusted entries alone, since the old one's own mode and attributes may carry something. */
function rebuild(dir: string, children: ReadonlyMap<string, Stamp>, sweep: Sweep): void {
  sweep.binned += 1;
  const old = join(sweep.trash, String(sweep.binned));
  renameSync(dir, old);
  mkdirSync(dir);
  for (const [name, child] of children) {
    renameSync(`${old}/${name}`, `${dir}/${name}`);
    restamp(`${dir}/${name}`, child);
  }
}

function restamp(path: string, stamp: Stamp): void {
  const { ino, ctimeMs } = lstatSync(path);
  Object.assign(stamp, { ino, ctimeMs });
}
