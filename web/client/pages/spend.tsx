import type { ReactNode } from 'react';
import { grouped, plural } from '../../../forge/model/words.js';
import type { Spend, Spent } from '../../api.js';
import { Badge } from '../parts/badge.js';
import { type Bar, BarChart } from '../parts/bar-chart.js';
import { Facts } from '../parts/facts.js';
import { Filter, PeriodFilter, RepositoryFilter } from '../parts/fields.js';
import { Empty, Loaded, Note } from '../parts/notes.js';
import { useLoaded, withQuery } from '../request.js';
import { useFilters, useTitle } from '../session.js';

type Measure = 'usd' | 'tokens' | 'calls';

const dollars = new Intl.NumberFormat('en-US', { style: 'currency', currency: 'USD' });
const MEASURES: Record<Measure, [title: string, format: (value: number) => string]> = {
  usd: ['Cost', (value) => (value > 0 && value < 0.005 ? `$${value.toFixed(4)}` : dollars.format(value))],
  tokens: ['Tokens', grouped],
  calls: ['Model calls', grouped],
};

export function SpendPage(): ReactNode {
  useTitle('Spend');
  const [get] = useFilters();
  const spend = useLoaded<Spend>(withQuery('/spend', { repository: get('repository'), days: get('days') }), {
    everyMs: 15_000,
  });
  const chosen = (['usd', 'tokens', 'calls'] as const).find((each) => each === get('measure'));
  // With scripted or free models every bar of cost would be empty.
  const usual = spend.data?.total.usd === 0 ? 'calls' : 'usd';
  const measures = Object.entries(MEASURES).map(([name, [title]]): [string, string] => [
    name === usual && !chosen ? '' : name,
    title,
  ]);
  return (
    <>
      <h1>Spend</h1>
      <div className="filters">
        <RepositoryFilter />
        <PeriodFilter />
        <Filter label="Measure" name="measure" options={measures} />
      </div>
      <Loaded from={spend}>
        {(data) =>
          data.total.calls === 0 ? (
            <Empty title="No model was called in this period">Spend appears here with a run's first stage.</Empty>
          ) : (
            <Charts spend={data} measure={chosen ?? usual} />
          )
        }
      </Loaded>
    </>
  );
}

function Charts({ spend, measure }: { spend: Spend; measure: Measure }): ReactNode {
  const { total, byDay, today, budgets, isWhole } = spend;
  const [title, format] = MEASURES[measure];
  const money = MEASURES.usd[1];
  const bars = (rows: Spent[]): Bar[] => rows.map((row) => ({ name: row.name, value: row[measure] }));
  const ranked = (rows: Spent[]): Bar[] => bars(rows).sort((a, b) => b.value - a.value);
  const [dayCap, repositoryCap] = [budgets.day[measure], budgets.repository[measure]];
  const spentToday = byDay.at(-1) as Spent;
  return (
    <>
      {total.unpriced > 0 && (
        <Note tone="warn" title={`${plural(total.unpriced, 'call')} had no known price, so the true cost is higher.`} />
      )}
      <Facts
        className="tiles"
        facts={[
          ['In this period', money(total.usd)],
          ['Today', money(spentToday.usd)],
          ['Cap for a day', budgets.day.usd === undefined ? 'None' : money(budgets.day.usd)],
          ['Cap for a run', budgets.run.usd === undefined ? 'None' : money(budgets.run.usd)],
        ]}
      />
      <div className="charts">
        <BarChart
          title={`${title} by day`}
          bars={bars(byDay).map((bar) => ({ ...bar, name: bar.name.slice(5) }))}
          format={format}
          cap={dayCap}
          isSeries
        >
          Days are in UTC.
          {dayCap !== undefined && ` The dashed line is the cap of ${format(dayCap)} a day.`}
          {dayCap !== undefined && !isWhole && ' Repositories that are not shown count against it too.'}
        </BarChart>
        <BarChart title={`${title} by repository`} bars={ranked(spend.byRepository)} format={format} />
        <BarChart title={`${title} by role`} bars={ranked(spend.byRole)} format={format} />
        <BarChart title={`${title} by model`} bars={ranked(spend.byModel)} format={format} />
        <section className="card">
          <h2>Today against the budgets</h2>
          {dayCap === undefined && repositoryCap === undefined && (
            <p className="muted">No daily cap is set on {title.toLowerCase()}.</p>
          )}
          {dayCap !== undefined && (
            <Budget
              name={isWhole ? 'All runs' : 'The runs shown'}
              value={spentToday[measure]}
              cap={dayCap}
              format={format}
            />
          )}
          {repositoryCap !== undefined &&
            ranked(today)
              .slice(0, 10)
              .map((bar) => <Budget key={bar.name} {...bar} cap={repositoryCap} format={format} />)}
        </section>
      </div>
    </>
  );
}

function Budget({ name, value, cap, format }: Bar & { cap: number; format(value: number): string }): ReactNode {
  return (
    <div className="budget">
      <span>{name}</span>
      <span>
        {value >= 0.8 * cap && <Badge tone={value >= cap ? 'bad' : 'warn'}>{value >= cap ? 'Reached' : 'Near'}</Badge>}{' '}
        {format(value)} of {format(cap)}
      </span>
      <progress value={value} max={cap} aria-label={name} />
    </div>
  );
}
