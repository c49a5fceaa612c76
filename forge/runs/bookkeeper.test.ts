import fc from 'fast-check';
import { ATTEMPT, bookedRun, call, PLAYER, used } from '../../test/support/books.js';
import type { Budgets } from '../model/budget.js';
import type { Cost } from '../model/usage.js';
import { OverBudget } from './allowance.js';
import { bookkeeperOf, memoryBookkeeper } from './bookkeeper.js';
import type { BookedRun, Bookkeeper } from './books.js';
import type { RunSummary } from './journal.js';
import { memoryJournal } from './memory-journal.js';
import { viewRun } from './view.js';

const { jest } = import.meta;
const MINUTE = 60_000;
const UNPRICED = { worstCost: () => null };

beforeEach(() => jest.useFakeTimers({ now: new Date('2030-01-01T12:00:00Z') }));
afterEach(() => jest.useRealTimers());

async function start(keeper: Bookkeeper, run: Partial<BookedRun> = {}, attempt = ATTEMPT) {
  const books = await keeper.open(bookedRun(run));
  const allowance = await books.allowance(attempt);
  const pay = async (input: number, output: number) =>
    (await allowance.reserve(call(input, output))).settle(used(input, output));
  return { books, allowance, pay };
}

/** A killed process neither closes anything nor is heard from again. */
const kill = () => jest.clearAllTimers();

describe('a cap', () => {
  const others = {
    'the same try, resumed': [{}, ATTEMPT],
    'another try': [{}, { ...ATTEMPT, after: 6 }],
    'another run': [{ id: 'run-b' }, ATTEMPT],
    'another repository': [{ id: 'run-b', place: '/projects/other' }, ATTEMPT],
  } as const;

  describe.each([
    ['stage', 1],
    ['run', 2],
    ['repository', 3],
    ['day', 4],
  ])('on the %s', (scope, reach) => {
    test.each([{ usd: 2 }, { tokens: 1100 }, { steps: 1 }])('of %j binds just those that share it', async (cap) => {
      const refused: string[] = [];
      for (const [name, [run, attempt]] of Object.entries(others)) {
        const keeper = memoryBookkeeper({ [scope]: cap });
        await (await start(keeper)).pay(1000, 100);
        await (await start(keeper, run, attempt)).pay(1, 1).catch((error) => {
          expect(error).toBeInstanceOf(OverBudget);
          refused.push(name);
        });
      }
      expect(refused).toEqual(Object.keys(others).slice(0, reach));
    });
  });

  test('on a day begins anew at midnight UTC, and one on a run does not', async () => {
    jest.setSystemTime(new Date('2030-01-01T23:59:59Z'));
    const { allowance, pay } = await start(memoryBookkeeper({ day: { usd: 2 }, run: { usd: 3 } }));
    const reservation = await allowance.reserve(call(2000, 0));
    await expect(pay(1000, 0)).rejects.toThrow(/day\.usd=2.*midnight UTC/);
    await jest.advanceTimersByTimeAsync(2000);
    await reservation.settle(used(2000, 0));
    await pay(1000, 0);
    await expect(pay(1, 0)).rejects.toThrow('run.usd=3');
  });

  test('follows a hosted repository by its id through a rename', async () => {
    const keeper = memoryBookkeeper({ repository: { steps: 1 } });
    const repository = { host: 'github.com', id: '5' };
    await (await start(keeper, { repository, place: 'https://github.com/a/old.git' })).pay(1, 1);
    const renamed = await start(keeper, { id: 'run-b', repository, place: 'https://github.com/a/new.git' });
    await expect(renamed.pay(1, 1)).rejects.toThrow('repository.steps=1');
  });

  test.each<[Budgets, Budgets, string]>([
    [
      {},
      {},
      "This run has used $9.00, and the next model call could take $2.00, which would pass the operator's default cap run.usd=10. Raise it with run.usd=NUMBER in FORGEGATE_BUDGET or --budget.",
    ],
    [
      { stage: { steps: 1 } },
      { stage: { steps: 5 } },
      "This stage has used 1 step, which reaches the operator's cap stage.steps=1. Raise FORGEGATE_MAX_STEPS or --max-steps, or split the task.",
    ],
    [
      {},
      { run: { usd: 9.5 } },
      "This run has used $9.00, and the next model call could take $2.00, which would pass the repository's cap run.usd=9.5. Raise `budgets.run.usd` in .github/forge.yml on the base branch.",
    ],
  ])('of %j and %j says whose it is, what is spent and how to raise it', async (operator, budgets, message) => {
    const { pay } = await start(memoryBookkeeper(operator), { budgets });
    await pay(9000, 0);
    await expect(pay(1000, 100)).rejects.toThrow(new OverBudget(message));
  });

  test('that a repository wants higher gives a notice, and stays', async () => {
    const budgets = { run: { usd: 500, steps: 9 }, day: { usd: 25 } };
    const { books, pay } = await start(memoryBookkeeper(), { budgets });
    expect(books.notices).toEqual([expect.stringMatching(/asks for run\.usd=500.*default cap run\.usd=10 holds/)]);
    await expect(pay(11_000, 0)).rejects.toThrow('run.usd=10');
  });

  test('of `none` lifts the default', async () => {
    const none = { usd: Number.POSITIVE_INFINITY };
    const { books, pay } = await start(memoryBookkeeper({ run: none, day: none }));
    await pay(900_000, 0);
    expect(await books.costs()).toMatchObject([{ usage: { cost: 900 } }]);
  });
});

