import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { sha256Hex } from '../ledger/envelope.js';
import { fingerprint, type Signer, sameKey } from '../ledger/keys.js';
import { ForgeError } from '../model/errors.js';
import { readPlainFile, writeWhole } from '../model/own-files.js';
import { oneLine } from '../model/words.js';
import { POLICY_PATH } from '../policy/schema.js';
import { type Author, admit } from './admit.js';
import { type Definition, definitionSchema, nameSchema, withCases } from './definition.js';
import { casesBinding, labelOf, type Rules, type Version, whyRevoked } from './history.js';
import { canonical, parseJsonAs } from './json.js';
import type { Library } from './library.js';
import { digestSchema, isSigned, signatureSchema, signJson } from './records.js';
import { LARGEST_RECORD } from './shelf.js';

const PACKAGE_TYPE = 'application/vnd.forgegate.capability+json';
const PACKAGE_FILE = 'capability.signed.json';
const SKILL_FILE = 'SKILL.md';

const packageSchema = z.strictObject({
  version: z.literal(1, 'expected the number 1; for a later version, upgrade Forgegate'),
  name: nameSchema,
  by: z.string(),
  challenger: z.string(),
  /** Of SKILL.md, which an agent obeys and so must be covered too. */
  skill: digestSchema,
  definition: definitionSchema,
  signature: signatureSchema,
});

/** The same for every export of the same code, whoever signs it and whatever cases it has gained, so a revocation holds. */
function packageId({ source }: Definition): string {
  return sha256Hex(canonical(source));
}

/** Writes the trusted version, with the reported cases among its proofs, as a signed skill in `into`/NAME. */
export async function exportCapability(
  library: Library,
  name: string,
  into: string,
  signer: Signer,
): Promise<{ folder: string; id: string; signer: string }> {
  const capability = await library.require(name);
  const { trusted } = capability;
  if (trusted === undefined || (await library.doubts(capability, trusted)).length > 0)
    throw new ForgeError(
      `${name} has no trusted version whose proofs hold.`,
      `See \`forgegate capabilities show ${name}\`.`,
    );
  const own = new Set(trusted.definition.cases.map(({ payload }) => canonical(payload)));
  const definition = withCases(
    trusted.definition,
    casesBinding(capability, trusted).filter(({ payload }) => !own.has(canonical(payload))),
  );
  const skill = skillText(name, definition);
  const body = {
    version: 1,
    name,
    by: trusted.by,
    challenger: trusted.challenger,
    skill: sha256Hex(skill),
    definition,
  };
  const folder = join(into, name);
  if (
    readPlainFile(join(folder, SKILL_FILE), LARGEST_RECORD) &&
    !readPlainFile(join(folder, PACKAGE_FILE), LARGEST_RECORD)
  )
    throw new ForgeError(`${folder} holds another skill.`, 'Export to another folder.');
  await mkdir(folder, { recursive: true });
  const signed = { ...body, signature: signJson(PACKAGE_TYPE, body, signer) };
  await writeWhole(join(folder, PACKAGE_FILE), `${JSON.stringify(signed, null, 2)}\n`);
  await writeWhole(join(folder, SKILL_FILE), skill);
  return { folder, id: packageId(definition), signer: signer.publicKey };
}

/** Nothing of a package runs before its signer is known. It then starts in review, whatever the policy asks of others. */
export async function importCapability(library: Library, folder: string, author: Author): Promise<Version> {
  const [text, skill] = [PACKAGE_FILE, SKILL_FILE].map((file) => readPlainFile(join(folder, file), LARGEST_RECORD));
  if (text === undefined || skill === undefined)
    throw new ForgeError(`${folder} lacks ${PACKAGE_FILE} or ${SKILL_FILE}.`, 'Name the folder that `export` wrote.');
  const again = 'Get the package again from its author.';
  const { signature, ...body } = parseJsonAs(packageSchema, text, PACKAGE_FILE, again);
  if (!isSigned(PACKAGE_TYPE, body, signature) || sha256Hex(skill.replaceAll('\r\n', '\n')) !== body.skill)
    throw new ForgeError('The package was changed after it was signed.', again);
  const { name, definition, challenger } = body;
  const imported = { signer: signature.key, id: packageId(definition) };
  requireSigner(imported, library.rules);

  const same = (await library.get(name))?.versions.findLast(
    (version) =>
      version.origin === 'import' &&
      version.state !== 'rejected' &&
      canonical(version.definition) === canonical(definition),
  );
  if (same !== undefined)
    throw new ForgeError(
      `This package is here already, as ${labelOf(same)}, which is ${same.state}.`,
      'Nothing needs doing.',
    );
  return admit(library, { name, origin: 'import', imported, challenger, definition }, author);
}

function requireSigner(imported: { signer: string; id: string }, rules: Rules): void {
  const revoked = whyRevoked(imported, rules);
  if (revoked !== undefined) throw new ForgeError(`The package is refused: ${revoked}.`, 'Ask its author for another.');
  const { signer } = imported;
  const known = [...rules.capabilities.signers, ...rules.keys];
  if (known.some(({ key, status }) => status === 'active' && sameKey(key, signer))) return;
  throw new ForgeError(
    `The package is signed by ${fingerprint(signer)}, which the base branch's policy does not list as active.`,
    `Once its author has confirmed that key, add \`{ name: NAME, key: "${signer}" }\` under \`capabilities.signers\` in ${POLICY_PATH}.`,
  );
}

/** The author's words stand only in quoted places, so that they cannot add steps to the skill. */
function skillText(name: string, { description, input, output, cases }: Definition): string {
  const { payload, expect } = cases.find(({ kind, refused }) => kind === 'normal' && !refused) ?? {};
  return `---
name: ${name}
description: ${JSON.stringify(`${oneLine(description)} Use it in place of writing that function again.`)}
compatibility: Needs git, Node 20.18 or later, and the forgegate command.
---

# ${name}

A small pure function that comes with its proofs. Forgegate runs it, with no access to this machine.

1. Write the payload to a file as JSON, and run:

   \`\`\`sh
   forgegate capabilities run ${name} --payload-file PAYLOAD.json --json
   \`\`\`

2. If the repository lacks it, run \`forgegate capabilities import FOLDER\` on the folder of this file, which holds
   [the signed package](${PACKAGE_FILE}). Then ask a person to approve it. Never approve it yourself.

3. If a result is wrong, run \`forgegate capabilities report ${name} --payload JSON --expect JSON\` with made-up data.

## Its contract, and an example

\`\`\`json
${JSON.stringify({ input, output, example: { payload, result: expect } }, null, 2)}
\`\`\`

Forgegate is not on the npm registry, so never fetch it by name. If it is missing, say so.
`;
}
