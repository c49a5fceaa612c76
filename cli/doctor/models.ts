import { generateText } from 'ai';
import type { Engine } from '../../forge/agents/engine.js';
import type { Model } from '../../forge/agents/model.js';
import type { Models } from '../../forge/agents/models.js';
import { asForgeError } from '../../forge/model/errors.js';
import { AGENT_ROLES, type AgentRole } from '../../forge/model/roles.js';
import type { Policy } from '../../forge/policy/schema.js';
import { type Diagnosis, type Examined, fail, pass, skip } from './diagnosis.js';

/** The least that OpenAI accepts. */
const REPLY_TOKENS = 16;
/** A local server may have to load the model first. */
const PATIENCE_SECONDS = 60;

interface Cast {
  engine: Engine;
  models: Models;
  policy: Policy | undefined;
  signal: AbortSignal;
}

/** Roles of which the same is to be said share a line, and each model is called once. */
export async function examineModels(cast: Cast): Promise<Examined> {
  const calls = new Map<string, Promise<Diagnosis>>();
  const lines = new Map<string, { diagnosis: Diagnosis; roles: AgentRole[] }>();
  for (const role of AGENT_ROLES) {
    const diagnosis = await examineRole(cast, role, calls);
    const roles = lines.get(diagnosis.summary)?.roles ?? [];
    lines.set(diagnosis.summary, { diagnosis, roles: [...roles, role] });
  }
  const says = [...lines.values()].map(({ diagnosis, roles }) => ({
    ...diagnosis,
    summary: `${lines.size === 1 ? 'All roles' : roles.join(', ')}: ${diagnosis.summary}`,
  }));
  return { says };
}

async function examineRole(
  { engine, models, policy, signal }: Cast,
  role: AgentRole,
  calls: Map<string, Promise<Diagnosis>>,
): Promise<Diagnosis> {
  if (engine.manual?.includes(role)) return pass('A person plays, and needs no model.');
  const wished = policy?.roles[role]?.model;
  try {
    await engine.vet?.(role, wished);
  } catch (error) {
    const { message, fix } = asForgeError(error);
    // The line names its roles, and with a role's name in it no two would share one.
    return fail(message.replace(` for the ${role} role`, ''), fix);
  }
  // An engine that passed its own vetting without one of the operator's models does not use them.
  const model = await models.load(role, wished).catch(() => undefined);
  if (model === undefined) return skip('The engine is set up. It has no model of ours, so none was called.');
  const call = calls.get(model.name) ?? callOnce(model, signal);
  calls.set(model.name, call);
  return call;
}

/** A list of models would be free, but some providers give it to anyone, and none checks the account's credit for it. */
async function callOnce(model: Model, signal: AbortSignal): Promise<Diagnosis> {
  // The AI SDK prints its warnings on standard output, which `--json` needs for itself.
  globalThis.AI_SDK_LOG_WARNINGS ??= false;
  const deadline = AbortSignal.timeout(PATIENCE_SECONDS * 1000);
  try {
    await generateText({
      model: model.client,
      prompt: 'Say OK.',
      maxOutputTokens: REPLY_TOKENS,
      maxRetries: 0,
      abortSignal: AbortSignal.any([signal, deadline]),
    });
    return pass(`${model.name} answered.`);
  } catch (error) {
    signal.throwIfAborted();
    if (deadline.aborted)
      return fail(`${model.name} did not answer in ${PATIENCE_SECONDS} seconds.`, 'Check the network and its address.');
    // An explanation is its cause, with the provider's words in brackets, and then its fix.
    const explained = model.explain(error);
    const [, cause = explained, fix = 'Mend that, then try again.'] = /^(.*\)\.) (.+)$/s.exec(explained) ?? [];
    return fail(cause, fix);
  }
}