describe('a reservation', () => {
  test('gets the highest output limit that passes no cap', async () => {
    const tiered = (input: number, output: number) => (input + output + 9 * Math.max(output - 300, 0)) / 1000;
    const upTo = (max: number) => fc.integer({ min: 1, max });
    await fc.assert(
      fc.asyncProperty(
        upTo(9000),
        upTo(3000),
        upTo(1000),
        upTo(2000),
        upTo(500),
        async (mills, tokens, input, wanted, least) => {
          const usd = mills / 1000;
          const { allowance } = await start(memoryBookkeeper({ run: { usd }, day: { tokens } }));
          const limits = Array.from({ length: wanted + 1 }, (_, output) => output).slice(Math.min(least, wanted));
          const best = limits.findLast((output) => tiered(input, output) <= usd && input + output <= tokens);
          const reserved = allowance.reserve(call(input, wanted, { leastOutputTokens: least, worstCost: tiered }));
          if (best === undefined) await expect(reserved).rejects.toBeInstanceOf(OverBudget);
          else expect((await reserved).outputTokens).toBe(best);
        },
      ),
    );
  });

  test('counts in full until it ends, and ends once', async () => {
    const { books, allowance } = await start(memoryBookkeeper({ run: { usd: 4 } }));
    const [settled, released] = [await allowance.reserve(call(1000, 100)), await allowance.reserve(call(1000, 100))];
    await expect(allowance.reserve(call(1, 1))).rejects.toThrow('has used $4.00');
    await settled.settle(used(900, 10, { cachedTokens: 800 }));
    await Promise.all([settled.settle(used(900, 10)), settled.release(), released.release(), released.release()]);
    const usage = used(900, 10, { cachedTokens: 800 });
    expect(await books.costs()).toEqual([{ role: 'implementer', player: PLAYER, usage }]);
  });

  test('that a crash left unsettled is spent', async () => {
    const keeper = memoryBookkeeper({ stage: { usd: 3 } });
    await (await start(keeper)).allowance.reserve(call(1000, 100));
    kill();
    const { books, pay } = await start(keeper);
    expect(await books.costs()).toMatchObject([{ usage: used(1000, 100) }]);
    await expect(pay(1000, 100)).rejects.toThrow('has used $2.00');
  });

  test('that is settled without a price counts at the most that its tokens cost, and is shown as unknown', async () => {
    const { books, allowance, pay } = await start(memoryBookkeeper({ run: { usd: 3 } }));
    await (await allowance.reserve(call(1000, 200))).settle(used(1000, 100, { cost: null }));
    await expect(pay(2000, 0)).rejects.toThrow('has used $2.00');
    expect(await books.costs()).toMatchObject([{ usage: { cost: null } }]);
  });

  test.each([Number.NaN, -5, Number.POSITIVE_INFINITY])('cannot be made or settled with %d', async (bad) => {
    const { books, allowance } = await start(memoryBookkeeper());
    await expect(allowance.reserve(call(bad, 10))).rejects.toThrow('is not known');
    await expect(allowance.reserve(call(10, bad))).rejects.toThrow('is not known');
    await expect(allowance.reserve(call(10, 10, { worstCost: () => bad }))).rejects.toThrow('is unknown');
    await (await allowance.reserve(call(1000, 100))).settle(used(10, 10, { cost: bad }));
    expect(await books.costs()).toMatchObject([{ usage: used(1000, 100) }]);
  });
});

