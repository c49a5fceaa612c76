import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { clip, grouped, plural } from '../../../forge/model/words.js';
import type { Quality } from '../../api.js';
import { Badge, STATES } from '../parts/badge.js';
import { BarChart } from '../parts/bar-chart.js';
import { Facts } from '../parts/facts.js';
import { PeriodFilter, RepositoryFilter } from '../parts/fields.js';
import { Empty, Loaded } from '../parts/notes.js';
import { Time } from '../parts/time.js';
import { useLoaded, withQuery } from '../request.js';
import { useFilters, useTitle } from '../session.js';

export function QualityPage(): ReactNode {
  useTitle('Quality');
  const [get] = useFilters();
  const quality = useLoaded<Quality>(withQuery('/quality', { repository: get('repository'), days: get('days') }));
  return (
    <>
      <h1>Quality</h1>
      <div className="filters">
        <RepositoryFilter />
        <PeriodFilter />
      </div>
      <Loaded from={quality}>
        {(data) =>
          data.outcomes.length + data.caught.length === 0 ? (
            <Empty title="No run ended in this period">Try a longer one.</Empty>
          ) : (
            <Figures {...data} />
          )
        }
      </Loaded>
    </>
  );
}

function Figures({ outcomes, repairs, caught, latest }: Quality): ReactNode {
  const sum = (counts: number[]): string => grouped(counts.reduce((total, count) => total + count, 0));
  const rounds = (count: number): string =>
    count === 0 ? 'Never' : `${plural(count, 'time')}${count === 4 ? ' or more' : ''}`;
  const findings = caught.flatMap(({ priority, proven, unproven }) => [
    { name: `${priority}, proven`, value: proven },
    { name: `${priority}, not proven`, value: unproven },
  ]);
  return (
    <>
      <Facts
        className="tiles"
        facts={[
          ['Runs that ended', sum(outcomes.map(({ runs }) => runs))],
          ['Ready', sum(outcomes.map(({ outcome, runs }) => (outcome === 'ready' ? runs : 0)))],
          ['Needed a repair', sum(repairs.map((each) => (each.rounds > 0 ? each.runs : 0)))],
          ['Faults proven in review', sum(caught.map(({ proven }) => proven))],
        ]}
      />
      <div className="charts">
        <BarChart
          title="Outcomes"
          bars={outcomes.map(({ outcome, runs }) => ({ name: STATES[outcome][1], value: runs }))}
          format={grouped}
        >
          Runs, by how they stand now.
        </BarChart>
        <BarChart
          title="Repair rounds"
          bars={repairs.map((each) => ({ name: rounds(each.rounds), value: each.runs }))}
          format={grouped}
        >
          Runs, by how often the controller turned a role's work down.
        </BarChart>
        {caught.length > 0 && (
          <BarChart title="What the reviews caught" bars={findings.filter(({ value }) => value > 0)} format={grouped}>
            A finding is proven by a test that failed. P0 is the gravest.
          </BarChart>
        )}
        <section className="card">
          <h2>The latest proven faults</h2>
          {latest.length === 0 && <p className="muted">No review proved one in this period.</p>}
          <ul className="rows">
            {latest.map(({ run, repository, at, priority, text }) => (
              <li key={run + at + text}>
                <Badge tone="bad">{priority}</Badge> <Link href={`/runs/${run}#review`}>{clip(text, 160)}</Link>
                <p className="muted">
                  {repository}, <Time at={at} as="ago" />
                </p>
              </li>
            ))}
          </ul>
        </section>
      </div>
    </>
  );
}
