import { chooseEngine } from '../../forge/agents/choose.js';
import type { Assignment, Tool } from '../../forge/agents/engine.js';
import type { Script } from '../../forge/agents/scripted.js';
import type { EngineEvent } from '../../forge/model/events.js';
import type { AgentRole } from '../../forge/model/roles.js';
import { AGENT_ROLES } from '../../forge/model/roles.js';
import type { Usage } from '../../forge/model/usage.js';
import { type Allowance, type Call, OverBudget } from '../../forge/runs/allowance.js';
import { operatorBudgets } from '../../forge/runs/budgets.js';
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

interface Booking {
  call: Call;
  outputTokens: number;
  end: Usage | 'released' | 'open';
}

/** An allowance that keeps what was reserved and how each reservation ended. `output` lowers every output limit. */
export function allowance({ steps = 500, output = Number.POSITIVE_INFINITY } = {}): Allowance & { booked: Booking[] } {
  const booked: Booking[] = [];
  return {
    booked,
    async reserve(call) {
      if (booked.length >= steps) throw new OverBudget(`The cap of ${steps} steps is reached.`);
      const booking: Booking = { call, outputTokens: Math.min(call.outputTokens, output), end: 'open' };
      booked.push(booking);
      const end = async (how: Booking['end']): Promise<void> => {
        if (booking.end !== 'open') throw new Error('A reservation was ended twice.');
        booking.end = how;
      };
      return { outputTokens: booking.outputTokens, settle: end, release: () => end('released') };
    },
  };
}

export function submit(summary = 'Finish', status = 'done'): Reply['calls'][number] {
  return { tool: 'submit', input: { status, summary } };
}

export function testerScript(...replies: Reply[]): Script {
  return { version: 1, sessions: [{ role: 'tester', replies }] };
}

/** The built-in engine on the models that `env` names, with every role vetted. */
export async function builtinOn(env: NodeJS.ProcessEnv, { models = [] as string[] } = {}) {
  const engine = await chooseEngine(env, { engines: [], models, hasTokenCap: operatorBudgets(env).hasTokenCap });
  for (const role of AGENT_ROLES) await engine.vet?.(role, undefined);
  return engine;
}
