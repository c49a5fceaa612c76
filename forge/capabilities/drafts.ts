import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { packageFile } from '../model/assets.js';
import { ForgeError } from '../model/errors.js';
import { readPlainFile } from '../model/own-files.js';
import {
  casesOf,
  type Definition,
  type Example,
  examplesSchema,
  linesOf,
  outlineSchema,
  withCases,
} from './definition.js';
import { parseJsonAs } from './json.js';

/** A capability as a person or a role writes it, in a folder. */
export const DRAFT_FILES = { source: 'run.js', outline: 'capability.json', challenge: 'adversarial.json' };
const LARGEST_DRAFT_FILE = 1_000_000;
const FIX = "Mend it; Forgegate's docs/capabilities.md gives the format.";

function readDraftFile(dir: string, file: string): string {
  const text = readPlainFile(join(dir, file), LARGEST_DRAFT_FILE);
  if (text === undefined) throw new ForgeError(`${file} is missing, a link, or larger than 1 MB.`, FIX);
  return text;
}

export function readDraft(dir: string): Definition {
  const { source, outline } = DRAFT_FILES;
  return {
    ...parseJsonAs(outlineSchema, readDraftFile(dir, outline), outline, FIX),
    source: linesOf(readDraftFile(dir, source)),
  };
}

export function readChallenge(dir: string, file: string = DRAFT_FILES.challenge): Example[] {
  return parseJsonAs(examplesSchema, readDraftFile(dir, file), file, FIX);
}

let shipped: ReadonlyMap<string, Definition> | undefined;

/** Those that come with Forgegate, by name. Like any other, they are proven before they answer. */
export function shippedCapabilities(): ReadonlyMap<string, Definition> {
  const folder = packageFile('capabilities');
  shipped ??= new Map(
    readdirSync(folder).map((name) => {
      const dir = join(folder, name);
      return [name, withCases(readDraft(dir), casesOf('adversarial', readChallenge(dir)))];
    }),
  );
  return shipped;
}
