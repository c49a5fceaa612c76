// A run's process, as far as its books go. Makes the calls in its orders, and prints each reservation that it is given.
import { writeSync } from 'node:fs';
import { OverBudget } from '../../forge/runs/allowance.js';
import { fileBookkeeper } from '../../forge/runs/bookkeeper.js';
import { ATTEMPT, bookedRun, call, used } from './books.js';

const { budgets, run, calls, stay } = JSON.parse(process.argv[2] ?? '');
const say = (line: object): number => writeSync(1, `${JSON.stringify(line)}\n`);

const books = await fileBookkeeper(process.env, budgets).open(bookedRun(run));
books.record({ type: 'stage-started', stage: ATTEMPT.stage, role: ATTEMPT.role });
const allowance = await books.allowance(ATTEMPT);
say({ ready: true });
// All processes begin together, when their input ends.
await new Promise((resolve) => process.stdin.on('end', resolve).resume());

do {
  await Promise.all(
    calls.map(async ([input, output, end]: [number, number, string]) => {
      try {
        const reservation = await allowance.reserve(call(input, output, { leastOutputTokens: 1 }));
        if (end === 'release') return await reservation.release();
        const usage = used(
          input,
          end === 'settle' ? Math.ceil(reservation.outputTokens / 2) : reservation.outputTokens,
        );
        say({ usage });
        if (end === 'settle') await reservation.settle(usage);
      } catch (error) {
        if (!(error instanceof OverBudget)) throw error;
        say({ refused: true });
      }
    }),
  );
} while (stay);
books.record({ type: 'run-ended', outcome: 'ready', reason: '' });
await allowance.close();
await books.close();
