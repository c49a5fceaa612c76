import { readFile } from 'node:fs/promises';
import { basename, dirname, resolve } from 'node:path';
import { text as readAll } from 'node:stream/consumers';
import { type Author, challenge } from '../../forge/capabilities/admit.js';
import { type Decision, decide } from '../../forge/capabilities/decide.js';
import { exampleSchema, nameSchema } from '../../forge/capabilities/definition.js';
import { readChallenge, readDraft } from '../../forge/capabilities/drafts.js';
import { leadingVersion } from '../../forge/capabilities/history.js';
import { jsonValue, parseJsonAs } from '../../forge/capabilities/json.js';
import { libraryOpener, type Opened } from '../../forge/capabilities/open.js';
import { exportCapability, importCapability } from '../../forge/capabilities/package.js';
import { drift, report } from '../../forge/capabilities/quarantine.js';
import {
  type Answer,
  type Requester,
  request,
  shippedSummaries,
  standingOf,
} from '../../forge/capabilities/request.js';
import { submitOwn } from '../../forge/capabilities/submit.js';
import { summaryOf, viewAll, viewOf } from '../../forge/capabilities/view.js';
import type { Signer } from '../../forge/ledger/keys.js';
import { describeError, ForgeError } from '../../forge/model/errors.js';
import type { RunEvent } from '../../forge/model/events.js';
import { plural } from '../../forge/model/words.js';
import { answerText, lineageText, summariesText } from '../../forge/report/capabilities.js';
import { plainText } from '../../forge/report/escape.js';
import { progressText } from '../../forge/report/progress.js';
import { personalKeys, secretsOf } from '../key-files.js';
import { printJson, type Terminal } from '../terminal.js';
import type { EngineFlags } from './builder.js';

export interface Options extends EngineFlags {
  json?: boolean;
  by?: string;
  payload?: string;
  payloadFile?: string;
  example?: string[];
  new?: boolean;
  expect?: string;
  refused?: true;
  reason?: string;
  out?: string;
}

const QUOTE = `Text needs JSON's quotes, as in '"some text"'.`;

/** The commands of `forgegate capabilities`. Each gives its exit code. */
export class CapabilityCommands {
  readonly #opened: Opened;
  readonly #author: Author;
  readonly #options: Options;
  readonly #terminal: Terminal;

  private constructor(opened: Opened, author: Author, options: Options, terminal: Terminal) {
    this.#opened = opened;
    this.#author = author;
    this.#options = options;
    this.#terminal = terminal;
  }

  static async open(options: Options, terminal: Terminal): Promise<CapabilityCommands> {
    const opened = await libraryOpener()(terminal.cwd);
    const author = { by: options.by?.trim() || opened.user, secrets: await secretsOf(terminal.env) };
    return new CapabilityCommands(opened, author, options, terminal);
  }

