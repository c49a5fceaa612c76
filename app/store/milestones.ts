import { sql } from 'kysely';
import type { TimedEvent } from '../../forge/runs/journal.js';
import { recordAudit } from './audit.js';
import type { Database } from './session.js';
import { withoutNul } from './text.js';

const MILESTONES = ['stage-rejected', 'stage-sealed', 'decided'];

/** Takes from a run's events what must outlast them. Needs the transaction that stores them. */
export async function keepMilestones(db: Database, id: string, events: readonly TimedEvent[]): Promise<void> {
  const milestones = events.filter(({ event }) => MILESTONES.includes(event.type));
  if (milestones.length === 0) return;
  const repairs = milestones.filter(({ event }) => event.type === 'stage-rejected').length;
  // Whatever a run does after it was dismissed, it may need someone again.
  const run = await db
    .updateTable('runs')
    .set({ repairs: sql`repairs + ${repairs}`, dismissed_at: null })
    .where('id', '=', id)
    .returning(['repository', 'place'])
    .executeTakeFirst();
  if (run === undefined) return;

  for (const { at, event } of milestones) {
    if (event.type === 'decided' && event.decision !== 'wait') {
      const action = [event.decision, event.about].filter(Boolean).join(' ');
      await recordAudit(db, { actor: event.by, via: 'ledger', action, detail: event.reason, run: id, ...run });
    }
    if (event.type !== 'stage-sealed' || !event.findings?.length) continue;
    const rows = event.findings.map(({ priority, text, tests }, number) => ({
      ...{ run: id, commit: event.commit, number, repository: run.repository, at: new Date(at), priority },
      text: withoutNul(text),
      is_proven: tests.length > 0,
    }));
    await db
      .insertInto('findings')
      .values(rows)
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  }
}
