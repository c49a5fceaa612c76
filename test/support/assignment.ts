import type { Assignment, Tool } from '../../forge/agents/engine.js';
import type { Script } from '../../forge/agents/scripted.js';
import type { EngineEvent } from '../../forge/model/events.js';
import type { AgentRole } from '../../forge/model/roles.js';
import { hostRunner } from '../../forge/sandbox/host.js';
import type { Reply } from './mock-wire.js';
import { tempDir } from './temp.js';

/** An assignment that keeps the events it is sent. */
export function assignment(tools: Tool[] = [], role: AgentRole = 'tester'): Assignment & { events: EngineEvent[] } {
  const events: EngineEvent[] = [];
  const instructions = `# Role: ${role}\n\nDo the work.`;
  const dir = tempDir();
  return {
    role,
    instructions,
    brief: 'The task.',
    tools,
    workspace: { dir, writable: dir, readable: [], runner: hostRunner(process.env), refuseWrite: () => undefined },
    allowance: {
      reserve: async ({ outputTokens }) => ({ outputTokens, settle: async () => {}, release: async () => {} }),
    },
    pause: async () => false,
    events,
    onEvent: (event) => events.push(event),
  };
}

export function submit(summary = 'Finish', status = 'done'): Reply['calls'][number] {
  return { tool: 'submit', input: { status, summary } };
}

export function testerScript(...replies: Reply[]): Script {
  return { version: 1, sessions: [{ role: 'tester', replies }] };
}
