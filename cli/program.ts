import { Command, CommanderError, Option } from 'commander';
import { packageVersion } from '../forge/model/assets.js';
import { asForgeError } from '../forge/model/errors.js';
import { GATE_NAMES } from '../forge/model/rules.js';
import { EXIT_CODES, errorVerdict } from '../forge/model/verdict.js';
import { plainText } from '../forge/report/escape.js';
import { addAgentCommands } from './agent-commands.js';
import { addEvalCommands } from './eval-commands.js';
import { addCapabilityCommands, addLessonCommands } from './memory-commands.js';
import { actionReference, findingId, gateName, listOf, namedCommand, wholeNumber } from './option-parsers.js';
import { addRunCommands } from './run-commands.js';
import { printJson, type Terminal } from './terminal.js';

/** Runs one command line and gives its exit code, or `undefined` when it was interrupted. */
export async function runCli(args: readonly string[], terminal: Terminal): Promise<number | undefined> {
  let code = 0;
  const program = buildProgram(terminal, async (result) => {
    code = await result;
  });
  try {
    await program.parseAsync(args, { from: 'user' });
    return code;
  } catch (thrown) {
    if (terminal.signal.aborted) return undefined;
    if (thrown instanceof CommanderError && thrown.exitCode === 0) return 0;
    const { redact, secretValues } = await import('../forge/sandbox/secrets.js');
    const shown = (text: string): string => redact(text, secretValues(terminal.env));
    const { message, fix } =
      thrown instanceof CommanderError
        ? { message: thrown.message, fix: 'See `forgegate --help`.' }
        : asForgeError(thrown);
    const error = { message: shown(message), fix: shown(fix) };
    if (args[0] === 'check' && args.includes('--json'))
      printJson(terminal, errorVerdict(error, args.includes('--strict')));
    if (!(thrown instanceof CommanderError))
      terminal.err(`forgegate: ${plainText(error.message).trimEnd()}\n${plainText(error.fix)}\n`);
    if (terminal.env.FORGEGATE_DEBUG && thrown instanceof Error) terminal.err(shown(`${thrown.stack}\n`));
    return EXIT_CODES.error;
  }
}

