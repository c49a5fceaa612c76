import type { Dossier } from '../../forge/dossier/schema.js';
import type { Memory } from '../../forge/memory/overview.js';
import type { RunSummary } from '../../forge/runs/journal.js';
import type { Account } from '../store/sessions.js';

/** A repository, and what its host needs in order to act on it. */
export interface Place<Target = unknown> {
  /** As the journal has it. */
  key: string;
  /** Such as OWNER/NAME. */
  name: string;
  /** Where its pages are, if it has any. */
  url?: string;
  target: Target;
}

export interface Access extends Place {
  canWrite: boolean;
}

interface IssueText {
  title: string;
  body: string;
}

export interface Decision {
  do: 'approve' | 'retry' | 'revise' | 'cancel';
  /** The audit entry's, so that a request which is carried out twice is sealed once. */
  id: number;
  text: string;
}

/** Where runs are kept and carried out: GitHub and the App's workers, or the demo's folders. */
export interface Host<Target = unknown> {
  /** Shown on every page. */
  notice?: string;
  places(): Promise<Place<Target>[]>;
  dossier(place: Place<Target>, run: RunSummary): Promise<Dossier>;
  /** Of its default branch. `named` is a part of the capabilities' names. */
  memory(place: Place<Target>, named: string | undefined): Promise<Memory>;
  pullOf(place: Place<Target>, run: RunSummary): Promise<number | undefined>;
  /** Of an open issue. */
  issue(place: Place<Target>, number: number): Promise<IssueText>;
  /** Both resolve once the request would outlive a crash, and not when it has been carried out. */
  start(place: Place<Target>, number: number, by: string, task: IssueText & { pipeline?: string }): Promise<void>;
  decide(place: Place<Target>, run: RunSummary, by: string, decision: Decision): Promise<void>;
}

/** Who people are, and what they may do. */
export interface Accounts {
  /** Left out when nobody can sign in. */
  oauth?: {
    authorizeUrl(flow: OAuthFlow & { state: string }): string;
    /** `seconds` is how long the token lasts, if it ends. */
    redeem(flow: OAuthFlow & { code: string }): Promise<{ account: Account; token: string; seconds?: number }>;
  };
  /** `undefined` when the token is no longer good. */
  placesOf(userToken: string): Promise<Access[] | undefined>;
  /** Asked anew, and with no token of the person's. */
  accessTo(place: Place, account: Account): Promise<'write' | 'read' | 'none'>;
}

interface OAuthFlow {
  redirectUri: string;
  /** PKCE's. */
  verifier: string;
}
