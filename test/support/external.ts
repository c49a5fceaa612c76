import { join } from 'node:path';
import { chooseEngine } from '../../forge/agents/choose.js';
import type { Assignment } from '../../forge/agents/engine.js';
import type { AgentRole } from '../../forge/model/roles.js';
import type { Usage } from '../../forge/model/usage.js';
import { type Allowance, type Call, OverBudget } from '../../forge/runs/allowance.js';
import { hostRunner } from '../../forge/sandbox/host.js';
import type { CommandRunner } from '../../forge/sandbox/runner.js';
import { quote } from '../../forge/testrun/scripts/words.js';
import { assignment } from './assignment.js';
import { HONEST } from './pipeline.js';
import { BARE_ENV } from './project.js';
import type { Answer } from './streaming-model.js';
import { tempDir, writeFiles } from './temp.js';

/** Grants so many calls, with so much output at most, and keeps what became of each. */
export function countingAllowance({ calls = Number.POSITIVE_INFINITY, output = Number.POSITIVE_INFINITY } = {}) {
  const entries: { call: Call; end?: Usage | 'released' }[] = [];
  const reserve: Allowance['reserve'] = async (call) => {
    if (entries.length >= calls) throw new OverBudget(`The cap of ${calls} calls is reached.`);
    const entry: (typeof entries)[number] = { call };
    entries.push(entry);
    return {
      outputTokens: Math.min(call.outputTokens, output),
      settle: async (usage) => void Object.assign(entry, { end: usage }),
      release: async () => void Object.assign(entry, { end: 'released' }),
    };
  };
  return { entries, reserve };
}

interface Options extends Partial<Assignment> {
  runner?: CommandRunner;
  files?: Record<string, string>;
  writable?: string;
}

/** A session of the engine that `env` names, in a folder laid out as the pipeline's is. */
export async function openSession(env: Record<string, string>, options: Options = {}) {
  const { runner = hostRunner(BARE_ENV), files = { 'README.md': '' }, writable = tempDir(), ...overrides } = options;
  const dir = join(writable, 'project');
  writeFiles(dir, files);
  const base = assignment([], overrides.role);
  const given = { ...base, workspace: { ...base.workspace, dir, writable, runner }, ...overrides };
  const engine = await chooseEngine({ ...BARE_ENV, ...env }, { engines: [], models: [], hasTokenCap: true });
  await engine.vet?.(given.role, given.model);
  return { session: engine.open(given), dir, writable, events: base.events };
}

/** A role's honest work, as one line of shell. */
export function honestShell(role: AgentRole): string {
  const writes = HONEST[role].map(({ input }) => input as { path: string; content: string });
  return writes.map(({ path, content }) => `printf %s ${quote(content)} >${quote(path)}`).join(' && ');
}

/** The answers of a model that does every role's work in the shell, and submits it. */
export function honestAnswers(): Record<AgentRole, Answer[]> {
  const roles = Object.keys(HONEST) as AgentRole[];
  const answers = roles.map((role) => [role, [{ shell: `${honestShell(role)} && submit done 'Do the work'` }]]);
  return Object.fromEntries(answers);
}
