import { readFile } from 'node:fs/promises';
import { isAbsolute } from 'node:path';
import { parse, YAMLError } from 'yaml';
import * as z from 'zod';
import { describeError, ForgeError } from '../../model/errors.js';
import { AGENT_ROLES, type AgentRole } from '../../model/roles.js';
import { keyName } from '../../model/words.js';
import { type Environment, secretValues } from '../../sandbox/secrets.js';
import { setting } from '../settings.js';

const VARIABLE = 'FORGEGATE_MCP_CONFIG';
const FORMAT =
  'Write `version: 1` and `servers:`, each with `roles` and either `command` or `url`. See docs/models.md.';
const REFERENCE = /\$\{(\w+)\}/g;

const texts = z.record(z.string(), z.string());
const server = z
  .strictObject({
    roles: z.array(z.enum(AGENT_ROLES)).min(1),
    tools: z.array(z.string().min(1)).min(1).optional(),
    timeoutSeconds: z.number().positive().max(3600).default(60),
    command: z.string().min(1).optional(),
    args: z.array(z.string()).optional(),
    env: texts.optional(),
    url: z
      .url({ protocol: /^https?$/, abort: true })
      .refine((url) => new URL(url).username + new URL(url).password === '', 'put credentials in headers')
      .optional(),
    headers: texts.optional(),
  })
  .refine(({ command, url }) => (command === undefined) !== (url === undefined), 'give either command or url')
  .refine(({ url, args, env }) => !(url && (args || env)), 'args and env go with command')
  .refine(({ command, headers }) => !(command && headers), 'headers go with url');
/** With no underscore in it, a server's name ends unmistakably within a tool's. */
const SERVER_NAME = /^[a-z][a-z0-9-]{0,19}$/;
const file = z.strictObject({
  version: z.literal(1),
  servers: z
    .record(z.string(), server)
    .refine(
      (servers) => Object.keys(servers).every((name) => SERVER_NAME.test(name)),
      'a name is up to 20 lower-case letters, digits and hyphens, and begins with a letter',
    ),
});

export interface McpServer {
  name: string;
  roles: readonly AgentRole[];
  /** When given, the only tools that are offered. */
  tools: readonly string[] | undefined;
  timeoutMs: number;
  reach:
    | { command: string; args: string[]; env: Record<string, string> }
    | { url: string; headers: Record<string, string> };
  /** What the server is given and a model must not see. */
  secrets: string[];
}

/** The operator's servers. They run outside the sandbox, so nothing about them may come from a repository. */
export async function readMcpServers(env: Environment): Promise<McpServer[]> {
  const path = setting(env, VARIABLE);
  if (path === undefined) return [];
  if (!isAbsolute(path)) {
    throw new ForgeError(
      `${VARIABLE} is a relative path, which would name a file in whichever repository Forgegate is run in.`,
      'Give an absolute path.',
    );
  }
  const parsed = file.safeParse(await readYaml(path));
  if (!parsed.success) {
    const problems = parsed.error.issues.map((issue) => `${keyName(issue.path) || 'top level'}: ${issue.message}`);
    throw new ForgeError(`The file in ${VARIABLE} is malformed. ${problems.join('; ')}.`, FORMAT);
  }
  return Object.entries(parsed.data.servers).map(([name, given]) => resolveServer(name, given, env));
}

async function readYaml(path: string): Promise<unknown> {
  try {
    return parse(await readFile(path, 'utf8'), { logLevel: 'error' });
  } catch (error) {
    // The parser's own message quotes the line, which may hold a key.
    if (error instanceof YAMLError) {
      throw new ForgeError(`The file in ${VARIABLE} is not valid YAML, at line ${error.linePos?.[0].line}.`, FORMAT);
    }
    throw new ForgeError(`The file in ${VARIABLE} cannot be read: ${describeError(error)}.`, 'Check its path.');
  }
}

function resolveServer(name: string, given: z.infer<typeof server>, env: Environment): McpServer {
  const taken: string[] = [];
  const expand = (text: string): string =>
    text.replace(REFERENCE, (_whole, variable: string) => {
      const value = setting(env, variable);
      if (value === undefined) {
        throw new ForgeError(`The MCP server ${name} needs ${variable}, which is not set.`, `Set ${variable}.`);
      }
      taken.push(value);
      return value;
    });
  const values = Object.fromEntries(
    Object.entries(given.env ?? given.headers ?? {}).map(([key, value]) => [key, expand(value)]),
  );
  const { command = '', args = [], url } = given;
  // Whatever its name, a value that was kept out of the file is taken for a secret. So is a token without its scheme.
  const hidden = [
    ...taken,
    ...Object.values(values).flatMap((value) => /^(?:Bearer|Basic) (.+)/i.exec(value)?.[1] ?? []),
  ];
  return {
    name,
    roles: given.roles,
    tools: given.tools,
    timeoutMs: given.timeoutSeconds * 1000,
    reach: url === undefined ? { command, args, env: values } : { url, headers: values },
    secrets: [...secretValues({ ...values, url }), ...hidden.flatMap((value) => secretValues({ SECRET: value }))],
  };
}
