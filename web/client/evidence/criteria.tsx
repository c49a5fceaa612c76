import type { ReactNode } from 'react';
import type { CriterionEvidence } from '../../../forge/model/verdict.js';
import { Badge } from '../parts/badge.js';

type Test = CriterionEvidence['tests'][number];

function Before({ before, heldOut }: Test): ReactNode {
  if (before === undefined) return <Badge tone="quiet">{heldOut ? 'Held out' : 'Not seen'}</Badge>;
  return before === 'red' ? <Badge tone="bad">RED</Badge> : <Badge tone="good">GREEN</Badge>;
}

/** Until there is code, the last that was seen of a red test is its "before". */
function After({ after, isImplemented }: Test & { isImplemented: boolean }): ReactNode {
  if (!isImplemented) return <Badge tone="quiet">Not yet</Badge>;
  if (after === 'skipped') return <Badge tone="warn">Skipped</Badge>;
  return after === 'passed' ? <Badge tone="good">GREEN</Badge> : <Badge tone="bad">RED</Badge>;
}

export function Criteria({
  criteria,
  isImplemented,
}: {
  criteria: CriterionEvidence[];
  isImplemented: boolean;
}): ReactNode {
  return (
    <ul className="rows">
      {criteria.map(({ id, text, tests }) => (
        <li key={id + text}>
          <p>
            <b>{id}</b> {text}
          </p>
          {tests.length === 0 ? (
            <Badge tone={isImplemented ? 'warn' : 'quiet'}>No test{isImplemented ? '' : ' yet'}</Badge>
          ) : (
            <table className="tests" aria-label={`The tests of ${id}`}>
              <thead>
                <tr>
                  <th scope="col">Test</th>
                  <th scope="col">Before</th>
                  <th scope="col">After</th>
                </tr>
              </thead>
              <tbody>
                {tests.map((test, index) => (
                  // biome-ignore lint/suspicious/noArrayIndexKey: titles can repeat.
                  <tr key={index}>
                    <td>{test.title}</td>
                    <td>
                      <Before {...test} />
                    </td>
                    <td>
                      <After {...test} isImplemented={isImplemented} />
                    </td>
                  </tr>
                ))}
              </tbody>
            </table>
          )}
        </li>
      ))}
    </ul>
  );
}
