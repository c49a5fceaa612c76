import { runNamesIn } from '../../forge/model/run-folder.js';
import { numberOf, readIssueEvent } from '../../github/events.js';
import { pullsBehindCheck } from '../../github/own-check-names.js';
import type { Arrival } from '../work.js';
import { type AppEvent, installationSchema, ownEventSchema } from './events.js';

const WANTED = {
  issues: ['labeled', 'unlabeled', 'closed', 'deleted', 'transferred'],
  issue_comment: ['created'],
  pull_request_review: ['submitted'],
  pull_request: ['opened', 'reopened', 'synchronize', 'edited', 'closed'],
  merge_group: ['checks_requested'],
  check_run: ['rerequested'],
  check_suite: ['rerequested'],
  installation: ['created', 'deleted', 'suspend'],
  installation_repositories: ['added', 'removed'],
};

export const SIFTED_EVENTS = Object.keys(WANTED) as (keyof typeof WANTED)[];

/** False for the kinds of event that `sift` never keeps. */
export function isWanted(name: string, action: unknown): boolean {
  return Object.hasOwn(WANTED, name) && WANTED[name as keyof typeof WANTED].some((wanted) => wanted === action);
}

/** The fields that say what kind of event a payload is. Nothing in it is trusted before the schema has passed it. */
interface Glance {
  action?: unknown;
  installation?: { account?: unknown };
  sender?: { login?: unknown };
  pull_request?: { merged?: unknown; head?: { ref?: unknown } };
  changes?: { base?: unknown };
  check_run?: { external_id?: unknown };
  check_suite?: { pull_requests?: { number?: unknown }[] };
  repositories?: unknown;
  repositories_added?: unknown;
  repositories_removed?: unknown;
}

export function sift(name: string, payload: unknown): Arrival | undefined {
  if (typeof payload !== 'object' || payload === null || !isWanted(name, (payload as Glance).action)) return undefined;
  const event = readIssueEvent(name, payload) ?? readOwnEvent(name, payload);
  const { installation, sender } = payload as Glance;
  const id = event && installationSchema.pick({ id: true }).safeParse(installation).data?.id;
  return event && id ? arrivalOf(id, typeof sender?.login === 'string' ? sender.login : '', event) : undefined;
}

export function arrivalOf(installation: number, sender: string, event: AppEvent): Arrival {
  const repository = 'repository' in event ? event.repository.id : 0;
  const number = event.type === 'pull' ? event.number : 'sender' in event ? numberOf(event) : 0;
  return { installation, repository, number, sender, event: JSON.stringify(event) };
}

/** A bot's pull request is checked like any other: a check pays no model and runs no code. */
function readOwnEvent(name: string, payload: Glance): AppEvent | undefined {
  const fields = ownFields(name, payload);
  return fields && ownEventSchema.safeParse({ ...payload, ...fields }).data;
}

function ownFields(name: string, payload: Glance): object | undefined {
  const account = payload.installation?.account;
  switch (`${name}.${payload.action}`) {
    case 'pull_request.opened':
    case 'pull_request.reopened':
    case 'pull_request.synchronize':
      return { type: 'pull', isAskedAgain: false };
    case 'pull_request.closed': {
      const { merged, head } = payload.pull_request ?? {};
      // It may have failed the check that it shared with another pull request.
      if (merged === false) return { type: 'pull', isAskedAgain: false };
      const branch = head?.ref;
      return typeof branch === 'string' && runNamesIn(branch).length > 0 ? { type: 'merged', branch } : undefined;
    }
    case 'pull_request.edited':
      return payload.changes?.base ? { type: 'pull', isAskedAgain: false } : undefined;
    case 'check_run.rerequested':
      return { type: 'pull', isAskedAgain: true, number: pullsBehindCheck(payload.check_run?.external_id)[0] };
    case 'check_suite.rerequested':
      return { type: 'pull', isAskedAgain: true, number: payload.check_suite?.pull_requests?.[0]?.number };
    case 'merge_group.checks_requested':
      return { type: 'queue' };
    case 'installation.created':
      return { type: 'installed', account, repositories: payload.repositories ?? [] };
    case 'installation_repositories.added':
      return { type: 'installed', account, repositories: payload.repositories_added };
    case 'installation.deleted':
      return { type: 'uninstalled', repositories: undefined, forget: idsOf(payload.repositories) };
    case 'installation.suspend':
      return { type: 'uninstalled', repositories: undefined, forget: [] };
    case 'installation_repositories.removed': {
      const removed = payload.repositories_removed;
      return { type: 'uninstalled', repositories: removed ?? [], forget: idsOf(removed) };
    }
    default:
      return undefined;
  }
}

function idsOf(repositories: unknown): unknown[] {
  return Array.isArray(repositories) ? repositories.map((repository) => repository?.id) : [];
}
