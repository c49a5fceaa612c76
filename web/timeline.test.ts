import { NO_USAGE } from '../forge/model/usage.js';
import { latestVerdict, timelineOf } from './timeline.js';

const timed = (...events) => events.map((event, second) => ({ at: new Date(1000 * second).toISOString(), event }));
const started = (stage: string) => ({ type: 'stage-started', stage });
const sealed = (result: string) => ({
  type: 'stage-sealed',
  result,
  subject: 'RED tests: Try it',
  commit: 'abc',
  usage: NO_USAGE,
});
const decided = (decision: string) => ({ type: 'decided', decision, by: 'a', reason: '' });

test('a stage that never ended is open while the run lives, and stopped afterwards', () => {
  const events = timed(
    started('baseline'),
    started('tests'),
    sealed('red'),
    { type: 'run-started' },
    started('baseline'),
    started('implement'),
  );
  expect(timelineOf(events, true)).toMatchObject([
    { stage: 'baseline', state: 'done' },
    { stage: 'tests', state: 'red', summary: 'Try it', ms: 1000 },
    { stage: 'implement', state: 'open' },
  ]);
  expect(timelineOf(events, false).at(-1)).toMatchObject({ state: 'stopped' });
});

test("the gates' verdict stands past an approval, and not past a revision or a later stage", () => {
  const verdictAfter = (event) => latestVerdict(timed({ type: 'judged', verdict: 'the verdict' }, event));
  expect([decided('approve'), decided('revise'), decided('rebase'), sealed('green')].map(verdictAfter)).toEqual([
    'the verdict',
    undefined,
    undefined,
    undefined,
  ]);
});
