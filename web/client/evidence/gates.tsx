import type { ReactNode } from 'react';
import type { Finding, GateResult, Verdict } from '../../../forge/model/verdict.js';
import { withoutStack } from '../../../forge/model/words.js';
import { locationOf } from '../../../forge/report/headline.js';
import { Badge, type Tone } from '../parts/badge.js';
import { Fold } from '../parts/fold.js';
import { ProblemNote } from '../parts/notes.js';

const STATUSES: Record<GateResult['status'], Tone> = {
  pass: 'good',
  warn: 'warn',
  fail: 'bad',
  error: 'bad',
  skip: 'quiet',
};
const SEVERITIES: Record<Finding['severity'], Tone> = { error: 'bad', warning: 'warn', note: 'quiet' };

export function Gates({ verdict: { gates, evidence, error } }: { verdict: Verdict }): ReactNode {
  return (
    <>
      <ProblemNote problem={error} />
      <ul className="rows">
        {gates.map(({ gate, status, summary, findings }) => (
          <li key={gate}>
            <div className="gate">
              <Badge tone={STATUSES[status]}>{status}</Badge>
              <b>{gate}</b>
              <span>{summary}</span>
            </div>
            {findings.map((finding) => (
              <GateFinding key={finding.id + locationOf(finding)} {...finding} />
            ))}
          </li>
        ))}
      </ul>
      <h3>Not checked</h3>
      <ul className="muted">
        {evidence.notChecked.map((text) => (
          <li key={text}>{text}</li>
        ))}
      </ul>
    </>
  );
}

function GateFinding(finding: Finding): ReactNode {
  const { severity, rule, message, fix, detail, id, waivedBy } = finding;
  return (
    <div className="finding">
      <p>
        <Badge tone={SEVERITIES[severity]}>{waivedBy === undefined ? severity : `waived by ${waivedBy}`}</Badge>{' '}
        {message}
      </p>
      <p className="muted">
        {fix} <code>{[rule, locationOf(finding), id].filter(Boolean).join(' · ')}</code>
      </p>
      {detail && (
        <Fold summary="Output" isOpen={severity === 'error'}>
          <pre>{withoutStack(detail)}</pre>
        </Fold>
      )}
    </div>
  );
}
