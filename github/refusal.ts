import { markdownCode } from '../forge/report/escape.js';
import type { RepositoryClient } from './client.js';
import { MarkedComment } from './comments.js';

/** Its own comment, so that it never covers a run's status. The text names nobody, so an issue gets it once. */
export function explainRefusal(
  client: RepositoryClient,
  options: { issue: number; author: string; label: string },
): Promise<void> {
  const comment = new MarkedComment(client, { issue: options.issue, author: options.author, kind: 'refusal' });
  return comment.write(
    `Forgegate started nothing: the ${markdownCode(options.label)} label counts only when someone with write access ` +
      'adds it, because a run spends money and pushes a branch. Ask a maintainer to take it off and put it on again.',
  );
}
