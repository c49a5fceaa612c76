import { type ReactNode, useState } from 'react';

interface Props {
  summary: ReactNode;
  /** Until the reader chooses. */
  isOpen?: boolean;
  className?: string;
  children: ReactNode;
}

/** What is inside is made only while it is open, since a run can have thousands of lines of diff. */
export function Fold({ summary, isOpen = false, className, children }: Props): ReactNode {
  const [chosen, choose] = useState<boolean>();
  const open = chosen ?? isOpen;
  return (
    <details
      className={className}
      open={open}
      onToggle={({ currentTarget }) => currentTarget.open !== open && choose(currentTarget.open)}
    >
      <summary>{summary}</summary>
      {open && children}
    </details>
  );
}
