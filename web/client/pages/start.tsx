import { type ReactNode, useEffect, useState } from 'react';
import { Link, useLocation } from 'wouter';
import type { Issue, Runs } from '../../api.js';
import { withFields } from '../parts/fields.js';
import { Empty, Note, ProblemNote } from '../parts/notes.js';
import { request, useLoaded, useSubmit, withQuery } from '../request.js';
import { useMe, useTitle } from '../session.js';

interface Chosen {
  repository: string;
  issue: number;
}

export function StartPage(): ReactNode {
  useTitle('Start a run');
  const { repositories, csrf } = useMe();
  const { isBusy, problem, submit } = useSubmit();
  const [read, setRead] = useState<Chosen & Issue>();
  const [started, setStarted] = useState<Chosen & { message: string }>();
  const writable = repositories.filter(({ canWrite }) => canWrite);

  const look = async (fields: FormData): Promise<void> => {
    const chosen = { repository: String(fields.get('repository')), issue: Number(fields.get('issue')) };
    setRead({ ...chosen, ...(await request<Issue>(withQuery('/issue', chosen))) });
  };
  const start = async ({ repository, issue, digest }: Chosen & Issue, fields: FormData): Promise<void> => {
    const body = { repository, issue, digest, pipeline: fields.get('pipeline') || undefined };
    setStarted({ repository, issue, ...(await request<{ message: string }>('/runs', { method: 'POST', csrf, body })) });
  };

  return (
    <>
      <h1>Start a run</h1>
      {writable.length === 0 && (
        <Empty title="You can write to no repository here">Starting a run takes write access.</Empty>
      )}
      {started && <Started {...started} />}
      {writable.length > 0 && !started && (
        <form
          className="filters"
          onChange={() => setRead(undefined)}
          onSubmit={withFields((fields) => submit(() => look(fields)))}
        >
          <label>
            Repository
            <select name="repository">
              {writable.map(({ name }) => (
                <option key={name}>{name}</option>
              ))}
            </select>
          </label>
          <label>
            Issue number
            <input name="issue" type="number" min={1} required />
          </label>
          <button type="submit" disabled={isBusy}>
            Read the issue
          </button>
        </form>
      )}
      <ProblemNote problem={problem} />
      {read && !started && (
        <form className="card" onSubmit={withFields((fields) => submit(() => start(read, fields)))}>
          <h2>{read.title}</h2>
          <pre>{read.body || 'It has no text.'}</pre>
          <div className="filters">
            <label>
              Pipeline (optional)
              <input name="pipeline" list="pipelines" pattern="[a-z][a-z0-9\-]*" placeholder="The policy's default" />
            </label>
            <datalist id="pipelines">
              {['full', 'quick', 'refactor', 'docs'].map((name) => (
                <option key={name} value={name} />
              ))}
            </datalist>
            <button type="submit" className="primary" disabled={isBusy}>
              Start with this text
            </button>
          </div>
        </form>
      )}
    </>
  );
}

/** A run has no id until a worker has begun it. */
function Started({ repository, issue, message }: Chosen & { message: string }): ReactNode {
  const [, go] = useLocation();
  const filters = { repository, q: issue };
  const live = useLoaded<Runs>(withQuery('/runs', { ...filters, state: 'running' }), { everyMs: 500 }).data?.runs[0]
    ?.id;
  useEffect(() => {
    if (live !== undefined) go(`/runs/${live}`, { replace: true });
  }, [live, go]);
  return (
    <div role="status">
      <Note tone="busy" title={message}>
        <p>
          This page opens the run once it begins. <Link href={withQuery('/', filters)}>See this issue's runs</Link>
        </p>
      </Note>
    </div>
  );
}
