import { randomBytes } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { clip, grouped } from '../../model/words.js';
import { OverBudget } from '../../runs/allowance.js';
import type { Command, CommandResult } from '../../sandbox/runner.js';
import { quote } from '../../testrun/scripts/words.js';
import type { Assignment, Submission } from '../engine.js';
import type { Kit } from './kit.js';
import type { Program } from './program.js';
import { type Payer, Unreachable } from './proxy/caller.js';
import { ModelProxy } from './proxy/server.js';
import { type Report, readReport } from './report.js';
import { Transcript } from './transcript.js';

const POLL_MS = 100;
const MOST_OUTPUT_BYTES = 128 * 1024 * 1024;
const MOST_TOOL_CALLS = 5000;
const LINES_KEPT = 15;
/** A backstop. The stage's own clock, which stands still during a pause, ends it sooner. */
const LONGEST_RUN_MS = 7 * 24 * 3_600_000;

export interface Launch {
  assignment: Assignment;
  program: Program;
  kit: Kit;
  start: ReturnType<Program['start']>;
  /** Missing when the program has no model. */
  payer: Payer | undefined;
  idleSeconds: number;
}

/** Either we ended the program, or it ended by itself. `said` is the last of its words. */
export type Ending =
  | { halted: Submission }
  | { exitCode: number | null; report: Report | undefined; said: string; trouble: string | undefined };

class Stuck extends Error {}

/** Runs the program once. When this settles, no process of it is left and every model call is accounted for. */
export async function launch(given: Launch): Promise<Ending> {
  const { assignment, program, payer } = given;
  // New names, directly in the writable folder: the program can have left nothing there, and cannot swap the folder.
  const stem = join(assignment.workspace.writable, randomBytes(6).toString('hex'));
  const paths = { socket: `${stem}.sock`, output: `${stem}.log`, report: `${stem}.report` };
  const halt = new AbortController();
  const signal = AbortSignal.any([halt.signal, ...(assignment.signal ? [assignment.signal] : [])]);
  const proxy = payer && new ModelProxy(payer, (reason) => halt.abort(reason));
  const said: string[] = [];
  const transcript = await Transcript.create(paths.output, listener(given, said));
  try {
    let result: CommandResult | undefined;
    try {
      await proxy?.listen(paths.socket);
      const ended = new AbortController();
      const watching = watch(given, transcript, proxy, ended.signal).catch((error) => halt.abort(error));
      result = await assignment.workspace.runner.run({ ...commandFor(given, paths, proxy), signal }).finally(() => {
        ended.abort();
        return watching;
      });
    } catch (error) {
      halt.abort(error);
    } finally {
      await proxy?.close();
      await transcript.close();
    }
    assignment.signal?.throwIfAborted();
    const { reason } = halt.signal;
    if (reason instanceof OverBudget) return { halted: { status: 'over-budget', summary: reason.message } };
    if (reason instanceof Unreachable) return { halted: { status: 'failed', summary: reason.message } };
    if (reason instanceof Stuck) return { halted: { status: 'failed', summary: `${program.title} ${reason.message}` } };
    if (halt.signal.aborted || result === undefined) throw reason;
    return {
      exitCode: result.exitCode,
      report: await readReport(paths.report, assignment.role),
      said: [...said, clip(result.output, 1000)].join('\n').trim(),
      trouble: proxy?.trouble,
    };
  } finally {
    await Promise.allSettled(Object.values(paths).map((path) => rm(path, { force: true })));
  }
}

function listener({ program, assignment }: Launch, said: string[]): (line: string) => void {
  const read = program.reader();
  let told = 0;
  return (line) => {
    const heard = read(line);
    if (heard.said && said.push(clip(heard.said, 500)) > LINES_KEPT) said.shift();
    for (const call of heard.calls ?? []) {
      told += 1;
      if (told > MOST_TOOL_CALLS) return;
      const detail = call.detail.replaceAll(`${assignment.workspace.dir}/`, '');
      assignment.onEvent({ ...call, tool: clip(call.tool, 80), detail: clip(detail, 2000) });
    }
  };
}

/** Follows the output until the program has ended. Rejects when it hangs, or will not stop writing. */
async function watch(
  { idleSeconds }: Launch,
  transcript: Transcript,
  proxy: ModelProxy | undefined,
  ended: AbortSignal,
): Promise<void> {
  let lastOutput = Date.now();
  for (;;) {
    const isLast = ended.aborted;
    while (await transcript.advance()) {
      lastOutput = Date.now();
      if ((await transcript.size()) > MOST_OUTPUT_BYTES) {
        throw new Stuck(`wrote more than ${grouped(MOST_OUTPUT_BYTES)} bytes of output, and was ended.`);
      }
    }
    if (isLast) return;
    if (!ended.aborted && Date.now() - Math.max(lastOutput, proxy?.lastBusy() ?? 0) > idleSeconds * 1000) {
      throw new Stuck(
        `wrote nothing and called no model for ${idleSeconds} s, and was ended. ` +
          'If it needs longer, raise FORGEGATE_ENGINE_IDLE_SECONDS.',
      );
    }
    await sleep(POLL_MS, undefined, { signal: ended }).catch(() => undefined);
  }
}

function commandFor(
  { assignment, program, kit, start, payer }: Launch,
  paths: Record<'socket' | 'output' | 'report', string>,
  proxy: ModelProxy | undefined,
): Command {
  const { dir, writable, readable, toolkit } = assignment.workspace;
  const relay = [
    `port=$(NODE_OPTIONS= ${[process.execPath, kit.files.relay, paths.socket].map(quote).join(' ')} 3>&1 >/dev/null &)`,
    '[ -n "$port" ] || exit 125',
    'export ANTHROPIC_BASE_URL="http://127.0.0.1:$port" OPENAI_BASE_URL="http://127.0.0.1:$port/v1"',
    'export NO_PROXY="127.0.0.1,$NO_PROXY" no_proxy="127.0.0.1,$no_proxy"',
  ];
  const streams = `exec <${quote(kit.files.prompt)} >>${quote(paths.output)} 2>&1`;
  return {
    script: [...(proxy ? relay : []), streams, start.script].join('\n'),
    cwd: dir,
    writable,
    readable: [...readable, ...program.readable, kit.folder],
    sockets: proxy && [paths.socket],
    pathPrefix: [kit.files.bin, ...(toolkit?.pathPrefix ?? [])],
    env: {
      ...toolkit?.env,
      HOME: kit.home,
      FORGEGATE_ROLE: assignment.role,
      FORGEGATE_INSTRUCTIONS: kit.files.instructions,
      FORGEGATE_BRIEF: kit.files.brief,
      FORGEGATE_FEEDBACK: kit.files.feedback,
      FORGEGATE_REPORT: paths.report,
      ...(payer && { FORGEGATE_MODEL: payer.model.name }),
      ...(proxy && { ANTHROPIC_API_KEY: proxy.token, OPENAI_API_KEY: proxy.token }),
      ...start.env,
    },
    timeoutMs: LONGEST_RUN_MS,
  };
}
