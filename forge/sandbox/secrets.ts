import { BASE64_RUN, base64Of, spellingsOf, withoutFragments, withoutStubs } from './secret-spellings.js';

export type Environment = Readonly<Record<string, string | undefined>>;

/** Whole words only, so that GIT_AUTHOR_NAME, FORGEGATE_MAX_TOKENS and PWD are no secrets. */
const SECRET_WORD = /(^|[_:.-])(KEY|PASS|PAT|AUTH|AUTHORIZATION|COOKIE|DSN|JWT|SECRETS?|CREDENTIALS?|CREDS)([_:.-]|$)/i;
const SECRET_ENDING =
  /(TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|(API|ACCESS|PRIVATE)[_-]?KEYS?|_PWD|WEBHOOK(_PROXY)?_URL|CONNECTION_?STRING|OTLP_(\w+_)?HEADERS)([_:.-]|$)/i;

/** `%20`, `\n` and a colour code end in a letter or digit, and yet a new word starts after them. */
const WORD_START = String.raw`(?:\b|(?<=%[0-9A-Fa-f]{2}|\\[nrt]|\[[\d;]{0,16}m))`;

function atWordStart(shapes: readonly RegExp[]): RegExp {
  return new RegExp(`${WORD_START}(?:${shapes.map(({ source }) => source).join('|')})`, 'g');
}

const TOKEN_SHAPES: readonly RegExp[] = [
  // A key that was cut short is still a secret, so the closing line is optional.
  /-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY-----(?:[A-Za-z0-9+/=\s]|\\[nr])*(?:-----END [A-Z0-9 ]{0,30}PRIVATE KEY-----)?/g,
  // An installation token may be a JWT, with dots. In Markdown an underscore may have been escaped.
  /ghs\\?_(?:[\w.-]|\\_){8,}/g,
  /gh[pour]\\?_[A-Za-z0-9]{30,}/g,
  /github\\?_pat\\?_(?:\w|\\_){30,}/g,
  atWordStart([
    /glpat-[\w-]{20,}/,
    /npm\\?_[A-Za-z0-9]{36}\b/,
    /pypi-Ag[\w-]{50,}/,
    /(?<!-)sk-(?:(?:ant|proj|or|svcacct|admin)-(?:[\w-]|\\_){16,}|[A-Za-z0-9]{32,})/,
    /nvapi-(?:[\w-]|\\_){20,}/,
    /hf\\?_[A-Za-z0-9]{30,}/,
    /AIza(?:[\w-]|\\_){35}/,
    /(?:AKIA|ASIA)[A-Z0-9]{16}\b/,
    /xox[abeprs]-[\w-]{10,}/,
    /[sr]k\\?_live\\?_[A-Za-z0-9]{16,}/,
    /(?<!-)eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}/,
  ]),
];
/** One of those that `clip` left too short for its shape. */
const CLIPPED_TOKEN =
  /\b(?:gh[pousr]_|github_pat_|glpat-|npm_(?![a-z_]+…)|pypi-Ag|sk-(?:ant|proj|or|svcacct|admin)-|nvapi-|AIza|AKIA|xox[abeprs]-)[\w-]{8,64}(?=…)/g;

