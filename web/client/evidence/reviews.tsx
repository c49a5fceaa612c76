import type { ReactNode } from 'react';
import type { DossierChain, DossierCommit } from '../../../forge/dossier/schema.js';
import { RUNS_FOLDER } from '../../../forge/model/run-folder.js';
import { shortId } from '../../../forge/model/words.js';
import { Badge } from '../parts/badge.js';
import { CommitDiff } from './diff.js';

interface Props {
  reviews: DossierChain['reviews'];
  commitOf(id: string | undefined): DossierCommit | undefined;
}

export function Reviews({ reviews, commitOf }: Props): ReactNode {
  return reviews.map(({ findings, commit, fix, reopened }, index) => (
    <div key={commit ?? index} className="review">
      <h3>Review {index + 1}</h3>
      {findings.length === 0 && <p className="muted">It found nothing.</p>}
      {findings.map(({ id, priority, text, tests }) => (
        <div key={id} className="finding">
          <p className="text">
            <Badge tone={tests.length === 0 ? 'quiet' : fix ? 'good' : 'bad'}>
              {priority}, {tests.length === 0 ? 'not proven' : fix ? 'proven, then fixed' : 'proven'}
            </Badge>{' '}
            {text}
          </p>
          {tests.length > 0 && (
            <p className="muted">
              Red test: <code>{tests.join('; ')}</code>
            </p>
          )}
        </div>
      ))}
      {findings.some(({ tests }) => tests.length > 0) && (
        <div className="pair">
          <Side title="The red test" commit={commitOf(commit)} otherwise="Its commit is not shown." />
          <Side
            title="The fix"
            commit={commitOf(fix)}
            otherwise={fix ? 'Its commit is not shown.' : 'There is none yet.'}
          />
        </div>
      )}
      {reopened && findings.length > 0 && (
        <p className="muted">The tester had a turn afterwards, and may have changed these tests.</p>
      )}
    </div>
  ));
}

function Side({ title, commit, otherwise }: { title: string; commit?: DossierCommit; otherwise: string }): ReactNode {
  return (
    <div>
      <h4>
        {title} {commit && <code className="muted">{shortId(commit.id)}</code>}
      </h4>
      {commit ? (
        <CommitDiff commit={commit} isNarrow shows={(path) => !path.startsWith(`${RUNS_FOLDER}/`)} />
      ) : (
        <p className="muted">{otherwise}</p>
      )}
    </div>
  );
}