describe('an unknown price', () => {
  test.each([{}, { run: { tokens: 500 } }])(
    'is refused under a cap on money, though the repository sets %j',
    async (budgets) => {
      const { allowance } = await start(memoryBookkeeper(), { budgets });
      await expect(allowance.reserve(call(1, 1, UNPRICED))).rejects.toThrow(
        /price of anthropic\/large is unknown.*run\.usd=10/,
      );
    },
  );

  test('is allowed up to a token cap that the operator set, while any money is left', async () => {
    const { books, allowance, pay } = await start(memoryBookkeeper({ run: { tokens: 5000, usd: 1 } }));
    await allowance.reserve(call(3000, 0, UNPRICED));
    await expect(allowance.reserve(call(3000, 0, UNPRICED))).rejects.toThrow('run.tokens=5000');
    await pay(1000, 0);
    await expect(allowance.reserve(call(1, 0, UNPRICED))).rejects.toThrow('run.usd=1');
    expect(await books.costs()).toMatchObject([{ usage: { cost: null } }]);
  });

  test('does not stop a script, which is held to its steps', async () => {
    const { allowance } = await start(memoryBookkeeper());
    const scripted = call(1, 1, { ...UNPRICED, player: { ...PLAYER, scripted: true } });
    for (let step = 0; step < 80; step += 1) await allowance.reserve(scripted);
    await expect(allowance.reserve(scripted)).rejects.toThrow('stage.steps=80');
  });
});

describe('what the ledger records', () => {
  const link = (usage: Cost['usage'], player = PLAYER): Cost => ({ role: 'implementer', player, usage });

  test('counts for a run that the journal never saw, once, and not for today', async () => {
    const keeper = memoryBookkeeper({ run: { usd: 5 }, day: { usd: 3 } });
    const sealed = [link(used(1000, 0)), link(used(2000, 0))];
    await Promise.all([start(keeper, { sealed }), start(keeper, { sealed })]);
    const { books, pay } = await start(keeper, { sealed });
    await pay(2000, 0);
    await expect(pay(1, 0)).rejects.toThrow('This run has used $5.00');
    expect(await books.costs()).toEqual([link(used(5000, 0))]);
  });

  test('adds only what was spent elsewhere since', async () => {
    const keeper = memoryBookkeeper();
    await (await start(keeper)).pay(1000, 0);
    const { books } = await start(keeper, { sealed: [link(used(1000, 0)), link(used(500, 0, { cost: null }))] });
    expect(await books.costs()).toEqual([link(used(1500, 0, { cost: null }))]);
  });

  test('is not counted again when its link names one model of the several that were called', async () => {
    const keeper = memoryBookkeeper();
    const { allowance, pay } = await start(keeper);
    const small = { ...PLAYER, model: 'anthropic/small' };
    await pay(100, 0);
    await (await allowance.reserve(call(200, 0, { player: small }))).settle(used(200, 0));
    const { books } = await start(keeper, { sealed: [link(used(300, 0, { cost: 0.1 + 0.2 }))] });
    expect(await books.costs()).toEqual([link(used(100, 0)), link(used(200, 0), small)]);
  });

  test('is not counted again when its link records a reservation that was never settled', async () => {
    const keeper = memoryBookkeeper();
    await (await start(keeper)).allowance.reserve(call(1000, 100));
    kill();
    const { books } = await start(keeper, { sealed: [link(used(1000, 100))] });
    expect(await books.costs()).toEqual([link(used(1000, 100))]);
  });

  test('leaves what a killed try had spent on top', async () => {
    const keeper = memoryBookkeeper();
    await (await start(keeper)).pay(700, 0);
    kill();
    await (await start(keeper)).pay(1000, 0);
    const { books } = await start(keeper, { sealed: [link(used(1000, 0))] });
    expect(await books.costs()).toEqual([link(used(1700, 0))]);
  });
});

