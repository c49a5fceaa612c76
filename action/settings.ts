import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import * as z from 'zod';
import { ForgeError } from '../forge/model/errors.js';
import { GATE_NAMES, type GateName } from '../forge/model/rules.js';

const commitId = z.string().regex(/^[0-9a-f]{40}$/);
const repository = z.object({ id: z.number(), default_branch: z.string().optional() }).nullish();

const EVENTS = {
  pull_request: z
    .object({
      repository,
      pull_request: z.object({
        number: z.number(),
        user: z.object({ login: z.string() }).nullish(),
        base: z.object({ sha: commitId }),
        head: z.object({ sha: commitId, ref: z.string(), repo: repository }),
      }),
    })
    .transform(({ repository, pull_request: { number, user, base, head } }) => ({
      repository,
      base: base.sha,
      head: head.sha,
      pull: { number, branch: head.ref, author: user?.login, fromFork: !head.repo || head.repo.id !== repository?.id },
    })),
  merge_group: z
    .object({ repository, merge_group: z.object({ base_sha: commitId, head_sha: commitId }) })
    .transform(({ repository, merge_group: group }) => ({ repository, base: group.base_sha, head: group.head_sha })),
  push: z
    .object({ repository, before: commitId, after: commitId })
    .transform(({ repository, before, after }) => ({ repository, base: before, head: after })),
};

export interface Trigger {
  repository?: z.infer<typeof repository>;
  base: string;
  head: string;
  pull?: { number: number; branch: string; author?: string; fromFork: boolean };
}

export interface Settings {
  trigger: Trigger;
  dir: string;
  token: string;
  strict: boolean;
  gates?: GateName[];
  serverUrl: string;
  apiUrl: string;
  owner: string;
  repo: string;
}

/** The workflow's inputs and GitHub's own variables. Defaults for the gates belong to the policy, not here. */
export async function readSettings(env: NodeJS.ProcessEnv): Promise<Settings> {
  const trigger = await readTrigger(env);
  const input = (name: string): string => (env[`INPUT_${name.toUpperCase()}`] ?? '').trim();
  if (!/^(true|false|)$/i.test(input('strict'))) {
    throw new ForgeError(`The input \`strict\` is "${input('strict')}".`, 'Set it to true or false.');
  }
  const gates = input('gates')
    .split(/[\s,]+/)
    .filter(Boolean)
    .map((name) => {
      const gate = GATE_NAMES.find((known) => known === name);
      if (gate !== undefined) return gate;
      throw new ForgeError(
        `The input \`gates\` names "${name}", which is no gate.`,
        `Choose from ${GATE_NAMES.join(', ')}.`,
      );
    });
  const [owner = '', repo = ''] = required(env, 'GITHUB_REPOSITORY').split('/');
  return {
    trigger,
    dir: resolve(required(env, 'GITHUB_WORKSPACE'), input('path')),
    token: input('token'),
    strict: input('strict').toLowerCase() === 'true',
    gates: gates.length > 0 ? gates : undefined,
    serverUrl: required(env, 'GITHUB_SERVER_URL').replace(/\/+$/, ''),
    apiUrl: required(env, 'GITHUB_API_URL').replace(/\/+$/, ''),
    owner,
    repo,
  };
}

async function readTrigger(env: NodeJS.ProcessEnv): Promise<Trigger> {
  const name = required(env, 'GITHUB_EVENT_NAME');
  if (name === 'pull_request_target') {
    throw new ForgeError(
      "Forgegate runs a pull request's code, and under `pull_request_target` that code could take the repository's secrets.",
      'Trigger this workflow with `pull_request`.',
    );
  }
  if (!Object.hasOwn(EVENTS, name)) {
    throw new ForgeError(
      `A \`${name}\` event names no change to judge.`,
      `Trigger this workflow with ${Object.keys(EVENTS).join(', ')}.`,
    );
  }
  const payload: unknown = JSON.parse(await readFile(required(env, 'GITHUB_EVENT_PATH'), 'utf8'));
  const trigger = EVENTS[name as keyof typeof EVENTS].safeParse(payload);
  if (!trigger.success) {
    throw new ForgeError(
      `The \`${name}\` payload lacks ${trigger.error.issues[0]?.path.join('.')}.`,
      'Give the Action a payload as GitHub sends it.',
    );
  }
  if (/^0+$/.test(trigger.data.base) || /^0+$/.test(trigger.data.head)) {
    throw new ForgeError(
      'This push creates or deletes a branch, so it has no base to be judged against.',
      'Limit `push` to your default branch.',
    );
  }
  return trigger.data;
}

function required(env: NodeJS.ProcessEnv, name: string): string {
  const value = env[name];
  if (value) return value;
  throw new ForgeError(
    `${name} is not set, so this is not a workflow.`,
    'Use `forgegate check` outside GitHub Actions.',
  );
}