const URL_PASSWORD = /(:\/\/[^\s/:@]{0,256}:)([^\s/]{1,1024})@/g;
/** Narrower, for running text: in `"http://host:80","a@b"` there is no password. */
const URL_PASSWORD_IN_TEXT = /(:\/\/[^\s/:@"']{0,256}:)[^\s/"'?#]{1,1024}@/g;
/** A user name alone can be a token, but not in `ssh://git@host`. */
const HTTP_USER = /https?:\/\/([^\s/:@]{1,1024})@/gi;
const SECRET_PARAMETER = /[?&;](?:password|pwd|secret|sig|(?:access_|auth_?)?token|(?:api_?)?key)=([^\s&;]+)/gi;
/** In running text these must be long and hold a digit, so that `?key=name` and `Bearer YOUR_TOKEN` stay. */
const CREDENTIALS_IN_TEXT: readonly RegExp[] = [
  /(https?:\/\/)(?=[\w%.-]{0,64}\d)[\w%.-]{20,1024}(?=(?::[^\s/@]{0,64})?@)/gi,
  /([?&;](?:password|pwd|secret|sig|(?:access_|auth_?)?token|(?:api_?)?key)=)(?=[\w%.+/-]{0,64}\d)[\w%.+/=-]{16,}/gi,
  /(authorization["']?: ?["']?(?:basic|bearer|token) )(?=[\w.+/-]{0,64}\d)[\w.+/=-]{16,}/gi,
];

/** Shorter values, such as `true` or `postgres`, are ordinary words; redacting them would mangle honest text. */
const SHORTEST_SECRET = 9;
const SHORTEST_ENCODED_TOKEN = 40;
const REDACTED = '[redacted]';

function isSecretName(name: string): boolean {
  return SECRET_WORD.test(name) || SECRET_ENDING.test(name);
}

function secretsWithin(value: string): string[] {
  const patterns = [...TOKEN_SHAPES, URL_PASSWORD, HTTP_USER, SECRET_PARAMETER];
  return patterns.flatMap((pattern) => [...value.matchAll(pattern)].map((match) => match.at(-1) ?? match[0]));
}

/** Whether a variable or setting is a secret, by its name or by the shape of its value. */
export function isSecret(name: string, value: string): boolean {
  return isSecretName(name) || secretsWithin(value).length > 0;
}

export function withoutUrlCredentials(url: string): string {
  return url.replace(/^(\w+:\/\/)?[^\s/]*@/, '$1');
}

/** SSH_AUTH_SOCK and PRIVATE_KEY_PATH say where a secret is. They are withheld, but there is nothing to redact. */
function isLocation(value: string): boolean {
  return /^(~|\.{1,2})?\/[\w@. /-]*$/.test(value) && !/^\/[A-Za-z0-9/]{30,}$/.test(value);
}

/** The values in `env` that must never reach a log, a commit or a model. */
export function secretValues(env: Environment): string[] {
  const values = Object.entries(env).flatMap(([name, value = '']) => {
    const whole = isSecretName(name) && !isLocation(value) ? [value.trim()] : [];
    return [...whole, ...secretsWithin(value)];
  });
  return [...new Set(values)].filter((value) => value.length >= SHORTEST_SECRET);
}

/** Hides the given values, also encoded. Only a whole value counts, so text that this changes does hold a secret. */
export function redactValues(text: string, secrets: readonly string[]): string {
  const values = secrets.filter((secret) => secret.trim() !== '');
  // The longest goes first, or a secret that holds another would be left half visible.
  const spellings = [...new Set(values.flatMap(spellingsOf))].sort((a, b) => b.length - a.length);
  const hidden = spellings.reduce((result, spelling) => result.replaceAll(spelling, REDACTED), text);
  const unwrapped = hidden.replace(/\r?\n/g, '');
  const encoded = values.flatMap(base64Of).filter((spelling) => unwrapped.includes(spelling));
  if (encoded.length === 0) return hidden;
  return hidden.replace(BASE64_RUN, (run) => {
    const whole = run.replace(/\s/g, '');
    return encoded.some((spelling) => whole.includes(spelling)) ? REDACTED : run;
  });
}

/** Hides the given values and what a cut left of them, credentials in URLs and headers, and well-known tokens. */
export function redact(text: string, secrets: readonly string[]): string {
  let hidden = redactValues(text, secrets);
  for (const shape of [...TOKEN_SHAPES, CLIPPED_TOKEN]) hidden = hidden.replace(shape, REDACTED);
  hidden = withoutFragments(withoutStubs(hidden, secrets, REDACTED), secrets, REDACTED);
  hidden = hidden.replace(BASE64_RUN, (run) => (encodesToken(run) ? REDACTED : run));
  for (const credential of CREDENTIALS_IN_TEXT) hidden = hidden.replace(credential, `$1${REDACTED}`);
  return hidden.replace(URL_PASSWORD_IN_TEXT, `$1${REDACTED}@`);
}

/** Git sends an installation token, which no list of ours holds, as the base64 of `x-access-token:TOKEN`. */
function encodesToken(run: string): boolean {
  if (run.length < SHORTEST_ENCODED_TOKEN) return false;
  const decoded = Buffer.from(run, 'base64').toString('latin1');
  return TOKEN_SHAPES.some((shape) => decoded.search(shape) !== -1);
}
