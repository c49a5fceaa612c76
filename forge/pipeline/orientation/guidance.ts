import { posix } from 'node:path';
import { parse } from 'yaml';
import * as z from 'zod';
import type { Repository } from '../../git/repository.js';
import { type CommitFiles, readBlob } from '../../git/trees.js';
import { clip, oneLine } from '../../model/words.js';
import { foldersUpFrom } from '../../testrun/project.js';

const LINK_MODE = '120000';
const MOST_HOPS = 4;
const MOST_GUIDES = 6;
const MOST_SKILLS = 100;
const LONGEST_DESCRIPTION = 300;
const SKILL_FILE = /^\.(agents|claude|github)\/skills\/.+\/SKILL\.md$/;

const frontMatter = z.object({ name: z.string().trim().min(1).max(64), description: z.string().trim().min(1) });

export interface Guide {
  path: string;
  text: string;
}

export interface Skill extends Guide {
  name: string;
  description: string;
}

/** Follows links inside the commit, as AGENTS.md and CLAUDE.md often are of each other. `path` is where they led. */
async function readGuide(repo: Repository, files: CommitFiles, from: string): Promise<Guide | undefined> {
  let path = from;
  for (let hops = 0; hops < MOST_HOPS; hops += 1) {
    const entry = files.entries.get(path);
    if (entry?.mode !== LINK_MODE) break;
    path = posix.join(posix.dirname(path), (await readBlob(repo, entry.objectId)).toString());
  }
  const text = await files.read(path);
  return text?.trim() ? { path, text } : undefined;
}

/** AGENTS.md, or else CLAUDE.md, of the root and of each folder above one of `paths`. The root's comes first. */
export async function readGuides(repo: Repository, files: CommitFiles, paths: readonly string[]): Promise<Guide[]> {
  const folders = new Set(['.', ...paths.flatMap((path) => foldersUpFrom(posix.dirname(path)).reverse())]);
  const guides: Guide[] = [];
  for (const folder of folders) {
    for (const path of ['AGENTS.md', 'CLAUDE.md'].map((name) => posix.join(folder, name))) {
      const guide = await readGuide(repo, files, path);
      if (guide === undefined) continue;
      guides.push({ path, text: guide.text });
      break;
    }
  }
  return guides.slice(0, MOST_GUIDES);
}

/** One for each name. A file that is no skill is reported by its path, and the rest still load. */
export async function readSkills(
  repo: Repository,
  files: CommitFiles,
  onBad: (path: string) => void,
): Promise<Skill[]> {
  const skills = new Map<string, Skill>();
  for (const path of files.paths.filter((path) => SKILL_FILE.test(path)).slice(0, MOST_SKILLS)) {
    const guide = await readGuide(repo, files, path);
    const head = guide && readFrontMatter(guide.text);
    if (guide === undefined || head === undefined) onBad(path);
    else if (!skills.has(head.name)) {
      const description = clip(oneLine(head.description), LONGEST_DESCRIPTION);
      skills.set(head.name, { ...guide, name: oneLine(head.name), description });
    }
  }
  return [...skills.values()];
}

function readFrontMatter(text: string): z.infer<typeof frontMatter> | undefined {
  try {
    const yaml = /^\uFEFF?---\r?\n(.*?)\r?\n---/s.exec(text)?.[1] ?? '';
    return frontMatter.parse(parse(yaml, { logLevel: 'error' }));
  } catch {
    return undefined;
  }
}
