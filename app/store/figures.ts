import { type RawBuilder, sql } from 'kysely';
import { NANO_USD } from '../../forge/runs/charges.js';
import type { Quality, Spent } from '../../web/api.js';
import { inScope, type Scope } from './scope.js';
import type { Database } from './session.js';

const MOST_ROUNDS = 4;
const LATEST_FINDINGS = 10;

const GROUPS = {
  day: sql`day::text`,
  repository: sql`repository`,
  role: sql`role`,
  model: sql`case when scripted then 'scripted replies' else model end`,
};

export interface Period {
  scope: Scope;
  /** A UTC date. */
  since: string;
}

/** The dearest first. Rows for time alone have no model, and are left out. */
export async function spendBy(db: Database, group: keyof typeof GROUPS, { scope, since }: Period): Promise<Spent[]> {
  const { rows } = await sql<Spent>`
    select ${GROUPS[group]} as name, sum(nano_usd)::float8 / ${sql.lit(NANO_USD)} as usd,
      sum(input_tokens + output_tokens)::float8 as tokens, sum(steps)::float8 as calls, sum(unpriced)::float8 as unpriced
    from daily_spend where day >= ${since}::date and ${inScope(scope)}
    group by 1 having sum(steps) > 0 order by 2 desc, 4 desc, 1`.execute(db);
  return rows;
}

export async function qualityOf(db: Database, { scope, since }: Period): Promise<Quality> {
  const from = new Date(since);
  const rowsOf = async <Row>(query: RawBuilder<Row>): Promise<Row[]> => (await query.execute(db)).rows;
  const runs = sql`runs where outcome is not null and opened_at >= ${from} and ${inScope(scope)}`;
  const findings = sql`findings where at >= ${from} and ${inScope(scope)}`;
  const latest = await rowsOf(sql<Omit<Quality['latest'][number], 'at'> & { at: Date }>`
    select run, repository, at, priority, text from ${findings} and is_proven order by at desc limit ${LATEST_FINDINGS}`);
  return {
    outcomes: await rowsOf(sql<Quality['outcomes'][number]>`
      select outcome, count(*)::int as runs from ${runs} group by 1 order by 2 desc, 1`),
    repairs: await rowsOf(sql<Quality['repairs'][number]>`
      select least(repairs, ${sql.lit(MOST_ROUNDS)}) as rounds, count(*)::int as runs from ${runs} group by 1 order by 1`),
    caught: await rowsOf(sql<Quality['caught'][number]>`
      select priority, count(*) filter (where is_proven)::int as proven, count(*) filter (where not is_proven)::int as unproven
      from ${findings} group by 1 order by 1`),
    latest: latest.map(({ at, ...finding }) => ({ ...finding, at: at.toISOString() })),
  };
}
