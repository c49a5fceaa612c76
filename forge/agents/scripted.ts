import { parse } from 'yaml';
import * as z from 'zod';
import { describeError, ForgeError } from '../model/errors.js';
import { AGENT_ROLES, type AgentRole } from '../model/roles.js';
import { keyName } from '../model/words.js';
import { builtinEngine } from './builtin.js';
import type { Engine } from './engine.js';
import type { Client, Model } from './model.js';

const call = z.strictObject({ tool: z.string().min(1), input: z.record(z.string(), z.unknown()).default({}) });
const reply = z.strictObject({ text: z.string().optional(), calls: z.array(call).default([]) });
const script = z.strictObject({
  version: z.literal(1),
  /** In the order in which they are opened. */
  sessions: z.array(z.strictObject({ role: z.enum(AGENT_ROLES), replies: z.array(reply) })),
});

export type Script = z.infer<typeof script>;
type Reply = z.infer<typeof reply>;

const FORMAT = 'Write `version: 1` and `sessions:`, a list of { role, replies: [{ text, calls: [{ tool, input }] }] }.';

export function readScript(yamlText: string): Script {
  let data: unknown;
  try {
    data = parse(yamlText, { logLevel: 'error' });
  } catch (error) {
    throw new ForgeError(`The script is not valid YAML: ${describeError(error).split(':\n')[0]}.`, FORMAT);
  }
  const parsed = script.safeParse(data);
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.map(({ path, message }) => `${keyName(path) || 'top level'}: ${message}`);
  throw new ForgeError(`The script is malformed. ${problems.join('; ')}.`, FORMAT);
}

/** The built-in loop and its real tools, with a model that replays a script and reads nothing. */
export function scriptedEngine({ sessions }: Script): Engine {
  const opened = new Map<AgentRole, number>();
  return builtinEngine({
    modelFor({ role }) {
      const index = opened.get(role) ?? 0;
      opened.set(role, index + 1);
      const replies = sessions.filter((session) => session.role === role)[index]?.replies ?? [];
      return scriptedModel(replies, `the ${role} role's session ${index + 1}`);
    },
  });
}

function scriptedModel(replies: readonly Reply[], session: string): Model {
  let played = 0;
  const client: Client = {
    specificationVersion: 'v3',
    provider: 'scripted',
    modelId: 'scripted',
    supportedUrls: {},
    async doGenerate() {
      const next = replies[played];
      if (next === undefined) {
        throw new ForgeError(`The script ran out of replies: ${session} has ${played}.`, 'Add one that calls submit.');
      }
      played += 1;
      return generated(next, played);
    },
    doStream: () => Promise.reject(new Error('A scripted model does not stream.')),
  };
  return { name: 'scripted', scripted: true, client, retries: 0, price: () => 0, explain: describeError };
}

function generated({ text = '', calls }: Reply, step: number): Awaited<ReturnType<Client['doGenerate']>> {
  const toolCalls = calls.map(({ tool, input }, index) => ({
    type: 'tool-call' as const,
    toolCallId: `call-${step}-${index}`,
    toolName: tool,
    input: JSON.stringify(input),
  }));
  return {
    content: [{ type: 'text', text }, ...toolCalls],
    finishReason: { unified: calls.length > 0 ? 'tool-calls' : 'stop', raw: undefined },
    usage: {
      inputTokens: { total: 0, noCache: 0, cacheRead: 0, cacheWrite: 0 },
      outputTokens: { total: 0, text: 0, reasoning: 0 },
    },
    warnings: [],
  };
}
