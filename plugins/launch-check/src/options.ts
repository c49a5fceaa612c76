import { Command, InvalidArgumentError } from 'commander';
import type { Request } from './inspect.js';
import { isLoopback } from './net/client.js';
import { CAP, RULES } from './rules.js';
import { DATABASE_KINDS, type Database } from './security/databases.js';

export interface Options extends Request {
  ignore: string[];
  timeout: number;
  json?: boolean;
  html?: string;
}

function address(value: string): URL {
  const hasScheme = /^[a-z]+:\/\//i.test(value);
  const url = URL.parse(hasScheme ? value : `https://${value}`);
  if (url === null || !/^https?:$/.test(url.protocol) || url.username || url.password)
    throw new InvalidArgumentError('Expected an http:// or https:// address with no login in it.');
  return Object.assign(url, { hash: '' }, !hasScheme && isLoopback(url) && { protocol: 'http:' });
}

function between(least: number, most: number): (value: string) => number {
  return (value) => {
    if (/^\d+$/.test(value) && Number(value) >= least && Number(value) <= most) return Number(value);
    throw new InvalidArgumentError(`Expected a whole number from ${least} to ${most}.`);
  };
}

function listOf<T>(parse: (value: string) => T): (value: string, earlier?: T[]) => T[] {
  return (value, earlier = []) => [...earlier, parse(value)];
}

function database(value: string): Database {
  const kind = DATABASE_KINDS.find((each) => value.startsWith(`${each}=`));
  if (kind === undefined)
    throw new InvalidArgumentError(`Expected KIND=URL, where KIND is ${DATABASE_KINDS.join(', ')}.`);
  return { kind, url: address(value.slice(kind.length + 1)).href.replace(/\/$/, '') };
}

function ignorable(value: string): string {
  if (CAP.rules.includes(value))
    throw new InvalidArgumentError('That would hide the next leak too. Ignore one finding, by its id.');
  if (Object.hasOwn(RULES, value) || /^[0-9a-f]{8}$/.test(value)) return value;
  throw new InvalidArgumentError("Expected a rule such as search/llms-txt, or a finding's id.");
}

/** Throws a CommanderError once it has printed the help or the mistake. */
export function readOptions(args: readonly string[]): Options {
  const origins = listOf((value) => address(value).origin);
  const command: Command = new Command('launch-check')
    .description(
      'Scores a site for security, phones, search and speed. Exit 0: ready. 1: not ready. 2: could not decide.',
    )
    .argument('<url>', 'a site of your own', address)
    .option('--repo <folder>', 'also look for keys and env files in this git checkout')
    .option('--probe-database', "I own the site's Supabase or Firebase database: see whether anyone can read it")
    .option('--database <kind=url>', 'probe this one, in place of those that are found; repeatable', listOf(database))
    .option('--table <name>', 'also probe this Supabase table; repeatable', listOf(String))
    .option('--allow-origin <url>', 'also load from this origin, such as your CDN; repeatable', origins)
    .option('--skip-origin <url>', 'the site does not depend on this origin, such as analytics; repeatable', origins)
    .option(
      '--header <name: value>',
      "send this to the site's origin, for a protected preview; repeatable",
      listOf(String),
    )
    .option('--ignore <rule or id>', 'leave this out of the score and the verdict; repeatable', listOf(ignorable))
    .option('--pages <number>', 'how many pages to read', between(1, 50), 10)
    .option('--timeout <seconds>', 'for the whole check', between(1, 3600), 120)
    .option('--browser <path>', 'default: the Chrome, Chromium or Edge that is installed')
    .option('--no-browser', 'run only what needs none')
    .option('--no-sandbox', "turn off the browser's sandbox, where the system has none to give")
    .option('--json', 'print the report as JSON')
    .option('--html <file>', 'also write it as one page, with the screenshot')
    .exitOverride()
    .parse(args, { from: 'user' });
  const { header = [], ...given } = command.opts<
    Omit<Partial<Options>, 'headers'> & Pick<Options, 'pages' | 'timeout' | 'sandbox'> & { header?: string[] }
  >();
  if (given.database && !given.probeDatabase)
    command.error('error: --database needs --probe-database, by which you say that it is yours.');
  // Not by commander's parser, whose error would print the value.
  const pairs = header.map(
    (line) =>
      /^([\w-]+):\s*([ -~]+)$/.exec(line) ?? command.error("error: --header needs 'NAME: VALUE', in plain characters."),
  );
  const headers = Object.fromEntries(pairs.map(([, name = '', value = '']) => [name.toLowerCase(), value]));
  return {
    allowOrigin: [],
    skipOrigin: [],
    database: [],
    table: [],
    ignore: [],
    ...given,
    headers,
    url: command.processedArgs[0] as URL,
  };
}
