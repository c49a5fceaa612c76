import { readFile } from 'node:fs/promises';
import { parse } from 'yaml';
import * as z from 'zod';
import { readScript, type Script } from '../../forge/agents/scripted.js';
import { packageFile } from '../../forge/model/assets.js';

const storySchema = z.strictObject({
  version: z.literal(1),
  workspace: z.string(),
  script: z.string(),
  issue: z.strictObject({ number: z.number().int().positive(), title: z.string(), body: z.string() }),
  /** An edit that the tests do not notice. */
  tamper: z.strictObject({ path: z.string(), from: z.string(), to: z.string() }),
});

export type Story = Omit<z.infer<typeof storySchema>, 'script'> & { script: Script };

/** What the demo shows is data. `workspace` comes back as a full path. */
export async function readStory(): Promise<Story> {
  const read = (path: string): Promise<string> => readFile(packageFile(`workspaces/${path}`), 'utf8');
  const story = storySchema.parse(parse(await read('demo/story.yml')));
  return {
    ...story,
    workspace: packageFile(`workspaces/${story.workspace}`),
    script: readScript(await read(story.script)),
  };
}
