import type { ReactNode } from 'react';
import type { DossierChain, DossierLink } from '../../../forge/dossier/schema.js';
import { plural, shortId } from '../../../forge/model/words.js';
import { Badge, type Tone } from '../parts/badge.js';
import { Note } from '../parts/notes.js';
import { type Column, Table } from '../parts/table.js';

/** What a reader must know of a chain before anything else on the page. */
export function ChainNote({ chain: { trust, problem, caveats, links, finished } }: { chain: DossierChain }): ReactNode {
  if (trust === 'refused') {
    return (
      <Note
        tone="bad"
        title={`The evidence is refused${problem?.link ? `: link ${problem.link} fails` : ''}. Do not trust this run.`}
      >
        <p>{problem?.message}</p>
        <p>{problem?.fix}</p>
      </Note>
    );
  }
  const title = `${plural(links.length, 'link')} ${trust}${finished ? ", ending in the verifier's PASS" : ', and no passing verify yet'}.`;
  return (
    <Note tone={caveats.length > 0 ? 'warn' : finished ? 'good' : 'quiet'} title={title}>
      {caveats.map((caveat) => (
        <p key={caveat}>{caveat}</p>
      ))}
    </Note>
  );
}

export function Chain({ chain: { links, problem, trust, name } }: { chain: DossierChain }): ReactNode {
  const states: Record<DossierLink['state'], [Tone, string]> = {
    holds: trust === 'verified' ? ['good', 'Verified'] : ['warn', 'Self-attested'],
    fails: ['bad', 'Fails'],
    untrusted: ['quiet', 'Not trusted'],
  };
  const columns: Column<DossierLink>[] = [
    {
      title: 'Link',
      cell: ({ position, step = 'unreadable', state }) => (
        <>
          <b>
            {position}. {step}
          </b>
          {state === 'fails' && <p className="failure">{problem?.message}</p>}
        </>
      ),
    },
    { title: 'State', cell: ({ state }) => <Badge tone={states[state][0]}>{states[state][1]}</Badge> },
    { title: 'Role', cell: ({ role }) => role },
    { title: 'Key', cell: ({ signer }) => signer && <code title={signer}>{signer.slice(0, 19)}</code> },
    { title: 'Commit', cell: ({ commit }) => commit && <code>{shortId(commit)}</code> },
  ];
  return <Table label={`The chain of ${name}`} columns={columns} rows={links} keyOf={({ position }) => position} />;
}
