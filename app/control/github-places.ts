import * as z from 'zod';
import { repositoryKey } from '../../forge/runs/journal.js';
import { repositorySchema } from '../../github/events.js';
import type { GitHubApp } from '../github-app.js';
import type { Place } from './host.js';

export const targetSchema = z.object({ installation: z.int(), repository: repositorySchema });
export type GitHubPlace = Place<z.infer<typeof targetSchema>>;

/** `listed` holds a repository as GitHub's API gives it. */
export function githubPlace(app: GitHubApp, listed: { installation: number; repository: unknown }): GitHubPlace {
  const target = targetSchema.parse(listed);
  const { id, owner, name } = target.repository;
  const url = app.remote(target).url.replace(/\.git$/, '');
  return { key: repositoryKey(app.repositoryId(id), url), name: `${owner.login}/${name}`, url, target };
}
