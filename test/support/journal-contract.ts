import { randomUUID } from 'node:crypto';
import { OverBudget } from '../../forge/runs/allowance.js';
import { type Amount, type Charge, NOTHING, takenBack, total } from '../../forge/runs/charges.js';
import type { Account, Journal, RunSummary, Spent, TimedEvent } from '../../forge/runs/journal.js';
import { PLAYER } from './books.js';

const minute = (count: number): string => new Date(Date.UTC(2030, 0, 1, 0, count)).toISOString();

function summary(number: number, changes: Partial<RunSummary> = {}): RunSummary {
  const at = minute(number);
  const name = `${number}-title`;
  return {
    ...{ id: randomUUID(), name, branch: `forge/${name}`, title: 'Title', pipeline: 'full' },
    ...{ repository: 'host/1', place: 'https://host/a/b.git', startedAt: at, openedAt: at, updatedAt: at },
    ...changes,
  };
}

function charge(amount: Partial<Amount>, changes: Partial<Charge> = {}): Charge {
  return {
    kind: 'paid',
    attempt: 'spec@1',
    role: 'spec',
    player: PLAYER,
    amount: { ...NOTHING, ...amount },
    ...changes,
  };
}

/** What every journal must do. `fresh` gives an empty store, as a function that opens it anew, like another process. */
export function journalContract(fresh: () => Promise<() => Journal>): void {
  const account: Account = { run: 'a', repository: 'host/1', day: '2030-01-01' };
  let open: () => Journal;
  let journal: Journal;
  beforeEach(async () => {
    open = await fresh();
    journal = open();
  });

  async function spent(of: Account): Promise<Spent> {
    let seen: Spent | undefined;
    await open().decide(of, (given) => {
      seen = given;
      return [];
    });
    return seen as Spent;
  }

  test('knows nothing at first', async () => {
    expect(await journal.run('a')).toBeUndefined();
    expect([await journal.runs({ limit: 5 }), await journal.events('a'), await journal.charges('a')]).toEqual([
      [],
      [],
      [],
    ]);
    expect(await spent(account)).toEqual({ run: [], repository: NOTHING, day: NOTHING });
  });

  test("keeps a run's latest summary, and forgets the fields that it no longer has", async () => {
    const plain = summary(1, { id: '../odd id', title: `'); drop table runs; --\n"é" 😀` });
    const holder = { host: 'laptop', pid: 5, started: '77' };
    const full: RunSummary = { ...plain, holder, stage: 'spec', outcome: 'needs-input', awaits: 'model' };
    await journal.saveRun({ ...full, reason: 'x'.repeat(40_000), until: minute(9) });
    expect(await open().run(plain.id)).toEqual({ ...full, reason: 'x'.repeat(40_000), until: minute(9) });
    await journal.saveRun(plain);
    expect(await open().runs({ limit: 5 })).toEqual([plain]);
  });

  test('takes a NUL in a title or a search', async () => {
    await journal.saveRun(summary(1, { title: 'a\0b', reason: '\0' }));
    expect((await journal.runs({ limit: 1 }))[0]?.title).toMatch(/^a.b$/);
    expect(await journal.runs({ named: '\0', limit: 1 })).toEqual([]);
  });

  test('lists each run once, the one opened last first, by repository and by name', async () => {
    const [first, second, other] = [summary(1), summary(2), summary(3, { repository: 'host/2' })];
    for (const run of [first, second, other, { ...first, openedAt: minute(4) }]) await journal.saveRun(run);
    await journal.saveRun({ ...second, updatedAt: minute(5) });
    const names = async (query: object) => (await open().runs({ limit: 9, ...query })).map(({ name }) => name);

    expect(await names({})).toEqual(['1-title', '3-title', '2-title']);
    expect(await names({ limit: 2 })).toEqual(['1-title', '3-title']);
    expect(await names({ repository: 'host/1' })).toEqual(['1-title', '2-title']);
    for (const named of ['2', '2-title', 'forge/2-title', second.id])
      expect(await names({ named })).toEqual(['2-title']);
    expect(await names({ named: '3', repository: 'host/1' })).toEqual([]);
    expect(await names({ named: '%' })).toEqual([]);
  });

  test("keeps each run's events as they were, in order", async () => {
    const events = Array.from({ length: 1200 }, (_, index): TimedEvent => {
      return { at: minute(1), event: { type: 'notice', text: `${index}\0\n\u2028\ud800"` } };
    });
    await journal.addEvents('a', events.slice(0, 1));
    await journal.addEvents('b', events.slice(5, 6));
    await journal.addEvents('a', []);
    await journal.addEvents('a', events.slice(1));
    expect(await open().events('a')).toEqual(events);
  });

  test('sums charges for the run over all days, and for the repository and all runs over one', async () => {
    await journal.charge({ ...account, day: '2029-12-31' }, [charge({ nanoUsd: 1 })]);
    await journal.charge(account, [charge({ nanoUsd: 20 }), charge({ nanoUsd: 300 })]);
    await journal.charge({ ...account, run: 'b' }, [charge({ nanoUsd: 4000 })]);
    await journal.charge({ ...account, run: 'c', repository: 'host/2' }, [charge({ nanoUsd: 5e13 })]);
    expect(await spent(account)).toEqual({
      run: [charge({ nanoUsd: 321 })],
      repository: { ...NOTHING, nanoUsd: 4320 },
      day: { ...NOTHING, nanoUsd: 5e13 + 4320 },
    });
  });

  test('keeps kinds, tries, roles and players apart, and leaves what only a ledger knew out of the day', async () => {
    const amount = { nanoUsd: 1, inputTokens: 2, cachedTokens: 3, outputTokens: 4, steps: 5, unpriced: 6, ms: 7 };
    const changes: Partial<Charge>[] = [
      { kind: 'held' },
      { kind: 'time', player: undefined },
      { attempt: 'spec@3' },
      { role: 'tester' },
      { player: { ...PLAYER, model: 'other' } },
      { player: { ...PLAYER, scripted: true } },
      { kind: 'sealed', attempt: '' },
    ];
    const charges = changes.map((change) => charge(amount, change));
    await journal.decide(account, () => charges);
    expect(await open().charges('a')).toEqual(expect.arrayContaining(charges));
    expect((await spent(account)).day).toEqual(total(charges.slice(0, -1)));

    await journal.charge(account, charges.map(takenBack));
    expect([total(await open().charges('a')), (await spent(account)).day]).toEqual([NOTHING, NOTHING]);
  });

  test('books nothing for a decision that throws, and goes on working', async () => {
    const refusal = new OverBudget('No.');
    const refuse = (): never => {
      throw refusal;
    };
    await expect(journal.decide(account, refuse)).rejects.toBe(refusal);
    await journal.decide(account, () => [charge({ steps: 1 })]);
    expect(total(await journal.charges('a')).steps).toBe(1);
  });

  test.each([
    ['runs share a day', (index: number) => ({ ...account, run: `run-${index % 3}` }), ({ day }: Spent) => day],
    [
      'one run is charged on both sides of midnight',
      (index: number) => ({ ...account, day: `2030-01-0${1 + (index % 2)}` }),
      ({ run }: Spent) => total(run),
    ],
  ])('lets each decision see all earlier ones when %s', async (_, accountOf, sumOf) => {
    const journals = [open(), open(), open(), open()];
    const booked = await Promise.all(
      Array.from({ length: 16 }, (_, index) =>
        (journals[index % 4] as Journal).decide(accountOf(index), (seen) =>
          sumOf(seen).steps < 7 ? [charge({ steps: 1 })] : [],
        ),
      ),
    );
    expect(booked.flat()).toHaveLength(7);
    expect(sumOf(await spent(account)).steps).toBe(7);
  });
}
