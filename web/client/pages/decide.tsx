import { type ReactNode, useEffect, useRef, useState } from 'react';
import type { Run } from '../../api.js';
import { type Action, needsReason } from '../../vocabulary.js';
import { withFields } from '../parts/fields.js';
import { Note, ProblemNote } from '../parts/notes.js';
import { request, useSubmit } from '../request.js';
import { useMe } from '../session.js';

const WORDS: Record<Action, [button: string, field: string, effect: string]> = {
  approve: ['Approve', 'Reason', 'The run goes on, and its ledger records that you approved.'],
  reject: ['Reject', 'Reason', 'The run ends as cancelled, and keeps its finished stages.'],
  retry: [
    'Retry',
    'Answer or advice',
    'The run goes on from the stage at which it stopped. What you write reaches its roles.',
  ],
  revise: ['Revise', 'What should change', 'The run goes through its pipeline once more, and pays for each stage.'],
  cancel: ['Cancel run', 'Reason', 'The run stops, and keeps its finished stages.'],
  dismiss: ['Dismiss', 'Reason', 'The run leaves the queue. Nothing else changes.'],
};

export function Decide({ run }: { run: Run }): ReactNode {
  // Whatever was opened or said is about the run as it then stood.
  const standing = `${run.state} ${run.awaits} ${run.reason}`;
  const [asked, ask] = useState<{ action: Action; standing: string }>();
  const [said, say] = useState<{ message: string; standing: string }>();
  const status = useRef<HTMLDivElement>(null);
  // A run may come back to the very same stop, and the request is then no longer queued.
  useEffect(() => say((last) => (last?.standing === standing ? last : undefined)), [standing]);
  // The button that had the focus is about to go.
  useEffect(() => void (said && asked === undefined && status.current?.focus()), [said, asked]);
  return (
    <>
      <div className="buttons">
        {run.actions.map((action) => (
          <button
            key={action}
            type="button"
            className={action === 'approve' || action === 'retry' ? 'primary' : undefined}
            onClick={() => ask({ action, standing })}
          >
            {WORDS[action][0]}
          </button>
        ))}
      </div>
      <div role="status" ref={status} tabIndex={-1}>
        {said?.standing === standing && <Note tone="good" title={said.message} />}
      </div>
      {asked && (
        <Dialog
          run={run}
          action={asked.action}
          hasMoved={asked.standing !== standing}
          onDone={(message) => say({ message, standing })}
          onClose={() => ask(undefined)}
        />
      )}
    </>
  );
}

interface DialogProps {
  run: Run;
  action: Action;
  hasMoved: boolean;
  onDone(message: string): void;
  onClose(): void;
}

function Dialog({ run, action, hasMoved, onDone, onClose }: DialogProps): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const { csrf } = useMe();
  const { isBusy, problem, submit } = useSubmit();
  const [button, field, effect] = WORDS[action];
  useEffect(() => dialog.current?.showModal(), []);
  const send = async (reason: unknown): Promise<void> => {
    const body = { action, reason };
    const { message } = await request<{ message: string }>(`/runs/${run.id}/decisions`, { method: 'POST', csrf, body });
    onDone(message);
    dialog.current?.close();
  };
  return (
    <dialog ref={dialog} onClose={onClose} aria-label={button}>
      <form onSubmit={withFields((fields) => submit(() => send(fields.get('reason'))))}>
        <h2>{action === 'approve' ? `Approve ${run.awaits === 'spec' ? 'the spec' : 'publishing'}` : button}</h2>
        <p>{effect}</p>
        <label>
          {field}
          {needsReason(action) ? '' : ' (optional)'}
          <textarea name="reason" rows={4} maxLength={20_000} required={needsReason(action)} />
        </label>
        <ProblemNote
          problem={
            hasMoved ? { message: 'The run has moved on meanwhile.', fix: 'Go back, and look at it again.' } : problem
          }
        />
        <div className="buttons">
          <button type="submit" className="primary" disabled={isBusy || hasMoved}>
            {button}
          </button>
          <button type="button" onClick={() => dialog.current?.close()}>
            Back
          </button>
        </div>
      </form>
    </dialog>
  );
}
