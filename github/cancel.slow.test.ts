import { cancelRun } from '../forge/pipeline/decisions.js';
import { bookkeeperOf } from '../forge/runs/bookkeeper.js';
import { memoryJournal } from '../forge/runs/memory-journal.js';
import { decision, project, runScript, scriptWith } from '../test/support/pipeline.js';
import { sealCancel } from './cancel.js';

test('a cancel that is in the ledger alone reaches the journal, once', async () => {
  const dir = project('pipeline: { approve: [spec] }\n');
  const journal = memoryJournal();
  const bookkeeper = bookkeeperOf(journal, { budgets: {} });
  await runScript(dir, scriptWith(), { pipeline: 'quick', bookkeeper });
  await cancelRun(decision(dir, 'Wrong issue.'));
  const cancelAgain = () => sealCancel({ ...decision(dir), bookkeeper }, { issue: 7, by: 'other', reason: 'Again.' });

  expect(await cancelAgain()).toBe(false);
  const [run] = await journal.runs({ limit: 1 });
  expect(run).toMatchObject({ outcome: 'cancelled', reason: 'Wrong issue.', awaits: undefined });

  const events = await journal.events(run.id);
  await cancelAgain();
  expect(await journal.events(run.id)).toEqual(events);
});
