import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { LessonView } from '../../../forge/memory/lessons.js';
import type { Memory } from '../../../forge/memory/overview.js';
import { runNumber } from '../../../forge/model/run-folder.js';
import { plural } from '../../../forge/model/words.js';
import { Capability } from '../evidence/capability.js';
import { Badge, type Tone } from '../parts/badge.js';
import { Filter, withFields } from '../parts/fields.js';
import { Empty, Loaded } from '../parts/notes.js';
import { useLoaded, withQuery } from '../request.js';
import { useFilters, useMe, useTitle } from '../session.js';

const LESSON_TONES: Record<LessonView['state'], Tone> = {
  active: 'good',
  expired: 'quiet',
  forgotten: 'quiet',
  unbacked: 'warn',
};
const KINDS = {
  finding: 'A review proved it',
  request: 'A maintainer asked for it',
  flaky: 'A flaky test',
  setup: 'Set-up',
};

export function MemoryPage(): ReactNode {
  useTitle('Memory');
  const [get, set] = useFilters();
  const names = useMe().repositories.map(({ name }) => name);
  const repository = get('repository') || names[0];
  return (
    <>
      <h1>Memory</h1>
      <p className="muted">
        As the default branch records it. A capability's proofs are run again wherever it is used, and not here.
      </p>
      {repository === undefined ? (
        <Empty title="You can read no repository yet" />
      ) : (
        <>
          <search>
            <form className="filters" onSubmit={withFields((fields) => set('name', String(fields.get('name')).trim()))}>
              <Filter label="Repository" name="repository" options={names.map((name) => [name, name])} />
              <label className="grows">
                Capability
                <input key={get('name')} type="search" name="name" defaultValue={get('name')} maxLength={64} />
              </label>
              <button type="submit">Search</button>
            </form>
          </search>
          <RepositoryMemory repository={repository} name={get('name')} />
        </>
      )}
    </>
  );
}

function RepositoryMemory({ repository, name }: { repository: string; name: string }): ReactNode {
  return (
    <Loaded from={useLoaded<Memory>(withQuery('/memory', { repository, name }))}>
      {({ capabilities, more, lessons }) => (
        <>
          <section className="card">
            <h2>Capabilities</h2>
            {capabilities.length === 0 && (
              <Empty title={name === '' ? 'None yet' : 'None has that name'}>
                Ask for one with <code>forgegate capabilities request</code>, and merge its files.
              </Empty>
            )}
            <ul className="rows">
              {capabilities.map((capability) => (
                <li key={capability.name}>
                  <Capability capability={capability} isOpen={capabilities.length === 1} />
                </li>
              ))}
            </ul>
            {more > 0 && <p className="muted">There are {plural(more, 'other')}. Search by name to see them.</p>}
          </section>
          <section className="card">
            <h2>Lessons</h2>
            {lessons.length === 0 && (
              <Empty title="None yet">
                When a run is merged, what its review proved is proposed in a pull request.
              </Empty>
            )}
            <ul className="rows">
              {lessons.map((lesson) => (
                <Lesson key={lesson.id} lesson={lesson} repository={repository} />
              ))}
            </ul>
          </section>
        </>
      )}
    </Loaded>
  );
}

function Lesson({ lesson, repository }: { lesson: LessonView; repository: string }): ReactNode {
  const { id, state, why, kind, run, text, tests } = lesson;
  return (
    <li>
      <p>
        <Badge tone={LESSON_TONES[state]}>{state}</Badge> {kind && <b>{KINDS[kind]}</b>}
        {run && (
          <>
            , in run <Link href={withQuery('/', { repository, q: runNumber(run) })}>{run}</Link>.
          </>
        )}{' '}
        {why}
      </p>
      {text && <p className="text">{text}</p>}
      <p className="muted">
        <code>{[id, ...tests.map(({ file, title }) => `${file} > ${title}`)].join(' · ')}</code>
      </p>
    </li>
  );
}
