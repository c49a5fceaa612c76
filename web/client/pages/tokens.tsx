import { type ReactNode, useRef, useState } from 'react';
import { listSome } from '../../../forge/model/words.js';
import type { ApiToken } from '../../api.js';
import { ACCESS_ROLES, API, isAtLeast } from '../../vocabulary.js';
import { Badge } from '../parts/badge.js';
import { withFields } from '../parts/fields.js';
import { Empty, Loaded, Note, ProblemNote } from '../parts/notes.js';
import { type Column, Table } from '../parts/table.js';
import { Time } from '../parts/time.js';
import { request, useLoaded, useSubmit } from '../request.js';
import { useMe, useTitle } from '../session.js';

const MEANINGS = {
  viewer: 'viewer: reads',
  maintainer: 'maintainer: also decides',
  admin: 'admin: also revokes tokens',
};

export function TokensPage(): ReactNode {
  useTitle('API tokens');
  const { role, kind, repositories, csrf } = useMe();
  const tokens = useLoaded<{ tokens: ApiToken[] }>('/tokens');
  const { isBusy, problem, submit } = useSubmit();
  const status = useRef<HTMLDivElement>(null);
  const [secret, setSecret] = useState<string>();

  const create = async (fields: FormData): Promise<void> => {
    const chosen = fields.getAll('repositories');
    const body = {
      name: fields.get('name'),
      role: fields.get('role'),
      days: Number(fields.get('days')),
      repositories: chosen.length > 0 ? chosen : undefined,
    };
    setSecret((await request<{ token: string }>('/tokens', { method: 'POST', csrf, body })).token);
    tokens.reload();
  };
  const revoke = ({ id }: ApiToken): void =>
    submit(async () => {
      await request(`/tokens/${id}`, { method: 'DELETE', csrf });
      setSecret(undefined);
      tokens.reload();
      status.current?.focus();
    });
  const columns: Column<ApiToken>[] = [
    {
      title: 'Token',
      cell: (token) => (
        <>
          <b>{token.name}</b>
          <p className="muted">{token.repositories ? listSome(token.repositories, 3) : 'All repositories'}</p>
        </>
      ),
    },
    { title: 'Owner', cell: ({ owner }) => owner },
    { title: 'Role', cell: (token) => token.role },
    { title: 'Expires', cell: ({ expiresAt }) => <Time at={expiresAt} as="ago" /> },
    { title: 'Last used', cell: ({ lastUsedAt }) => (lastUsedAt ? <Time at={lastUsedAt} as="ago" /> : 'never') },
    {
      title: 'State',
      cell: (token) =>
        token.state === 'active' ? (
          <button type="button" aria-label={`Revoke ${token.name}`} onClick={() => revoke(token)}>
            Revoke
          </button>
        ) : (
          <Badge tone="quiet">{token.state}</Badge>
        ),
    },
  ];

  return (
    <>
      <h1>API tokens</h1>
      <p className="muted">
        A token calls <a href={`${API}/openapi.json`}>the API</a> in your name, and can do no more than you still can.
      </p>
      <form className="card" onSubmit={withFields((fields) => submit(() => create(fields)))}>
        <h2>New token</h2>
        <div className="filters">
          <label className="grows">
            Name
            <input name="name" required pattern=".*\S.*" maxLength={100} autoComplete="off" />
          </label>
          <label className="grows">
            Role
            <select name="role">
              {ACCESS_ROLES.filter((each) => isAtLeast(role, each)).map((each) => (
                <option key={each} value={each}>
                  {MEANINGS[each]}
                </option>
              ))}
            </select>
          </label>
          <label>
            Days until it expires
            <input name="days" type="number" min={1} max={365} defaultValue={30} required />
          </label>
        </div>
        <fieldset>
          <legend>Repositories{kind === 'local' && ' (with none chosen, all of them)'}</legend>
          {repositories.map(({ name }) => (
            <label key={name}>
              <input type="checkbox" name="repositories" value={name} /> {name}
            </label>
          ))}
        </fieldset>
        <button type="submit" className="primary" disabled={isBusy}>
          Create token
        </button>
      </form>
      <ProblemNote problem={problem} />
      <div role="status" ref={status} tabIndex={-1}>
        {secret && (
          <Note tone="good" title="Copy it now. It is not shown again.">
            <pre>{secret}</pre>
          </Note>
        )}
      </div>
      <Loaded from={tokens}>
        {(data) => (
          <div className="card flush">
            {data.tokens.length === 0 ? (
              <Empty title="No token yet" />
            ) : (
              <Table label="Tokens" columns={columns} rows={data.tokens} keyOf={({ id }) => id} />
            )}
          </div>
        )}
      </Loaded>
    </>
  );
}