describe('time', () => {
  async function minutesUntil(signal: AbortSignal): Promise<number> {
    const began = Date.now();
    while (!signal.aborted && Date.now() - began < 600 * MINUTE) await jest.advanceTimersByTimeAsync(1000);
    return (Date.now() - began) / MINUTE;
  }

  test('aborts the signal at the cap, and no call or resumed try begins after it', async () => {
    const keeper = memoryBookkeeper({ stage: { minutes: 2.5 } });
    const { allowance, pay } = await start(keeper);
    expect(await minutesUntil(allowance.signal)).toBe(2.5);
    expect(allowance.signal.reason).toBeInstanceOf(OverBudget);
    await expect(pay(1, 1)).rejects.toThrow("has used 2m 30s, which reaches the operator's cap stage.minutes=2.5");
    expect((await start(keeper)).allowance.signal.aborted).toBe(true);
  });

  test('is not counted during waits, nor after a stage is closed', async () => {
    const { books, allowance } = await start(memoryBookkeeper({ run: { minutes: 3 } }));
    const wait = (minutes: number) =>
      allowance.offTheClock(() => new Promise((end) => setTimeout(end, minutes * MINUTE)));
    await jest.advanceTimersByTimeAsync(MINUTE / 4);
    await Promise.all([wait(5), wait(30), jest.advanceTimersByTimeAsync(30 * MINUTE)]);
    await expect(allowance.offTheClock(() => Promise.reject(new Error('Cancelled')))).rejects.toThrow('Cancelled');
    await jest.advanceTimersByTimeAsync(MINUTE / 4);
    await allowance.close();
    await jest.advanceTimersByTimeAsync(30 * MINUTE);
    expect(await minutesUntil((await books.allowance({ ...ATTEMPT, after: 5 })).signal)).toBe(2.5);
  });

  test('of a killed process counts up to the end of its last slice', async () => {
    const keeper = memoryBookkeeper({ stage: { minutes: 5 } });
    await start(keeper);
    await jest.advanceTimersByTimeAsync(110_000);
    kill();
    await jest.advanceTimersByTimeAsync(300 * MINUTE);
    expect(await minutesUntil((await start(keeper)).allowance.signal)).toBe(3);
  });

  test('is shared by runs that go on at once', async () => {
    const keeper = memoryBookkeeper({ day: { minutes: 4 } });
    const [a, b] = [await start(keeper), await start(keeper, { id: 'run-b' })];
    expect([await minutesUntil(a.allowance.signal), await minutesUntil(b.allowance.signal)]).toEqual([2, 0]);
  });
});

