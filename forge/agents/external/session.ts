import { randomUUID } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { stripVTControlCharacters } from 'node:util';
import { describeError } from '../../model/errors.js';
import { addUsage, NO_USAGE, type Player, type Usage } from '../../model/usage.js';
import { redact, redactValues } from '../../sandbox/secrets.js';
import type { Assignment, Session, Submission } from '../engine.js';
import { fingerprint } from './fingerprint.js';
import { type Kit, makeKit } from './kit.js';
import { type Ending, launch } from './launch.js';
import type { Program } from './program.js';
import type { Payer, ServedModel } from './proxy/caller.js';
import { RUN_TESTS, type ToolWish, USE_CAPABILITY } from './report.js';

const MOST_NUDGES = 2;
/** A command that calls no model spends nothing, so no budget would stop it from asking. */
const MOST_TEST_RUNS = 20;
const NUDGE = "Nobody reads plain replies. Go on with your work, or run `submit STATUS 'SUMMARY'` in your shell.";
const AFTER_PAUSE = 'A rate limit interrupted you, and is over. Go on with your work.';
const UNSEEN_FILES = 'If it lacks a file of its own, list that folder in FORGEGATE_ENGINE_READABLE.';

/** All that is settled about a role before a run begins. */
export interface Cast {
  engine: string;
  program: Program;
  model: ServedModel | undefined;
  idleSeconds: number;
  secrets: readonly string[];
}

/** A role's work on one stage, by a program that is started once for each turn. */
export class ExternalSession implements Session {
  readonly player: Player;
  readonly #assignment: Assignment;
  readonly #cast: Cast;
  readonly #id = randomUUID();
  #kit: Kit | undefined;
  #untouched: string | undefined;
  #spent = NO_USAGE;
  #turns = 0;
  #testRuns = 0;
  #hasPaused = false;

  constructor(assignment: Assignment, cast: Cast) {
    this.#assignment = assignment;
    this.#cast = cast;
    this.player = { engine: cast.engine, model: cast.model?.name ?? 'none', scripted: false };
  }

  usage(): Usage {
    return this.#spent;
  }

  async close(): Promise<void> {
    await this.#kit?.remove();
  }

  async work(feedback?: string): Promise<Submission> {
    const { converses } = this.#cast.program;
    const { dir } = this.#assignment.workspace;
    if (!converses) this.#untouched ??= await fingerprint(dir);
    let message = feedback ?? '';
    for (let nudges = 0; ; ) {
      const ending = await this.#turn(message);
      if ('halted' in ending) return ending.halted;
      const { exitCode, report } = ending;
      if (report !== undefined && 'summary' in report && (exitCode === 0 || report.status !== 'done')) {
        return { ...report, summary: redactValues(report.summary, this.#cast.secrets) };
      }
      if (exitCode !== 0 && this.#hasPaused) {
        // Its client gave up while the proxy held the call.
        message = converses ? AFTER_PAUSE : message;
      } else if (exitCode !== 0) {
        const how = exitCode === null ? 'was killed' : `ended with exit code ${exitCode}`;
        return this.#failed(
          `${how}.${/no such file|not found|cannot (find|open)/i.test(ending.said) ? ` ${UNSEEN_FILES}` : ''}`,
          ending,
        );
      } else if (report?.status === RUN_TESTS || report?.status === USE_CAPABILITY) {
        this.#testRuns += 1;
        if (this.#testRuns > MOST_TEST_RUNS)
          return this.#failed(`asked for more than ${MOST_TEST_RUNS} test runs and capability calls.`, ending);
        message = await this.#runTool(report);
      } else if (converses) {
        nudges += 1;
        if (nudges > MOST_NUDGES) return this.#failed(`ended ${nudges} times without submitting.`, ending);
        message = NUDGE;
      } else if (report?.status === 'malformed') {
        return this.#failed(`left a report that cannot be read. ${report.fix}`, ending);
      } else if ((await fingerprint(dir)) === this.#untouched) {
        return this.#failed('changed no file and reported nothing.', ending);
      } else {
        return { status: 'done', summary: `Do the ${this.#assignment.role} role's work` };
      }
    }
  }

  async #turn(message: string): Promise<Ending> {
    const assignment = this.#assignment;
    const { program, model, idleSeconds } = this.#cast;
    assignment.signal?.throwIfAborted();
    this.#kit ??= await makeKit(assignment);
    const { files, home, temp, instructions } = this.#kit;
    const isLater = this.#turns > 0;
    this.#turns += 1;
    this.#hasPaused = false;
    const opening = [...(program.converses ? [] : [instructions]), assignment.brief];
    const prompt = [...(isLater && program.converses ? [] : opening), message].join('\n\n').trim();
    const start = program.start({
      isLater,
      sessionId: this.#id,
      modelId: model?.endpoint.id,
      dir: assignment.workspace.dir,
      home,
      temp,
      instructions,
      instructionsFile: files.instructions,
      settingsFile: files.settings,
    });
    await Promise.all([
      writeFile(files.prompt, `${prompt || NUDGE}\n`),
      writeFile(files.feedback, message),
      writeFile(files.settings, start.settings ?? ''),
    ]);
    return launch({ assignment, program, kit: this.#kit, start, payer: model && this.#payer(model), idleSeconds });
  }

  #payer(model: ServedModel): Payer {
    const { allowance, onEvent } = this.#assignment;
    const pause = async (until: Date, why: string): Promise<boolean> => {
      this.#hasPaused = await this.#assignment.pause(until, why);
      return this.#hasPaused;
    };
    const onSpent = (usage: Usage): void => {
      this.#spent = addUsage(this.#spent, usage);
    };
    return { model, player: this.player, assignment: { allowance, onEvent, pause }, onSpent };
  }

  /**
   * Only between turns. The tool reads the folder from outside the sandbox, and a program that was still running
   * could swap a file for a link under it.
   */
  async #runTool({ status: wanted, input = '{}' }: ToolWish): Promise<string> {
    const { tools, onEvent, signal } = this.#assignment;
    const tool = tools.find(({ name }) => name === wanted);
    if (tool === undefined) return `This role has no ${wanted}. Go on without it.`;
    const began = Date.now();
    const [ok, text] = await Promise.resolve()
      .then(() => tool.run(JSON.parse(input)))
      .then(
        (result): [boolean, string] => [true, result],
        (error): [boolean, string] => [false, describeError(error)],
      );
    signal?.throwIfAborted();
    onEvent({ type: 'tool-call', tool: wanted, detail: '', ok, ms: Date.now() - began });
    return `The result of ${wanted}:\n\n${redactValues(text, this.#cast.secrets)}`;
  }

  #failed(what: string, { said, trouble }: { said: string; trouble: string | undefined }): Submission {
    const lines = [
      `${this.#cast.program.title} ${what}`,
      ...(trouble === undefined ? [] : [`Its last model call failed: ${trouble}`]),
      ...(said === '' ? [] : [`It said:\n${stripVTControlCharacters(said).replaceAll('\0', '')}`]),
    ];
    return { status: 'failed', summary: redact(lines.join('\n'), this.#cast.secrets) };
  }
}
