import { ForgeError } from '../model/errors.js';
import { admit } from './admit.js';
import type { Definition } from './definition.js';
import type { Library } from './library.js';
import { type Answer, type Requester, standingOf } from './request.js';

/** A caller's own function. An engine's reviewer challenges it if there is one, and otherwise it waits for somebody. */
export async function submitOwn(
  library: Library,
  name: string,
  definition: Definition,
  requester: Requester,
): Promise<Answer> {
  if (definition.cases.some(({ kind }) => kind === 'adversarial' || kind === 'reported'))
    throw new ForgeError(
      "A capability's author writes only its normal, edge and contract cases.",
      'Give the others one of those kinds. Adversarial cases come from another role, as a challenge.',
    );
  const version = await admit(library, { name, origin: 'submitted', definition }, requester);
  const standing = standingOf(version);
  if (version.state !== 'candidate') return standing;
  try {
    const builder = await requester.builder?.();
    if (builder === undefined) return standing;
    return standingOf(await library.shelf.alone(name, () => builder.challenge(library, name), requester.signal));
  } catch (error) {
    if (!(error instanceof ForgeError)) throw error;
    return { ...standing, message: `${standing.message} No engine has written them: ${error.message}` };
  }
}
