import { type Insertable, type Kysely, type RawBuilder, sql } from 'kysely';
import { type Amount, type Charge, chargeSchema, playerKey, summed } from '../../forge/runs/charges.js';
import type { Account, Spent } from '../../forge/runs/journal.js';
import type { SpendColumns, Tables } from './migrations.js';

const COLUMNS = {
  nanoUsd: 'nano_usd',
  inputTokens: 'input_tokens',
  cachedTokens: 'cached_tokens',
  outputTokens: 'output_tokens',
  steps: 'steps',
  unpriced: 'unpriced',
  ms: 'ms',
} as const satisfies Record<keyof Amount, keyof SpendColumns>;
type Counter = (typeof COLUMNS)[keyof Amount];

const COUNTERS = Object.values(COLUMNS);
const FIELDS = Object.keys(COLUMNS) as (keyof Amount)[];
const PLAYER = ['role', 'engine', 'model', 'scripted'] as const;

/** The caller's transaction keeps the two tables in step. */
export async function addCharges(db: Kysely<Tables>, account: Account, charges: readonly Charge[]): Promise<void> {
  const { run, repository, day } = account;
  if (charges.length === 0) return;
  await db
    .insertInto('run_spend')
    .values(summed(charges).map((charge) => ({ run, kind: charge.kind, attempt: charge.attempt, ...rowOf(charge) })))
    .onConflict((conflict) => conflict.columns(['run', 'kind', 'attempt', ...PLAYER]).doUpdateSet(addedTo('run_spend')))
    .execute();
  const dated = charges.filter(({ kind }) => kind !== 'sealed');
  if (dated.length === 0) return;
  await db
    .insertInto('daily_spend')
    .values(summed(dated, playerKey).map((charge) => ({ day, repository, ...rowOf(charge) })))
    .onConflict((conflict) => conflict.columns(['day', 'repository', ...PLAYER]).doUpdateSet(addedTo('daily_spend')))
    .execute();
}

export async function chargesOf(db: Kysely<Tables>, run: string): Promise<Charge[]> {
  const rows = await db.selectFrom('run_spend').selectAll().where('run', '=', run).execute();
  return rows.map(({ kind, attempt, role, engine, model, scripted, ...counts }) =>
    chargeSchema.parse({
      ...{ kind, attempt, role, amount: amountIn(counts) },
      ...(kind !== 'time' && { player: { engine, model, scripted } }),
    }),
  );
}

export async function spentBy(db: Kysely<Tables>, { run, repository, day }: Account): Promise<Spent> {
  const ofDay = db
    .selectFrom('daily_spend')
    .select(({ fn }) => COUNTERS.map((column) => fn.sum<string | null>(column).as(column)))
    .where('day', '=', day);
  return {
    run: await chargesOf(db, run),
    repository: amountIn(await ofDay.where('repository', '=', repository).executeTakeFirstOrThrow()),
    day: amountIn(await ofDay.executeTakeFirstOrThrow()),
  };
}

function rowOf({ role, player, amount }: Charge): Insertable<SpendColumns> {
  const counts = Object.fromEntries(FIELDS.map((field) => [COLUMNS[field], amount[field]]));
  return { role, engine: '', model: '', scripted: false, ...player, ...(counts as Record<Counter, number>) };
}

function amountIn(row: Record<Counter, number | string | null>): Amount {
  return Object.fromEntries(FIELDS.map((field) => [field, Number(row[COLUMNS[field]] ?? 0)])) as Amount;
}

function addedTo(table: keyof Tables): Record<string, RawBuilder<number>> {
  const sum = (column: Counter): RawBuilder<number> => sql`${sql.id(table, column)} + ${sql.id('excluded', column)}`;
  return Object.fromEntries(COUNTERS.map((column) => [column, sum(column)]));
}
