import './styles/base.css';
import './styles/evidence.css';
import type { ReactNode } from 'react';
import { createRoot } from 'react-dom/client';
import { GATE_NAMES } from '../../forge/model/rules.js';
import { headline } from '../../forge/report/headline.js';
import type { SharedEvidence } from '../shared-page.js';
import { Evidence } from './evidence/evidence.js';
import { StateBadge } from './parts/badge.js';
import { Facts, runFacts } from './parts/facts.js';
import { Note } from './parts/notes.js';
import { Time } from './parts/time.js';
import { readJson } from './read-json.js';

function SharedPage({ title, writtenAt, run, events, verdict, dossier, problem }: SharedEvidence): ReactNode {
  return (
    <main>
      <div className="heading">
        <h1>{title}</h1>
        {run && <StateBadge {...run} dossier={dossier} />}
      </div>
      {run && <Facts facts={[['Branch', run.branch], ...runFacts(run)]} />}
      {run?.reason && run.state !== 'ready' && <pre>{run.reason}</pre>}
      {verdict && (
        <Note tone={verdict.verdict === 'pass' ? 'good' : 'bad'} title={headline(verdict)}>
          {verdict.gates.length < GATE_NAMES.length && (
            <p>
              Only {verdict.gates.length} of the {GATE_NAMES.length} gates ran.
            </p>
          )}
        </Note>
      )}
      {problem && (
        <Note tone="warn" title="The commits and the chain could not be read.">
          <p>{problem}</p>
        </Note>
      )}
      <Evidence dossier={dossier} events={events} verdict={verdict} />
      <p className="muted">
        Written by Forgegate on <Time at={writtenAt} />. This file is a report and can be edited. The proof is{' '}
        <code>forgegate check</code> on the branch.
      </p>
    </main>
  );
}

const evidence = readJson<SharedEvidence>(document.getElementById('evidence')?.textContent ?? '');
createRoot(document.getElementById('root') as HTMLElement).render(<SharedPage {...evidence} />);
