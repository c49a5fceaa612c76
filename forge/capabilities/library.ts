import * as z from 'zod';
import { ForgeError } from '../model/errors.js';
import { listSome } from '../model/words.js';
import { type Capability, casesBinding, foldHistory, leadingVersion, type Rules, type Version } from './history.js';
import { IntentIndex, intentKey } from './intents.js';
import { prove } from './prove.js';
import { type Body, type Entry, parseFileName, readEntry, writeEntry } from './records.js';
import { LARGEST_RECORD, type Shelf } from './shelf.js';

const intentsOnly = z.object({ definition: z.object({ intents: z.array(z.string()) }) });

export type Placement = Pick<Body, 'version' | 'name' | 'position' | 'time'>;

/** A repository's capabilities. A file's name holds its digest, so whatever was read under that name can be kept. */
export class Library {
  readonly shelf: Shelf;
  rules: Rules;
  #listing: readonly string[] | undefined;
  #files = new Map<string, string[]>();
  #unindexed: [name: string, file: string][] = [];
  #indexing: Promise<void> = Promise.resolve();
  readonly #index = new IntentIndex();
  readonly #names = new Map<string, string | undefined>();
  readonly #entries = new Map<string, Entry>();
  readonly #proven = new Set<string>();

  constructor(shelf: Shelf, rules: Rules) {
    this.shelf = shelf;
    this.rules = rules;
  }

  names(): string[] {
    return [...this.#refresh().keys()].sort();
  }

  has(name: string): boolean {
    return this.#refresh().has(name);
  }

  /** Rejects when a record is damaged, since that one could have been a quarantine. */
  async get(name: string): Promise<Capability | undefined> {
    const files = this.#refresh().get(name);
    if (files === undefined) return undefined;
    const entries: Entry[] = [];
    for (const file of files) {
      const entry = this.#entries.get(file) ?? readEntry(file, await this.shelf.read(file));
      this.#entries.set(file, entry);
      entries.push(entry);
    }
    return foldHistory(name, entries, this.rules);
  }

  async require(name: string): Promise<Capability> {
    const capability = await this.get(name);
    if (capability !== undefined) return capability;
    const near = await this.near(name);
    const hint = near.length > 0 ? `Did you mean ${listSome(near, 3)}?` : '`forgegate capabilities list` shows them.';
    throw new ForgeError(`There is no capability called "${name}".`, hint);
  }

  /** Those with this name, or else those whose leading version has this intent. An earlier one's may be for something else. */
  async matching(intent: string): Promise<Capability[]> {
    const named = await this.get(intent);
    if (named !== undefined) return [named];
    const key = intentKey(intent);
    const found: Capability[] = [];
    for (const name of (await this.#indexed()).exact(intent)) {
      const capability = await this.get(name);
      const intents = (capability && leadingVersion(capability)?.definition.intents) ?? [];
      if (capability !== undefined && intents.some((each) => intentKey(each) === key)) found.push(capability);
    }
    return found;
  }

  async near(intent: string): Promise<string[]> {
    return (await this.#indexed()).near(intent).filter((name) => this.#files.has(name));
  }

  /** Why a version's proofs do not hold. No record is taken on its word: each process runs them once for itself. */
  async doubts(capability: Capability, version: Version): Promise<string[]> {
    const key = [version.id, ...capability.quarantines.map((each) => each.id)].join();
    if (this.#proven.has(key)) return [];
    const { problems } = await prove(version.definition, casesBinding(capability, version));
    if (problems.length === 0) this.#proven.add(key);
    return problems;
  }

  /** Writes one record, and gives it with the capability as that leaves it. */
  async append(name: string, make: (placement: Placement) => Body): Promise<{ entry: Entry; capability: Capability }> {
    const position = ((await this.get(name))?.entries.at(-1)?.position ?? 0) + 1;
    const { entry, text } = writeEntry(make({ version: 1, name, position, time: new Date().toISOString() }));
    if (Buffer.byteLength(text) > LARGEST_RECORD)
      throw new ForgeError('The record would be larger than 4 MB, and nothing was kept.', 'Use smaller cases.');
    await this.shelf.add(entry.file, text);
    return { entry, capability: await this.require(name) };
  }

  #refresh(): ReadonlyMap<string, string[]> {
    const listing = this.shelf.list();
    if (listing === this.#listing) return this.#files;
    [this.#listing, this.#files] = [listing, new Map()];
    for (const file of listing) {
      if (!this.#names.has(file)) {
        const parsed = parseFileName(file);
        this.#names.set(file, parsed?.name);
        if (parsed?.kind === 'version') this.#unindexed.push([parsed.name, file]);
      }
      const name = this.#names.get(file);
      if (name !== undefined) this.#files.set(name, [...(this.#files.get(name) ?? []), file]);
    }
    return this.#files;
  }

  /** The index only points the way. What it finds is then read in full and checked. */
  async #indexed(): Promise<IntentIndex> {
    this.#refresh();
    const [before, fresh] = [this.#indexing, this.#unindexed.splice(0)];
    this.#indexing = before.then(async () => {
      for (const [name, file] of fresh) for (const intent of await this.#intentsIn(file)) this.#index.add(name, intent);
    });
    await this.#indexing;
    return this.#index;
  }

  async #intentsIn(file: string): Promise<string[]> {
    try {
      return intentsOnly.parse(JSON.parse((await this.shelf.read(file)) ?? '')).definition.intents;
    } catch {
      // One damaged file must not take every capability away. It is reported when its own is asked for.
      return [file.slice(0, file.indexOf('.'))];
    }
  }
}
