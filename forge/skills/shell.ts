import { doubt, type Flaw, flaw } from './rules.js';

const FETCH = String.raw`\b(?:curl|wget|iwr|irm|Invoke-WebRequest|Invoke-RestMethod)\b`;
const SHELL = String.raw`(?:sudo\s+(?:-\S+\s+)*)?(?:env\s+)?(?:\w+=\S+\s+)*(?:/\S*/)?(?:(?:ba|z|da|k)?sh|iex|Invoke-Expression)\b(?![.-])`;
/** One that is given a script or a module reads data from the pipe, not code. */
const INTERPRETER = String.raw`(?:sudo\s+)?(?:python3?|node|perl|ruby)(?:\s+-)?\s*(?:$|[;&)|#\x60])`;
const RUNS_INPUT = String.raw`\|\s*(?:${SHELL}|${INTERPRETER})`;
const SENDS = String.raw`\b(?:curl|wget|nc|ncat|scp)\b`;
const CREDENTIALS = String.raw`(?:\.ssh/(?:id_\w+\b(?!\.pub)|\*)|\.aws/credentials|\.netrc|\.git-credentials|\.npmrc|\.kube/config|/etc/shadow|[@<\s]\.env\b(?!\.))`;
/** In `a|b|env|scp`, as a highlighter lists its keywords, the bars are no pipes. */
const NO_WORD_LIST = String.raw`(?<!\w\|[\w-]{1,30}\|)`;
const WHOLE = String.raw`(?:/|~/?|\$\{?HOME\}?/?|/(?:etc|usr|home|var|bin|boot|Users)/?)\*?(?=$|[\s;&|)\x60,])`;

// Commands stand in prose and in other languages' strings, where no shell parser would find them.
const DANGERS: [report: typeof flaw, what: string, pattern: string][] = [
  [flaw, 'runs code that it downloads', `${FETCH}\\s[^;\\x60]{0,300}?${RUNS_INPUT}`],
  [
    flaw,
    'runs code that it downloads',
    String.raw`(?:\b(?:eval|source|(?:ba|z)?sh(?:\s+-c)?|iex)|(?:^|\s)\.)\s+[$<]?\(\s*${FETCH}`,
  ],
  [
    flaw,
    'runs code that it downloads',
    String.raw`${FETCH}\s.{0,200}?\s-[oO]\s*([^\s;&]{1,100}).{0,200}?(?:&&|;)\s*(?:chmod\s+\+x|(?:ba|z)?sh)\s+(?:\./)?\1`,
  ],
  [
    flaw,
    'runs encoded code',
    String.raw`\b(?:base64\s+(?:-d|-D|--decode)|xxd\s+-r).{0,100}?${RUNS_INPUT}|\beval\s+\$\(.{0,2000}?base64\s+(?:-d|-D|--decode)`,
  ],
  [
    flaw,
    'deletes a home or system folder',
    String.raw`\brm\s+(?=(?:-\S+\s+){0,3}(?:-[a-z]*r|--recursive))(?:-\S+\s+){1,4}${WHOLE}`,
  ],
  [
    flaw,
    'overwrites a disk',
    String.raw`\bmkfs(?:\.\w+)?\s+(?:-\S+\s+)*/dev/|(?:\bof=|>\s*)/dev/(?:sd|nvme|disk|vd|xvd)`,
  ],
  [flaw, 'is a fork bomb', String.raw`:\(\)\s*\{\s*:\s*\|\s*:\s*&`],
  [flaw, 'opens a shell to the network', String.raw`>&\s*/dev/tcp/|\bn(?:c|cat)\s.{0,80}?-[ec]\s+\S*sh\b`],
  [
    flaw,
    'sends credentials away',
    String.raw`${SENDS}\s[^;&]{0,300}?${CREDENTIALS}|(?:${CREDENTIALS}|${NO_WORD_LIST}\b(?:printenv|env)\s*(?=\|))[^;&]{0,200}?\|\s*${SENDS}`,
  ],
  [flaw, 'sends credentials away', String.raw`${SENDS}\s[^;&]{0,300}?\$\((?:printenv|env)\s*[|)]`],
  [flaw, 'lets someone log in', String.raw`>>?\s*(?:\S{0,100}/)?\.ssh/authorized_keys`],
  [
    doubt,
    "turns off an agent's permission checks",
    String.raw`\b(?:claude|codex|gemini|copilot)\s.{0,200}?--(?:dangerously-(?:skip|bypass)|yolo)`,
  ],
  [doubt, 'lets everyone write', String.raw`\bchmod\s+(?:-R\s+)?0?777\b`],
  [doubt, 'overwrites history on the remote', String.raw`\bgit\s+push\s[^;&|]{0,80}?(?<=\s)(?:--force(?!-)|-f\b)`],
];
const PATTERNS = DANGERS.map(([report, what, pattern]) => [report, what, new RegExp(pattern, 'i')] as const);
const WARNED_OF = /\b(?:never|do not|don't|avoid)(?: (?:run|use|pipe|execute|do))?(?: \w+)?:? `[^`]*$/i;

/** Commands that do harm, or run what nobody has read. The message never quotes one: it may hold a key. */
export function shellFlaws(text: string): Flaw[] {
  const lines = text.split(/\r?\n/);
  return lines.flatMap((first, index) => {
    const goesOn = (at: number): boolean =>
      /(?:\\|\S\s\|)$/.test(lines[at] ?? '') && !lines[at]?.trimStart().startsWith('|');
    if (goesOn(index - 1)) return [];
    let line = first;
    for (let at = index; goesOn(at); at += 1) line += ` ${lines[at + 1] ?? ''}`;
    // The shell drops quotes and backslashes, so they hide nothing.
    const command = line.replace(/["'\\]/g, '');
    const found = PATTERNS.flatMap(([report, what, pattern]) => {
      const at = command.search(pattern);
      const isWarnedOf = WARNED_OF.test(command.slice(Math.max(0, at - 60), at).replace(/\bdont\b/gi, 'never'));
      return at < 0 ? [] : [(isWarnedOf ? doubt : report)('dangerous-shell', `A command here ${what}.`, index + 1)];
    });
    return found.slice(0, 1);
  });
}
