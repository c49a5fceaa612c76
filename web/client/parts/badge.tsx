import type { ReactNode } from 'react';
import type { Dossier } from '../../../forge/dossier/schema.js';
import type { RunState } from '../../vocabulary.js';

export type Tone = 'good' | 'bad' | 'warn' | 'busy' | 'quiet';

/** Each tone has a shape of its own and comes with a word, so that nothing is told by colour alone. */
const SHAPES: Record<Tone, string> = {
  good: 'M3 8.5l3.5 3.5L13 4.5',
  bad: 'M4 4l8 8M12 4l-8 8',
  warn: 'M8 3v6M8 12.5v.5',
  busy: 'M8 2.5a5.5 5.5 0 1 1-5.5 5.5',
  quiet: 'M4 8h8',
};

export function Sign({ tone }: { tone: Tone }): ReactNode {
  return (
    <svg className={`sign sign-${tone}`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={SHAPES[tone]} />
    </svg>
  );
}

export function Badge({ tone, children }: { tone: Tone; children: ReactNode }): ReactNode {
  return (
    <span className={`badge ${tone}`}>
      <Sign tone={tone} />
      {children}
    </span>
  );
}

export const STATES: Record<RunState, [Tone, string]> = {
  running: ['busy', 'Running'],
  waiting: ['busy', 'Rate-limited'],
  interrupted: ['warn', 'Interrupted'],
  ready: ['good', 'Ready'],
  'no-change-needed': ['quiet', 'No change needed'],
  'needs-input': ['warn', 'Needs input'],
  blocked: ['bad', 'Blocked'],
  'over-budget': ['warn', 'Over budget'],
  cancelled: ['quiet', 'Cancelled'],
  failed: ['bad', 'Failed'],
};

export function StateBadge({
  state,
  awaits,
  dossier,
}: {
  state: RunState;
  awaits?: string;
  dossier?: Dossier;
}): ReactNode {
  // The journal still says how the run ended, and that must not stand beside a branch that has been altered since.
  if (dossier?.chains.some(({ trust }) => trust === 'refused')) return <Badge tone="bad">Evidence refused</Badge>;
  const [tone, label] = STATES[state];
  return <Badge tone={tone}>{awaits === 'spec' || awaits === 'publish' ? 'Needs approval' : label}</Badge>;
}
