import type { FormEvent, ReactNode } from 'react';
import { useFilters, useMe } from '../session.js';

interface ChoiceProps {
  label: string;
  /** The parameter of the address that it sets. */
  name: string;
  options: [value: string, text: string][];
}

export function Filter({ label, name, options }: ChoiceProps): ReactNode {
  const [get, set] = useFilters();
  return (
    <label>
      {label}
      <select value={get(name)} onChange={({ target }) => set(name, target.value)}>
        {options.map(([value, text]) => (
          <option key={value} value={value}>
            {text}
          </option>
        ))}
      </select>
    </label>
  );
}

export function RepositoryFilter(): ReactNode {
  const names = useMe().repositories.map(({ name }): [string, string] => [name, name]);
  return <Filter label="Repository" name="repository" options={[['', 'All repositories'], ...names]} />;
}

export function PeriodFilter(): ReactNode {
  const options: ChoiceProps['options'] = [
    ['7', 'Last 7 days'],
    ['', 'Last 30 days'],
    ['90', 'Last 90 days'],
  ];
  return <Filter label="Period" name="days" options={options} />;
}

/** For `onSubmit`. */
export function withFields(act: (fields: FormData) => void): (event: FormEvent<HTMLFormElement>) => void {
  return (event) => {
    event.preventDefault();
    act(new FormData(event.currentTarget));
  };
}

export function Pager({ next }: { next: string | number | undefined }): ReactNode {
  const [get, set] = useFilters();
  if (next === undefined && get('before') === '') return null;
  return (
    <nav className="buttons" aria-label="Pages">
      <button type="button" disabled={get('before') === ''} onClick={() => set('before', '')}>
        Newest
      </button>
      <button type="button" disabled={next === undefined} onClick={() => set('before', String(next))}>
        Older
      </button>
    </nav>
  );
}
