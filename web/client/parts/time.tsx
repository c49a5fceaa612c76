import type { ReactNode } from 'react';

const UNITS = [
  ['day', 86_400_000],
  ['hour', 3_600_000],
  ['minute', 60_000],
] as const;

export function Time({ at, as = 'date' }: { at: string; as?: 'date' | 'ago' }): ReactNode {
  const date = new Date(at);
  const full = date.toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' });
  const ms = date.getTime() - Date.now();
  const [unit, size = 1] = UNITS.find(([, each]) => Math.abs(ms) >= each) ?? [];
  const ago = unit === undefined ? 'just now' : new Intl.RelativeTimeFormat('en').format(Math.round(ms / size), unit);
  return (
    <time dateTime={at} title={full}>
      {as === 'ago' ? ago : full}
    </time>
  );
}