describe('the record of a run', () => {
  async function recorded() {
    const journal = memoryJournal();
    const warnings: string[] = [];
    const keeper = bookkeeperOf(journal, { budgets: {}, warn: (text) => warnings.push(text) });
    const view = async () => {
      await jest.advanceTimersByTimeAsync(0);
      return viewRun(journal, (await journal.run('run-a')) as RunSummary);
    };
    const books = await keeper.open(bookedRun({ place: 'https://user:password@host/a/b.git' }));
    return { journal, keeper, view, warnings, books };
  }

  test('follows it through a wait, an ending and a new start', async () => {
    const { keeper, books, view } = await recorded();
    books.record({ type: 'stage-started', stage: 'spec', role: 'spec' });
    expect(await view()).toMatchObject({ state: 'running', stage: 'spec', place: 'https://host/a/b.git' });
    books.record({
      type: 'decided',
      decision: 'wait',
      by: 'controller',
      reason: '429',
      about: 'model',
      until: 'later',
    });
    await jest.advanceTimersByTimeAsync(60 * MINUTE);
    expect(await view()).toMatchObject({ state: 'waiting', awaits: 'model', until: 'later' });
    books.record({ type: 'model-step', player: PLAYER, usage: used(1, 1), ms: 1 });
    expect(await view()).toMatchObject({ state: 'running', awaits: undefined });
    books.record({ type: 'run-ended', outcome: 'needs-input', reason: 'Approve it.', awaits: 'spec' });
    await books.close();
    const { startedAt, ...ended } = await view();
    expect(ended).toMatchObject({ state: 'needs-input', awaits: 'spec', reason: 'Approve it.' });

    const again = await keeper.open(bookedRun());
    again.record({ type: 'run-started', run: '7', branch: 'forge/7', resumed: true });
    expect(await view()).toMatchObject({ state: 'running', awaits: undefined, startedAt });
    await again.close();
    expect((await view()).state).toBe('interrupted');
  });

  test('takes a decision that is made while no process works on it', async () => {
    const { journal, keeper, books, view } = await recorded();
    books.record({ type: 'run-ended', outcome: 'needs-input', reason: 'Approve it.', awaits: 'spec' });
    await books.close();
    const cancel = { type: 'decided', decision: 'cancelled', by: 'maintainer', reason: 'Not needed' } as const;
    await Promise.all([keeper.note('run-a', cancel), keeper.note('unknown', cancel)]);
    expect(await view()).toMatchObject({ state: 'cancelled', reason: 'Not needed', awaits: undefined });
    expect((await journal.events('run-a')).at(-1)?.event).toEqual(cancel);
    expect(await journal.events('unknown')).toEqual([]);
  });

  test.each([
    ['lets go', []],
    ['starts a stage', [{ type: 'stage-started', stage: 'tests', role: 'tester' }]],
    ['reports an earlier stop', [{ type: 'run-ended', outcome: 'needs-input', reason: 'Approve it.', awaits: 'spec' }]],
  ])('stays cancelled when the process that was shut out %s, until it is retried', async (_what, events) => {
    const { journal, keeper, books, view } = await recorded();
    await keeper.note('run-a', { type: 'decided', decision: 'cancelled', by: 'maintainer', reason: 'Not needed' });
    for (const event of events) books.record(event);
    await jest.advanceTimersByTimeAsync(MINUTE);
    await books.close();
    expect(await view()).toMatchObject({ state: 'cancelled', reason: 'Not needed', awaits: undefined });
    expect((await journal.run('run-a')).holder).toBeUndefined();

    const again = await keeper.open(bookedRun());
    again.record({ type: 'run-started', run: '7', branch: 'forge/7', resumed: true });
    expect((await view()).state).toBe('running');
    await again.close();
  });

  test('does not take a cancel from a process that was shut out before a retry', async () => {
    const { keeper, books, view } = await recorded();
    await jest.advanceTimersByTimeAsync(1000);
    const later = await keeper.open(bookedRun());
    books.record({ type: 'run-ended', outcome: 'cancelled', reason: 'Not needed' });
    await books.close();
    later.record({ type: 'run-ended', outcome: 'ready', reason: '' });
    await later.close();
    expect((await view()).state).toBe('ready');
  });

  test('follows the process that took it over, whenever the first one ends', async () => {
    const { keeper, books, view } = await recorded();
    await jest.advanceTimersByTimeAsync(1000);
    const later = await keeper.open(bookedRun());
    later.record({ type: 'run-ended', outcome: 'ready', reason: '' });
    await later.close();
    await jest.advanceTimersByTimeAsync(MINUTE);
    await books.close();
    expect((await view()).state).toBe('ready');
  });

  test('is not running once its process has fallen silent', async () => {
    const { view } = await recorded();
    kill();
    await jest.advanceTimersByTimeAsync(3 * MINUTE);
    expect((await view()).state).toBe('interrupted');
  });

  test('that cannot be written warns once, harms no run, and catches up later', async () => {
    const { journal, books, warnings } = await recorded();
    const full = jest.spyOn(journal, 'addEvents').mockRejectedValue(new Error('The disk is full.'));
    for (const text of ['one', 'two']) books.record({ type: 'notice', text });
    await jest.advanceTimersByTimeAsync(0);
    full.mockRestore();
    await books.close();
    expect(warnings).toEqual([expect.stringContaining('The disk is full.')]);
    expect(await journal.events('run-a')).toMatchObject([{ event: { text: 'one' } }, { event: { text: 'two' } }]);
  });
});
