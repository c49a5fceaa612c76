import { type Command, Option } from 'commander';
import { listOf, wholeNumber } from './option-parsers.js';
import type { Terminal } from './terminal.js';

export function addEvalCommands(
  program: Command,
  terminal: Terminal,
  finish: (result: Promise<number>) => Promise<void>,
): void {
  const withTasks = (command: Command): Command =>
    command
      .option('--no-sandbox', 'let commands run as you, where an agent could also read the hidden tests')
      .option('--json', 'print the result as JSON');
  const group = program
    .command('eval')
    .description('measure a pipeline against a single agent, with hidden tests')
    .addHelpText('after', '\n`forgegate eval run --help` lists the flags, which work without `run` too.');

  withTasks(
    group
      .command('run', { isDefault: true })
      .description('run the evaluation, or resume it (the default)')
      .allowExcessArguments(false)
      .option('--tasks <folder>', 'a task, or a folder of them; repeatable (default: the bundled ones)', listOf(String))
      .option('--only <glob>', 'take only the tasks of this name or kind; repeatable', listOf(String))
      .option('--skip <glob>', 'leave out the tasks of this name or kind; repeatable', listOf(String))
      .addOption(
        new Option('--validate', 'only prove, with no model, that each task tells right from wrong').conflicts([
          'engine',
          'model',
          'pipeline',
          'out',
        ]),
      )
      .option('--pipeline <name>', 'repeatable (default: full)', listOf(String))
      .option('--no-baseline', 'leave out the single agent')
      .option('--engine <[role=]engine>', 'builtin, claude-code, codex or command; repeatable', listOf(String))
      .option('--model <[role=]model>', 'as for run; repeatable', listOf(String))
      .option('--budget <scope.unit=cap>', 'as for run, with each trial as one run; repeatable', listOf(String))
      .option('--repeats <number>', 'how often each task is tried', wholeNumber(1, 100), 1)
      .option('--jobs <number>', 'how many trials run at once', wholeNumber(1, 64), 1)
      .option('--out <folder>', 'where the results are kept (default: forgegate-eval)')
      .option('--retry-failed', 'go on with the trials in which the engine failed'),
  ).action(async (options) =>
    finish(
      options.validate
        ? (await import('./eval/validate.js')).validateCommand(options, terminal)
        : (await import('./eval/run.js')).evalCommand(options, terminal),
    ),
  );

  withTasks(
    group
      .command('add')
      .description("make tasks from this repository's merged pull requests")
      .requiredOption('--tasks <folder>', 'where to write them')
      .option('--pr <number>', 'a merged pull request of origin; repeatable', listOf(wholeNumber(1)))
      .option('--commit <ref>', 'a merge or a squashed commit; repeatable', listOf(String))
      .option('--last <number>', 'the latest changes of the base branch that make a task', wholeNumber(1, 1000))
      .option('--base <ref>', 'the branch for --last (default: as for check)'),
  ).action(async (options) => finish((await import('./eval/add.js')).addCommand(options, terminal)));
}
