import { type Command, Option } from 'commander';
import type { CapabilityCommands, Options } from './memory/capabilities.js';
import { listOf, wholeNumber } from './option-parsers.js';
import type { Terminal } from './terminal.js';

type Finish = (result: Promise<number>) => Promise<void>;

const DECISIONS = {
  approve: ['[version]', 'let a version that is in review answer'],
  reject: ['[version]', 'turn a version down, or take the trusted one out of use'],
  rollback: ['[version]', 'go back to a version that was trusted before'],
  dismiss: ['[id]', 'withdraw a quarantine whose case was wrong, or a rejection'],
} as const;

function sub(parent: Command, usage: string, description: string): Command {
  return parent.command(usage).description(description).option('--json', 'print the result as JSON');
}

export function addCapabilityCommands(program: Command, terminal: Terminal, finish: Finish): void {
  const group = program
    .command('capabilities')
    .description('reuse small functions that are proven, or have them built');
  const on = (command: Command, act: (commands: CapabilityCommands, ...args: string[]) => Promise<number>): void => {
    command.action(async () => {
      const { CapabilityCommands } = await import('./memory/capabilities.js');
      await finish(act(await CapabilityCommands.open(command.opts<Options>(), terminal), ...command.args));
    });
  };
  const withPayload = (command: Command): Command =>
    command
      .addOption(new Option('--payload <json>', 'what to run it on').conflicts('payloadFile'))
      .option('--payload-file <file>', 'the same from a file, or - for standard input');
  const withName = (command: Command): Command =>
    command.option('--by <name>', "who you are (default: git's user.name)");
  const withEngine = (command: Command): Command =>
    command
      .option('--engine <[role=]engine>', 'as for run; repeatable', listOf(String))
      .option('--model <[role=]model>', 'as for run; repeatable', listOf(String))
      .option('--budget <scope.unit=cap>', 'as for run; repeatable', listOf(String))
      .option('--no-sandbox', "let an engine's program run as you");

  on(sub(group, 'list', "list this repository's capabilities, and those that come with Forgegate"), (it) => it.list());
  on(sub(group, 'show <name> [version]', 'show its contract, lineage and source'), (it, name, number) =>
    it.show(name, number),
  );
  on(
    withEngine(withPayload(sub(group, 'request <intent>', 'find one by what it does, or have it built, and run it')))
      .option('--example <json>', 'a {"payload", "expect"} that a new one must pass; repeatable', listOf(String))
      .option('--new', 'have one built although there are near misses'),
    (it, intent) => it.request(intent, { mayBuild: true }),
  );
  on(withPayload(sub(group, 'run <name>', 'run one by its name or intent, and never call a model')), (it, name) =>
    it.request(name, { mayBuild: false }),
  );
  on(
    withEngine(withName(sub(group, 'submit <folder>', 'offer your own: NAME/run.js and NAME/capability.json'))),
    (it, folder) => it.submit(folder),
  );
  on(
    withName(sub(group, 'challenge <name> <file>', "add adversarial cases to someone else's candidate")),
    (it, name, file) => it.challenge(name, file),
  );
  on(
    withName(withPayload(sub(group, 'report <name>', 'reproduce a wrong result, and quarantine the version')))
      .addOption(new Option('--expect <json>', 'the right result').conflicts('refused'))
      .option('--refused', 'the payload should have been refused')
      .option('--reason <text>', 'why that is right'),
    (it, name) => it.report(name),
  );
  for (const kind of Object.keys(DECISIONS) as (keyof typeof DECISIONS)[]) {
    const [target, description] = DECISIONS[kind];
    on(
      sub(group, `${kind} <name> ${target}`, description).requiredOption('--reason <text>', 'kept with your signature'),
      (it, name, named) => it.decide({ kind, name, target: named }),
    );
  }
  on(sub(group, 'drift', 'replay every kept proof'), (it) => it.drift());
  on(
    sub(group, 'export <name>', 'write it as a signed package that is also a skill').option(
      '--out <folder>',
      'default: here',
    ),
    (it, name) => it.export(name),
  );
  on(sub(group, 'import <folder>', "check a package's signer, prove it, and put it in review"), (it, folder) =>
    it.import(folder),
  );
}

export function addLessonCommands(program: Command, terminal: Terminal, finish: Finish): void {
  const group = program.command('memory').description('the lessons of merged runs');
  const lessons = (): Promise<typeof import('./memory/lessons.js')> => import('./memory/lessons.js');
  const withBase = (usage: string, description: string): Command =>
    sub(group, usage, description).option('--base <ref>', 'the base branch (default: as for check)');
  withBase('list', "list the base branch's lessons, and whether each still holds").action(async (options) =>
    finish((await lessons()).listLessonsCommand(options, terminal)),
  );
  withBase('query [words...]', 'find the lessons that bear on some work, best first')
    .option('--path <path>', 'a file or folder of that work; repeatable', listOf(String))
    .option('--limit <number>', 'default: 8', wholeNumber(1))
    .action(async (words, options) => finish((await lessons()).queryLessonsCommand(words, options, terminal)));
  withBase('learn', 'write what merged runs teach into the working tree, for a pull request').action(async (options) =>
    finish((await lessons()).learnCommand(options, terminal)),
  );
  withBase('forget <id>', 'empty a lesson in the working tree, so that it is not proposed again').action(
    async (id, options) => finish((await lessons()).forgetCommand(id, options, terminal)),
  );
}
