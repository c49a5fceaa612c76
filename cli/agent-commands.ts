import type { Command } from 'commander';
import { listOf, skillRule, wholeNumber } from './option-parsers.js';
import type { Terminal } from './terminal.js';

const ALLOW = "show this rule's findings as notes, once you have read them; repeatable";

type Finish = (result: Promise<number>) => Promise<void>;

/** The commands that bring the gates into a coding agent. */
export function addAgentCommands(program: Command, terminal: Terminal, finish: Finish): void {
  program
    .command('spec')
    .description('write a spec by hand')
    .command('init')
    .description('start the criteria and tasks of a change')
    .argument('<title>', 'what the change is, in a few words')
    .option('--issue <number>', 'the issue that it is for', wholeNumber(1))
    .option('--json', 'print the result as JSON')
    .action(async (title, options) => finish((await import('./spec.js')).specInitCommand(title, options, terminal)));

  program
    .command('review')
    .description("mark each of a review's findings as proven, traced or unsupported")
    .argument('<file>', 'the review, in Markdown')
    .option('--base <ref>', 'the base branch (default: as for check)')
    .option('--json', 'print the result as JSON')
    .action(async (file, options) => finish((await import('./review.js')).reviewCommand(file, options, terminal)));

  const hooks = program.command('hooks').description("hold an agent's turn, or a push, until the tests pass");
  addSetup(hooks, 'hooks', terminal, finish);

  const mcp = program.command('mcp').description('serve the gates over MCP, or register that server with agents');
  mcp
    .command('serve', { isDefault: true })
    .description('serve on standard input and output')
    .action(async () => finish((await import('./mcp.js')).mcpCommand(terminal)));
  addSetup(mcp, 'mcp', terminal, finish);

  const skills = program.command('skills').description("pre-flight and pack anyone's skills and plugins");
  skills
    .command('check')
    .description('look for invalid manifests, dead references, secrets, hidden text and dangerous commands')
    .argument('[paths...]', 'skills, plugins, or folders that hold them (default: here)')
    .option('--strict', 'make warnings fail it too')
    .option('--allow <rule>', ALLOW, listOf(skillRule))
    .option('--json', 'print the result as JSON')
    .action(async (paths, options) =>
      finish((await import('./skills.js')).checkSkillsCommand(paths, options, terminal)),
    );
  skills
    .command('pack')
    .description('check each skill or plugin, and write it as a reproducible zip')
    .argument('[paths...]', 'as for check')
    .option('--out <folder>', 'where the zips go', 'dist')
    .option('--allow <rule>', ALLOW, listOf(skillRule))
    .option('--json', 'print the result as JSON')
    .action(async (paths, options) =>
      finish((await import('./skills.js')).packSkillsCommand(paths, options, terminal)),
    );
}

function addSetup(parent: Command, what: 'hooks' | 'mcp', terminal: Terminal, finish: Finish): void {
  const agents = `claude, codex, cursor, gemini, copilot${what === 'hooks' ? ', git' : ''}`;
  for (const isInstall of [true, false]) {
    const command = parent
      .command(isInstall ? 'install' : 'uninstall')
      .description(`show a plan, then ${isInstall ? 'add it to' : 'take it out of'} agents' settings`)
      .argument('[agents...]', `any of ${agents} (default: ${isInstall ? 'the agents that are found' : 'all'})`)
      .option('--user', "your own settings, for every project, in place of this project's")
      .option('-y, --yes', 'do not ask')
      .option('--dry-run', 'only show the plan');
    if (isInstall && what === 'hooks')
      command.option(
        '--seconds <number>',
        'how long the agent waits for the tests (default: 600)',
        wholeNumber(5, 86_400),
      );
    command.action(async (named, options) =>
      finish((await import('./setup/command.js')).setupCommand({ what, isInstall, named }, options, terminal)),
    );
  }
}
