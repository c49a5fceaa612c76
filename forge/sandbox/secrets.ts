export type Environment = Readonly<Record<string, string | undefined>>;

/** Whole words only, so that GIT_AUTHOR_NAME, FORGEGATE_MAX_TOKENS and PWD are no secrets. */
const SECRET_WORD = /(^|[_:.-])(KEY|PASS|PAT|AUTH|AUTHORIZATION|COOKIE|DSN|JWT|SECRETS?|CREDENTIALS?|CREDS)([_:.-]|$)/i;
const SECRET_ENDING =
  /(TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|(API|ACCESS|PRIVATE)[_-]?KEYS?|_PWD|WEBHOOK(_PROXY)?_URL|CONNECTION_?STRING)([_:.-]|$)/i;

const TOKEN_SHAPES: readonly RegExp[] = [
  // A key that was cut short is still a secret, so the closing line is optional.
  /-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY-----(?:[A-Za-z0-9+/=\s]|\\[nr])*(?:-----END [A-Z0-9 ]{0,30}PRIVATE KEY-----)?/g,
  // An installation token may be a JWT, with dots.
  /ghs_[\w.-]{8,}/g,
  /gh[pour]_[A-Za-z0-9]{30,}/g,
  /github_pat_\w{30,}/g,
  /\bglpat-[\w-]{20,}/g,
  /\bnpm_[A-Za-z0-9]{36}\b/g,
  /\bpypi-Ag[\w-]{50,}/g,
  /(?<![\w-])sk-(?:(?:ant|proj|or|svcacct|admin)-[\w-]{16,}|[A-Za-z0-9]{32,})/g,
  /\bnvapi-[\w-]{20,}/g,
  /\bhf_[A-Za-z0-9]{30,}/g,
  /\bAIza[\w-]{35}/g,
  /\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/g,
  /\bxox[abeprs]-[\w-]{10,}/g,
  /\b[sr]k_live_[A-Za-z0-9]{16,}/g,
  /(?<![\w-])eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}/g,
];

const URL_PASSWORD = /(:\/\/[^\s/:@]{0,256}:)([^\s/]{1,1024})@/g;
/** Narrower, for running text: in `"http://host:80","a@b"` there is no password. */
const URL_PASSWORD_IN_TEXT = /(:\/\/[^\s/:@"']{0,256}:)[^\s/"'?#]{1,1024}@/g;
/** A user name alone can be a token, but not in `ssh://git@host`. */
const HTTP_USER = /https?:\/\/([^\s/:@]{1,1024})@/gi;
const SECRET_PARAMETER = /[?&;](?:password|pwd|secret|sig|(?:access_|auth_?)?token|(?:api_?)?key)=([^\s&;]+)/gi;

/** Shorter values, such as `true` or `postgres`, are ordinary words; redacting them would mangle honest text. */
const SHORTEST_SECRET = 9;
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

/** Hides the given values, also as they look inside JSON or a URL. */
export function redactValues(text: string, secrets: readonly string[]): string {
  const spellings = secrets
    .filter((secret) => secret.trim() !== '')
    .flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret)])
    // The longest goes first, or a secret that holds another would be left half visible.
    .sort((a, b) => b.length - a.length);
  return [...new Set(spellings)].reduce((result, spelling) => result.replaceAll(spelling, REDACTED), text);
}

/** Hides the given values, passwords in URLs, and anything shaped like a well-known token. */
export function redact(text: string, secrets: readonly string[]): string {
  const hidden = TOKEN_SHAPES.reduce((result, shape) => result.replace(shape, REDACTED), redactValues(text, secrets));
  return hidden.replace(URL_PASSWORD_IN_TEXT, `$1${REDACTED}@`);
}
