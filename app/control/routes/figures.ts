import type { BudgetScope } from '../../../forge/model/budget.js';
import { capsOf } from '../../../forge/runs/caps.js';
import { periodQuery, qualitySchema, type Spend, type Spent, spendSchema } from '../../../web/api.js';
import { qualityOf, spendBy } from '../../store/figures.js';
import { placesOf } from '../../store/run-search.js';
import { nameOf, scopeOf } from '../lookup.js';
import { type Call, type Route, route } from '../route.js';

const DAY_MS = 86_400_000;
const NOTHING = { usd: 0, tokens: 0, calls: 0, unpriced: 0 };

/** UTC dates, up to today. */
function lastDays(count: number): string[] {
  const now = Date.now();
  return Array.from({ length: count }, (_, index) =>
    new Date(now - (count - 1 - index) * DAY_MS).toISOString().slice(0, 10),
  );
}

async function namer({ db, who }: Call, keys: readonly string[]): Promise<(key: string) => string> {
  const addresses = await placesOf(
    db,
    keys.filter((key) => !who.places.has(key)),
  );
  return (key) => nameOf(who, key, addresses.get(key) ?? key);
}

function budgetsOf({ budgets }: Call): Spend['budgets'] {
  const { caps } = capsOf(budgets, {});
  const within = (wanted: BudgetScope): Spend['budgets']['day'] =>
    Object.fromEntries(
      caps.flatMap(({ scope, unit, limit }) =>
        scope === wanted && unit !== 'minutes' ? [[unit === 'steps' ? 'calls' : unit, limit]] : [],
      ),
    );
  return { day: within('day'), repository: within('repository'), run: within('run') };
}

function sum(rows: readonly Spent[]): Spent {
  const of = (field: keyof typeof NOTHING): number => rows.reduce((total, row) => total + row[field], 0);
  return { name: 'total', usd: of('usd'), tokens: of('tokens'), calls: of('calls'), unpriced: of('unpriced') };
}

export const figureRoutes: Route[] = [
  route({
    method: 'GET',
    path: '/spend',
    name: 'getSpend',
    summary: 'What was spent on models in the last UTC days, and the budgets',
    role: 'viewer',
    query: periodQuery,
    answer: spendSchema,
    async handle(call) {
      const { db, who, query } = call;
      const days = lastDays(query.days);
      const period = { scope: scopeOf(who, query.repository), since: days[0] as string };
      const [byDay, byRepository] = [await spendBy(db, 'day', period), await spendBy(db, 'repository', period)];
      const today = await spendBy(db, 'repository', { ...period, since: days.at(-1) as string });
      const name = await namer(
        call,
        byRepository.map((row) => row.name),
      );
      const named = (rows: Spent[]): Spent[] => rows.map((row) => ({ ...row, name: name(row.name) }));
      return {
        total: sum(byDay),
        byDay: days.map((day) => byDay.find((row) => row.name === day) ?? { name: day, ...NOTHING }),
        byRepository: named(byRepository),
        byRole: await spendBy(db, 'role', period),
        byModel: await spendBy(db, 'model', period),
        today: named(today),
        budgets: budgetsOf(call),
        isWhole: period.scope === 'all',
      };
    },
  }),
  route({
    method: 'GET',
    path: '/quality',
    name: 'getQuality',
    summary: 'How runs ended in the last UTC days, how often work was turned down, and what reviews caught',
    role: 'viewer',
    query: periodQuery,
    answer: qualitySchema,
    async handle(call) {
      const { db, who, query } = call;
      const quality = await qualityOf(db, {
        scope: scopeOf(who, query.repository),
        since: lastDays(query.days)[0] as string,
      });
      const name = await namer(
        call,
        quality.latest.map(({ repository }) => repository),
      );
      return {
        ...quality,
        latest: quality.latest.map((finding) => ({ ...finding, repository: name(finding.repository) })),
      };
    },
  }),
];
