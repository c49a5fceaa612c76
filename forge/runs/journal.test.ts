import { appendFileSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ATTEMPT, bookedRun, call, used } from '../../test/support/books.js';
import { journalContract } from '../../test/support/journal-contract.js';
import { tempDir } from '../../test/support/temp.js';
import { fileBookkeeper } from './bookkeeper.js';
import { total } from './charges.js';
import { fileJournal } from './files/journal.js';
import { memoryJournal } from './memory-journal.js';

describe('the journal in memory', () => {
  journalContract(async () => {
    const journal = memoryJournal();
    return () => journal;
  });
});

describe('the journal in files', () => {
  journalContract(async () => {
    const env = { HOME: tempDir() };
    return () => fileJournal(env);
  });
});

describe('its files', () => {
  let env: { XDG_STATE_HOME: string };
  const filesIn = (...folder: string[]) => {
    const dir = join(env.XDG_STATE_HOME, 'forgegate/journal', ...folder);
    const paths = readdirSync(dir, { recursive: true, encoding: 'utf8' }).map((name) => join(dir, name));
    return paths.filter((path) => statSync(path).isFile());
  };
  const steps = async () => total(await fileJournal(env).charges('run-a')).steps;

  async function payOnce(id = 'run-a') {
    const books = await fileBookkeeper(env, {}).open(bookedRun({ id }));
    const allowance = await books.allowance(ATTEMPT);
    await (await allowance.reserve(call(100, 10))).settle(used(100, 5));
    books.record({ type: 'notice', text: 'Paid.' });
    await allowance.close();
    await books.close();
  }

  beforeEach(async () => {
    env = { XDG_STATE_HOME: tempDir() };
    await payOnce();
  });

  test('are for their owner alone, and stay in the folder whatever the id of a run', async () => {
    await payOnce('../../../escaped');
    expect(filesIn().filter((path) => statSync(path).mode & 0o077)).toEqual([]);
    expect(readdirSync(env.XDG_STATE_HOME)).toEqual(['forgegate']);
  });

  test('lose nothing, earlier or later, to a torn last line', async () => {
    for (const path of filesIn()) appendFileSync(path, '\n{"version":1,"run":"run-a","char');
    expect(await steps()).toBe(1);
    await payOnce();
    expect(await steps()).toBe(2);
    expect(await fileJournal(env).events('run-a')).toHaveLength(2);
    expect(await fileJournal(env).runs({ limit: 5 })).toMatchObject([{ id: 'run-a' }]);
  });

  test('count the reservation wherever its settling was cut off', async () => {
    const [path = ''] = filesIn('spend');
    const text = readFileSync(path, 'utf8');
    const paid = text.indexOf('"paid"');
    for (let cut = text.lastIndexOf('\n', paid); cut <= text.indexOf('\n', paid); cut += 37) {
      writeFileSync(path, text.slice(0, cut));
      expect(total(await fileJournal(env).charges('run-a'))).toMatchObject({ steps: 1, outputTokens: 10 });
    }
  });

  test.each([
    ['{"version":2,"anything":true}', /newer release/],
    ['{"version":1,"run":"run-a"}', /a line that Forgegate did not write/],
    ['null', /a line that Forgegate did not write/],
  ])('stop a run that cannot tell what is spent, as with %s', async (line, message) => {
    appendFileSync(filesIn('spend')[0] ?? '', `${line}\n`);
    await expect(payOnce()).rejects.toThrow(message);
  });

  test('are not read for other days, nor for runs beyond those listed', async () => {
    const older = filesIn('runs');
    await payOnce('run-b');
    for (const path of [...older, join(filesIn('spend')[0] ?? '', '../2001-01-01.jsonl')])
      appendFileSync(path, 'null\n');
    await payOnce('run-b');
    expect(await fileJournal(env).runs({ limit: 1 })).toMatchObject([{ id: 'run-b' }]);
  });

  test('that cannot be written stop a run before it spends, and name the way out', async () => {
    env = { XDG_STATE_HOME: join(tempDir({ file: '' }), 'file') };
    await expect(payOnce()).rejects.toMatchObject({
      name: 'ForgeError',
      fix: expect.stringContaining('XDG_STATE_HOME'),
    });
  });
});
