import type { ReactNode } from 'react';
import { Sign, type Tone } from './badge.js';

export function Note({ tone, title, children }: { tone: Tone; title: ReactNode; children?: ReactNode }): ReactNode {
  return (
    <div className={`note ${tone}`} role={tone === 'bad' ? 'alert' : undefined}>
      <Sign tone={tone} />
      <div>
        <strong>{title}</strong>
        {children}
      </div>
    </div>
  );
}

export function ProblemNote({
  problem,
  retry,
}: {
  problem?: { message: string; fix: string };
  retry?: () => void;
}): ReactNode {
  return (
    problem && (
      <Note tone="bad" title={problem.message}>
        <p>{problem.fix}</p>
        {retry && (
          <button type="button" onClick={retry}>
            Try again
          </button>
        )}
      </Note>
    )
  );
}

export function Empty({ title, children }: { title: string; children?: ReactNode }): ReactNode {
  return (
    <div className="empty">
      <strong>{title}</strong>
      {children && <p>{children}</p>}
    </div>
  );
}

export function Waiting({ what = 'Loading' }: { what?: string }): ReactNode {
  return (
    <p className="empty" role="status">
      {what}…
    </p>
  );
}

interface LoadedProps<T> {
  from: { data?: T; problem?: { message: string; fix: string }; reload(): void };
  children(data: T): ReactNode;
}

export function Loaded<T>({ from: { data, problem, reload }, children }: LoadedProps<T>): ReactNode {
  if (problem !== undefined) return <ProblemNote problem={problem} retry={reload} />;
  return data === undefined ? <Waiting /> : children(data);
}