/** Each command is loaded when it is asked for, so that none pays for another's libraries at start-up. */
function buildProgram(terminal: Terminal, finish: (result: Promise<number>) => Promise<void>): Command {
  const program = new Command('forgegate')
    .description("Makes a coding agent's pull request carry proof, and re-checks that proof.")
    .version(packageVersion())
    .addHelpText('after', '\nExit codes: 0 pass, 1 a gate failed or a run stopped, 2 could not decide.')
    .exitOverride()
    .configureOutput({ writeOut: terminal.out, writeErr: terminal.err });

  program
    .command('check')
    .description('judge the working tree against its base branch')
    .option('--base <ref>', 'the base branch (default: origin/HEAD, main or master)')
    .option('--head', 'judge the last commit, not the working tree')
    .option('--strict', 'make judgement calls block')
    .option('--gate <name>', `run only this gate; repeatable (${GATE_NAMES.join(', ')})`, listOf(gateName))
    .option('--waive <id>', 'waive a judgement call by its id; repeatable', listOf(findingId))
    .option('--check <name=command>', 'also require this command to succeed; repeatable', namedCommand)
    .option('--json', 'print the verdict as JSON')
    .option('--sarif <file>', 'also write the findings as SARIF')
    .option('--html [file]', 'also write the evidence as one page (default: in a temporary folder)')
    .action(async (options) => finish((await import('./check.js')).checkCommand(options, terminal)));

  addRunCommands(program, terminal, finish);
  addAgentCommands(program, terminal, finish);
  addEvalCommands(program, terminal, finish);
  addCapabilityCommands(program, terminal, finish);
  addLessonCommands(program, terminal, finish);

  const runs = program.command('runs').description('show the runs of this machine, and what they cost');
  runs
    .command('list', { isDefault: true })
    .description('list runs, the latest first')
    .option('--limit <number>', 'how many to list (default: 50)', wholeNumber(1))
    .option('--all', "every repository's runs, not only this one's")
    .option('--json', 'print them as JSON')
    .action(async (options) => finish((await import('./runs.js')).listRunsCommand(options, terminal)));
  runs
    .command('show')
    .description("show a run's stages, decisions and cost for each role and model")
    .argument('[run]', "a run's number, name or branch (default: the latest)")
    .option('--events', 'also show every event')
    .option('--html [file]', 'also write its evidence as one page (default: in a temporary folder)')
    .option('--json', 'print it as JSON')
    .action(async (run, options) => finish((await import('./runs.js')).showRunCommand(run, options, terminal)));

  program
    .command('rules')
    .description("read the policy's rules by path")
    .command('explain')
    .description('show which rules apply to a path, and which roles may write it')
    .argument('<path>')
    .option('--base <ref>', "read this branch's policy, not the working tree's")
    .option('--json', 'print it as JSON')
    .action(async (path, options) => finish((await import('./rules.js')).explainCommand(path, options, terminal)));

  program
    .command('doctor')
    .description('check git, the sandbox, the keys, the model and the test command')
    .option('--engine <[role=]engine>', 'as for run; repeatable', listOf(String))
    .option('--model <[role=]model>', 'as for run; repeatable', listOf(String))
    .option('--json', 'print the result as JSON')
    .action(async (options) => finish((await import('./doctor.js')).doctorCommand(options, terminal)));

  program
    .command('demo')
    .description('see the whole story on a bundled project, with no key or network')
    .option('--dir <folder>', 'where to leave the repository (default: a new temporary folder)')
    .option('--web', 'show it in Mission Control, in a browser')
    .addOption(new Option('--memory', "show a capability's life cycle instead").conflicts(['web', 'port']))
    .addOption(
      new Option('--port <number>', 'for --web (default: any free one)')
        .argParser(wholeNumber(0, 65_535))
        .implies({ web: true }),
    )
    .action(async (options) =>
      finish(
        options.web
          ? (await import('./demo/web.js')).webDemoCommand(options, terminal)
          : options.memory
            ? (await import('./demo/memory.js')).memoryDemoCommand(options, terminal)
            : (await import('./demo/demo.js')).demoCommand(options, terminal),
      ),
    );

  program
    .command('serve')
    .description('run the GitHub App')
    .option('--port <number>', 'default: PORT, or 3000', wholeNumber(0))
    .option('--host <address>', 'default: HOST, or 127.0.0.1')
    .option('--data-dir <folder>', 'where the database and the credentials are kept')
    .option('--no-sandbox', "let runs' commands read this server's files and secrets")
    .option('--no-worker', 'only receive webhooks, for `forgegate worker` to work on (needs DATABASE_URL)')
    .action(async (options) => finish((await import('./serve.js')).serveCommand(options, terminal)));

  program
    .command('worker')
    .description("do the App's work beside `serve`, through DATABASE_URL")
    .option('--port <number>', 'for health and metrics (default: PORT, or any free one)', wholeNumber(0))
    .option('--host <address>', 'default: HOST, or 127.0.0.1')
    .option('--data-dir <folder>', 'where cached clones and the credentials are kept')
    .option('--no-sandbox', "let runs' commands read this server's files and secrets")
    .action(async (options) => finish((await import('./serve.js')).workerCommand(options, terminal)));

  program
    .command('init')
    .description('write the policy, the public keys and the workflows')
    .option('--action <owner/repo@ref>', 'where the workflows find the Action', actionReference)
    .option('--no-server', 'run the pipeline in GitHub Actions, in place of the App')
    .option('--personal', 'also list your own key, which signs runs that are played by hand')
    .action(async (options) => finish((await import('./init.js')).initCommand(options, terminal)));

  program
    .command('verify')
    .description("check merged runs' chains offline, and say which attested files are unchanged")
    .argument('[run]', "a run's number or folder name (default: all)")
    .option('--base <ref>', 'the branch whose policy lists the keys (default: as for check)')
    .option('--json', 'print the result as JSON')
    .action(async (run, options) => finish((await import('./verify.js')).verifyCommand(run, options, terminal)));

  program
    .command('inspect')
    .description('show what Forgegate reads from a test report, a spec or a ledger')
    .argument('<file>')
    .option('--json', 'print it as JSON')
    .action(async (file, options) => finish((await import('./inspect.js')).inspectCommand(file, options, terminal)));
  return program;
}
