import { sql } from 'kysely';
import type { Database } from '../../app/store/session.js';

const WORDS =
  "array['parser', 'session', 'export', 'invoice', 'retry', 'upload', 'search', 'cache', 'login', 'report', 'webhook']";

/**
 * A made-up history that ends now, in bulk. The repositories have the keys `${host}/0` and up. Each run has five roles'
 * spend. One in 50 waits for a person, one in 10 was cancelled, and one in 4 has a finding.
 */
export async function fillHistory(
  db: Database,
  shape: { runs: number; repositories: number; days: number; host: string },
): Promise<void> {
  const [runs, repositories, host] = [sql.lit(shape.runs), sql.lit(shape.repositories), sql.lit(`${shape.host}/`)];
  const word = (prime: number) => sql`(${sql.raw(WORDS)})[1 + n / ${sql.lit(prime)} % 11]`;
  await sql`
    insert into runs (id, repository, place, number, name, branch, title, pipeline, started_at, opened_at, updated_at, outcome, reason, repairs)
    select 'run-' || n, ${host} || n % ${repositories}, 'https://example.invalid/acme/service-' || n % ${repositories} || '.git',
      n, n || '-run', 'forge/' || n || '-run', 'Fix the ' || ${word(1)} || ' after a ' || ${word(7)} || ' case' || n, 'full', at - interval '6 minutes', at, at,
      case when n % 50 = 0 then 'needs-input' when n % 10 = 1 then 'cancelled' else 'ready' end,
      case when n % 50 = 0 then 'Should this hold for old accounts too?' end, n * n % 7 % 4
    from generate_series(1, ${runs}::bigint) as n,
      date_trunc('milliseconds', now() - (${runs} - n) * ${sql.lit(shape.days)} * interval '1 day' / ${runs}) as at;
    insert into run_spend
    select id, 'paid', role || '@1', role, 'builtin', case when role = 'reviewer' then 'example/large' else 'example/small' end, false,
      length(role) * (4 + number::bigint * number::bigint % 17) * 2000000, 40000, 30000, 2000, 6, 0, 50000
    from runs, unnest(array['spec', 'architect', 'tester', 'implementer', 'reviewer']) as role where id like 'run-%';
    insert into daily_spend
    select (opened_at at time zone 'UTC')::date, repository, role, engine, model, scripted,
      sum(nano_usd), sum(input_tokens), sum(cached_tokens), sum(output_tokens), sum(steps), 0, sum(ms)
    from runs join run_spend on run = id where id like 'run-%' group by 1, 2, 3, 4, 5, 6;
    insert into findings
    select id, 'commit', 0, repository, opened_at, 'P' || 1 + number::int % 3, 'An empty list makes it throw', number::int % 5 > 1
    from runs where id like 'run-%' and number::int % 4 = 0;
    analyze
  `.execute(db);
}
