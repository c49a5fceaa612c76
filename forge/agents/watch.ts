import { clip, listSome, oneLine } from '../model/words.js';
import type { Answer } from './caller.js';
import type { Submission } from './engine.js';
import { Repetition, STOP_AT } from './repetition.js';
import type { Outcome } from './toolbox.js';

const MOST_WITHOUT_A_CALL = 3;
const MOST_WITHOUT_A_USABLE_CALL = 5;

const NUDGE = 'Nobody reads plain replies. Go on by calling a tool, or call submit if you have finished or must stop.';
const CUT_OFF = 'Your reply hit the output limit before it called a tool. Say less, and call a tool.';
const GOING_ROUND =
  'You are repeating the same calls and getting the same results. Try something different, or submit `blocked` ' +
  'and say what stands in the way. If you go on like this, you will be stopped.';

/** Watches one attempt for a model that is getting nowhere. It warns the model first, and then ends the work. */
export class Watch {
  private readonly model: string;
  private readonly repetition = new Repetition();
  private readonly deeds: string[][] = [];
  private withoutCall = 0;
  private withoutUsableCall = 0;

  constructor(model: string) {
    this.model = model;
  }

  judge(answer: Answer, outcomes: readonly Outcome[]): { warning?: string; stop?: Submission } {
    this.withoutCall = outcomes.length === 0 ? this.withoutCall + 1 : 0;
    this.withoutUsableCall = outcomes.some(({ ran }) => ran) ? 0 : this.withoutUsableCall + 1;
    if (this.withoutCall >= MOST_WITHOUT_A_CALL) {
      return { stop: this.giveUp(`${this.withoutCall} times in a row without calling a tool`, answer, outcomes) };
    }
    if (this.withoutUsableCall >= MOST_WITHOUT_A_USABLE_CALL) {
      const what = `${this.withoutUsableCall} times in a row without a call that could be run`;
      return { stop: this.giveUp(what, answer, outcomes) };
    }
    if (outcomes.length === 0) return { warning: answer.reply.finishReason === 'length' ? CUT_OFF : NUDGE };

    this.deeds.push(outcomes.map(({ deed }) => deed));
    const cycle = this.repetition.see(outcomes);
    if (cycle === undefined) return {};
    if (!cycle.isHopeless) return { warning: GOING_ROUND };
    const summary =
      `${this.model} went round in a loop, though it was warned. It made the same calls with the same results ` +
      `${STOP_AT} times: ${listSome(this.deeds.slice(-cycle.length).flat())}. ` +
      'Make the task clearer or smaller, or choose a stronger model.';
    return { stop: { status: 'blocked', summary } };
  }

  private giveUp(what: string, { reply, wasSqueezed }: Answer, outcomes: readonly Outcome[]): Submission {
    const cause = `${this.model} answered ${what}`;
    if (reply.finishReason === 'length' && wasSqueezed) {
      return { status: 'over-budget', summary: `${cause}: the budget leaves too little for a whole reply. Raise it.` };
    }
    if (reply.finishReason === 'length') {
      const fix = 'Raise FORGEGATE_REPLY_TOKENS, or choose a model that supports tool calls and says less.';
      return { status: 'failed', summary: `${cause}, and its last reply was cut off at the output limit. ${fix}` };
    }
    const last = outcomes[0] ? clip(oneLine(outcomes[0].result), 200) : `finish reason: ${reply.finishReason}`;
    const fix =
      reply.finishReason === 'content-filter'
        ? 'The provider withheld the reply: reword the task, or choose another model.'
        : 'Choose a model that supports tool calls.';
    return { status: 'failed', summary: `${cause} (${last}). ${fix}` };
  }
}
