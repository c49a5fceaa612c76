import { ForgeError } from '../model/errors.js';
import { redact } from '../sandbox/secrets.js';
import { hiddenCharacters } from './hidden/characters.js';
import { applyCuts, type Cut } from './hidden/cuts.js';
import { hiddenMarkup } from './hidden/markdown.js';
import type { Task } from './types.js';

/** Taking one thing out can join what stood around it into another. Honest text is done in two or three rounds. */
const MOST_ROUNDS = 10;

/**
 * The task as the roles get it and the run records it: what the person who asked for the run could see, less any
 * secret. Each notice says what was taken out.
 */
export function freezeTask(task: Task, secrets: readonly string[]): { task: Task; notices: string[] } {
  const title = visibleText(task.title, hiddenInTitle, secrets);
  const body = visibleText(task.body, hiddenMarkup, secrets);
  if (`${title.text}${body.text}`.trim() === '') {
    throw new ForgeError('The task has no text that a reader can see.', 'Say in plain words what is to be done.');
  }
  return {
    task: { ...task, title: title.text, body: body.text, requestedBy: redact(task.requestedBy, secrets) },
    notices: [
      ...title.kinds.map((kind) => `Taken out of the task's title: ${kind}.`),
      ...body.kinds.map((kind) => `Taken out of the task's text: ${kind}.`),
    ],
  };
}

/** GitHub shows the tags and brackets in a title as they are. A whole comment goes, as other pages would hide it. */
function hiddenInTitle(title: string): Cut[] {
  return hiddenMarkup(title).filter(({ kind, end }) => kind === 'HTML comments' && title.endsWith('-->', end));
}

function visibleText(
  given: string,
  findMarkup: (text: string) => Cut[],
  secrets: readonly string[],
): { text: string; kinds: string[] } {
  const kinds = new Set<string>();
  let text = given;
  for (let round = 0; round < MOST_ROUNDS; round += 1) {
    // Markup first: an invisible character can keep a fence from being one, and what follows from being shown.
    const shown = applyCuts(text, findMarkup(text), kinds);
    const visible = applyCuts(shown, hiddenCharacters(shown), kinds);
    const redacted = redact(visible, secrets);
    if (redacted !== visible) kinds.add('secrets, or what looks like them');
    if (redacted === text) return { text, kinds: [...kinds] };
    text = redacted;
  }
  throw new ForgeError(
    'The task holds hidden markup within hidden markup, too deep to take out.',
    'Read its source, and write it again as plain text.',
  );
}