  async request(intent: string, { mayBuild }: { mayBuild: boolean }): Promise<number> {
    const { example = [], new: isNew } = this.#options;
    const examples = example.map((text) =>
      parseJsonAs(exampleSchema, text, '--example', 'Write {"payload": …, "expect": …}.'),
    );
    const asked = { intent, payload: await this.#payload(), examples, isNew };
    const answer = await request(this.#opened.library, asked, mayBuild ? this.#requester() : this.#author);
    const { out, err } = this.#terminal;
    if (this.#options.json) printJson(this.#terminal, answer);
    else {
      const hint = answer.outcome === 'offered' && mayBuild ? '\nIf none does, ask again with --new.' : '';
      err(`${plainText(answerText(answer))}${hint}\n`);
      if (answer.result !== undefined) out(`${JSON.stringify(answer.result)}\n`);
    }
    return answer.outcome === 'reused' || answer.outcome === 'built' ? 0 : 1;
  }

  async submit(folder: string): Promise<number> {
    const dir = resolve(this.#terminal.cwd, folder);
    const name = nameSchema.safeParse(basename(dir)).data;
    if (name === undefined)
      throw new ForgeError(
        `"${basename(dir)}" cannot be a capability's name.`,
        'Name its folder with a-z, 0-9 and single hyphens.',
      );
    return this.#standing(await submitOwn(this.#opened.library, name, readDraft(dir), this.#requester()));
  }

  async challenge(name: string, file: string): Promise<number> {
    const path = resolve(this.#terminal.cwd, file);
    const examples = readChallenge(dirname(path), basename(path));
    return this.#standing(standingOf(await challenge(this.#opened.library, name, examples, this.#author)));
  }

  async report(name: string): Promise<number> {
    const { expect, refused, reason: note } = this.#options;
    const payload = await this.#payload();
    if (payload === undefined || (expect === undefined && !refused))
      throw new ForgeError(
        'A report needs the payload and the right answer.',
        'Give --payload, and --expect or --refused.',
      );
    const example = {
      payload,
      refused,
      note: note?.slice(0, 500),
      expect: expect === undefined ? undefined : parseJsonAs(jsonValue, expect, '--expect', QUOTE),
    };
    const result = await report(this.#opened.library, name, example, this.#author);
    this.#print(result, result.message);
    return result.outcome === 'not-reproduced' ? 1 : 0;
  }

  async decide(decision: Omit<Decision, 'reason'>): Promise<number> {
    const signer = await personalSigner(this.#terminal.env);
    const capability = await decide(
      this.#opened.library,
      { ...decision, reason: this.#options.reason ?? '' },
      { ...this.#author, signer },
    );
    const leading = leadingVersion(capability);
    this.#print({ version: 1, ...viewOf(capability) }, leading ? standingOf(leading).message : '');
    return 0;
  }

  async list(): Promise<number> {
    const { library } = this.#opened;
    const capabilities = [...(await viewAll(library)).map(summaryOf), ...shippedSummaries(library)];
    this.#print({ version: 1, capabilities }, summariesText(capabilities));
    return 0;
  }

  async show(name: string, number: string | undefined): Promise<number> {
    const { library } = this.#opened;
    const shipped = shippedSummaries(library).find((each) => each.name === name);
    const view = shipped ? { ...shipped, versions: [], events: [] } : viewOf(await library.require(name));
    const chosen = view.versions.find((each) => `${each.number}` === number?.replace(/^v/, ''));
    if (number !== undefined && chosen === undefined)
      throw new ForgeError(`${name} has no version ${number}.`, `Give a number from 1 to ${view.versions.length}.`);
    this.#print({ version: 1, ...view }, lineageText(view, chosen?.number));
    return 0;
  }

  async drift(): Promise<number> {
    const found = await drift(this.#opened.library, this.#author.by);
    const lines = found.drifted.flatMap(({ name, version, problems }) => [
      `${name}${version ? ` v${version}` : ''} no longer holds, and will not answer:`,
      ...problems.map((problem) => `  ${problem}`),
    ]);
    const total = `Replayed ${plural(found.cases, 'case')} of ${plural(found.versions, 'version')}; ${found.drifted.length} drifted.`;
    this.#print(found, [...lines, total].join('\n'));
    return found.verdict === 'pass' ? 0 : 1;
  }

  async export(name: string): Promise<number> {
    const into = resolve(this.#terminal.cwd, this.#options.out ?? '.');
    const written = await exportCapability(this.#opened.library, name, into, await personalSigner(this.#terminal.env));
    this.#print(
      { version: 1, ...written },
      `Wrote ${written.folder}\nPackage: ${written.id}\nSigner:  ${written.signer}`,
    );
    return 0;
  }

  async import(folder: string): Promise<number> {
    const version = await importCapability(this.#opened.library, resolve(this.#terminal.cwd, folder), this.#author);
    return this.#standing(standingOf(version));
  }

  #requester(): Requester {
    const { env, signal, err, paint } = this.#terminal;
    const onEvent = (event: RunEvent): void => {
      if (event.type !== 'run-started' && event.type !== 'run-ended') err(progressText(event, paint));
    };
    const builder: Requester['builder'] = async () =>
      (await import('./builder.js')).openBuilder(this.#opened, this.#options, { env, signal, onEvent });
    return { ...this.#author, signal, builder };
  }

  async #payload(): Promise<unknown> {
    const { payload, payloadFile } = this.#options;
    if (payloadFile === undefined)
      return payload === undefined ? undefined : parseJsonAs(jsonValue, payload, '--payload', QUOTE);
    const reading =
      payloadFile === '-' ? readAll(process.stdin) : readFile(resolve(this.#terminal.cwd, payloadFile), 'utf8');
    const text = await reading.catch((error: unknown) => {
      throw new ForgeError(`Could not read ${payloadFile} (${describeError(error)}).`, 'Name a file of JSON.');
    });
    return parseJsonAs(jsonValue, text, payloadFile, QUOTE);
  }

  #standing(answer: Answer): number {
    this.#print(answer, answer.message);
    return answer.outcome === 'rejected' || answer.outcome === 'quarantined' ? 1 : 0;
  }

  #print(json: object, text: string): void {
    if (this.#options.json) printJson(this.#terminal, json);
    else this.#terminal.out(`${plainText(text)}\n`);
  }
}

/** Decisions and packages are a person's, so they are never signed with an operator's key. */
async function personalSigner(env: NodeJS.ProcessEnv): Promise<Signer> {
  return (await personalKeys(env)).signer('controller');
}
