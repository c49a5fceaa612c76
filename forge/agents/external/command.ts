import { existsSync, statSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import * as z from 'zod';
import { ForgeError } from '../../model/errors.js';
import type { AgentRole } from '../../model/roles.js';
import { isWithin } from '../../sandbox/paths.js';
import { type Environment, redact } from '../../sandbox/secrets.js';
import { quote } from '../../testrun/scripts/words.js';
import { setting } from '../settings.js';
import { findProgram } from './locate.js';
import type { Heard, Program } from './program.js';
import { parseJson } from './proxy/screen.js';

const VARIABLE = 'FORGEGATE_ENGINE_COMMAND';
const FIRST_WORD = /^(?:"([^"]*)"|'([^']*)'|(\S+))(.*)$/s;

const toolCall = z.object({
  type: z.literal('tool-call'),
  tool: z.string(),
  detail: z.string().default(''),
  ok: z.boolean().default(true),
  ms: z.number().nonnegative().default(0),
});

/** The operator's own program. */
export function command(env: Environment, role: AgentRole): Program {
  const own = `${VARIABLE}_${role.toUpperCase()}`;
  const variable = setting(env, own) === undefined ? VARIABLE : own;
  const text = setting(env, variable);
  if (text === undefined)
    throw new ForgeError(`There is no command for the ${role} role.`, `Set ${VARIABLE} or ${own}.`);
  const [, doubled, single, bare, rest = ''] = FIRST_WORD.exec(text) ?? [];
  const name = doubled ?? single ?? bare ?? '';
  // Found now, because the repository's own tools come first on the command's PATH.
  const file = findProgram(name, env);
  if (file === undefined) {
    throw new ForgeError(
      `${variable} starts with "${redact(name, [])}", which is not a program.`,
      'Start it with a program that is on PATH, or with an absolute path.',
    );
  }
  const [, inDoubles, inSingles, unquoted] = FIRST_WORD.exec(rest.replace(/^(\s+-\S*)*\s*/, '')) ?? [];
  const script = inDoubles ?? inSingles ?? unquoted ?? '';
  const prefix = dirname(dirname(file));
  const isVirtualEnvironment = existsSync(join(prefix, 'pyvenv.cfg'));
  return {
    title: `The ${role} role's command`,
    converses: false,
    readable: [
      ...(isVirtualEnvironment ? [prefix] : []),
      ...[name, script].filter(isOwnFile).filter((path) => !isVirtualEnvironment || !isWithin(prefix, path)),
    ],
    start: () => ({ script: quote(file) + rest }),
    reader: () => hear,
  };
}

/** The program and its script are shown to the sandbox. Any other file that the command names may be private. */
function isOwnFile(path: string): boolean {
  return isAbsolute(path) && statSync(path, { throwIfNoEntry: false })?.isFile() === true;
}

function hear(line: string): Heard {
  const call = toolCall.safeParse(parseJson(line)).data;
  return call === undefined ? { said: line } : { calls: [call] };
}
