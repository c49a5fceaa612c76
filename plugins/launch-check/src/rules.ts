export const AREAS = ['security', 'phone', 'search', 'speed'] as const;
export type Area = (typeof AREAS)[number];
/** Only an error keeps a site from being ready. */
export type Severity = 'error' | 'warning' | 'note';

/** Each rule's weight, what it says, and its fix. Within a severity, the earlier ones are to be fixed first. */
export const RULES = {
  'security/leaked-key': [
    'error',
    'A secret key is exposed',
    'Revoke it at its provider now, since removing it is not enough. Keep the new key in a server-side variable with no VITE_ or NEXT_PUBLIC_ prefix, and call the provider from a server route.',
  ],
  'security/open-database': [
    'error',
    'Anyone can read the database',
    "In Supabase, enable row level security on the table and add a policy for each row's owner. In Firebase, make the rules require request.auth. If this data is meant to be public, ignore this finding by its id.",
  ],
  'security/exposed-file': [
    'error',
    'A private file is served',
    'Publish only the build folder, and change every secret that the file or the history held.',
  ],
  'security/committed-env': [
    'error',
    'An env file is committed',
    'Run `git rm --cached` on it, add it to .gitignore, and change every secret in it, since the history keeps them.',
  ],
  'security/no-https': [
    'error',
    'The site is served without HTTPS',
    'Turn on HTTPS at your host, and redirect every http:// request to it.',
  ],
  'security/no-redirect': [
    'error',
    'Plain HTTP is not sent to HTTPS',
    'Answer every http:// request with a 301 or 308 to the same path on https://.',
  ],
  'security/mixed-content': [
    'error',
    'Content is loaded or sent over plain HTTP',
    'Change these addresses to https://, or serve the files yourself.',
  ],
  'security/session-cookie': [
    'error',
    'A session cookie can be stolen',
    'Set it with HttpOnly, Secure and SameSite=Lax.',
  ],
  'security/cookie': ['warning', 'A cookie lacks a flag', 'Set it with Secure and SameSite=Lax.'],
  'security/hsts': [
    'warning',
    'Browsers are not told to keep to HTTPS',
    'Send `Strict-Transport-Security: max-age=31536000`.',
  ],
  'security/no-csp': [
    'warning',
    'No Content-Security-Policy is enforced',
    "Send one, starting from `default-src 'self'; object-src 'none'; base-uri 'self'`, and add the origins that the console then names.",
  ],
  'security/weak-csp': [
    'warning',
    'The Content-Security-Policy would not stop an injected script',
    "Limit script-src to 'self', named origins, nonces or hashes.",
  ],
  'security/framing': [
    'warning',
    'Any site can put the page in a frame',
    "Add `frame-ancestors 'self'` to the Content-Security-Policy header.",
  ],
  'security/source-map': [
    'note',
    'Source maps publish your source',
    'Unless you mean to, leave the .map files out of the deployment.',
  ],

  'phone/viewport': [
    'error',
    'The page is not laid out for a phone',
    'Put <meta name="viewport" content="width=device-width, initial-scale=1"> in the head.',
  ],
  'phone/overflow': [
    'error',
    'The page scrolls sideways',
    'Give these elements max-width: 100%, let them wrap, or put them in a box with overflow-x: auto.',
  ],
  'phone/overlap': [
    'warning',
    'Text lies on other text',
    'Replace the absolute positions or negative margins with normal flow at this width.',
  ],
  'phone/clipped': [
    'warning',
    'Text is cut off',
    'Let the box grow or the text wrap, in place of a fixed size with overflow: hidden.',
  ],
  'phone/tap-size': [
    'warning',
    'A control is too small to tap',
    'Make it at least 24 by 24 px, and 44 if you can, with padding or min-width and min-height.',
  ],
  'phone/contrast': [
    'warning',
    'Text is too faint',
    'Change the text or its background until the contrast is 4.5 to 1, or 3 to 1 for large text.',
  ],
  'phone/layout-shift': [
    'warning',
    'The page jumps as it loads',
    'Give images a width and a height, and keep room for whatever is added later.',
  ],
  'phone/zoom': ['warning', 'Zooming is turned off', 'Take user-scalable and maximum-scale out of the viewport tag.'],

  'search/blocked': [
    'error',
    'Search engines are kept out',
    'Remove the Disallow rule or the noindex before the launch. On a preview, use --ignore search/blocked.',
  ],
  'search/broken-link': ['error', 'A link or a file is broken', 'Correct the address, or add what is missing.'],
  'search/needs-scripts': [
    'warning',
    'The content is missing without scripts',
    'Prerender or server-render public pages. Most AI crawlers and link previews run no script.',
  ],
  'search/title': [
    'warning',
    'A title is missing, a default, too long or repeated',
    'Give each page a <title> of its own, of up to 70 characters.',
  ],
  'search/description': [
    'warning',
    'A description is missing or repeated',
    'Give each page a <meta name="description"> of its own, of a sentence or two.',
  ],
  'search/answer-bots': [
    'warning',
    'AI assistants are kept from citing the site',
    'Allow these agents in robots.txt. They are not the ones that collect training data.',
  ],
  'search/canonical': [
    'warning',
    'The canonical address is missing or wrong',
    'Give each page one <link rel="canonical"> with its own full https:// address.',
  ],
  'search/headings': [
    'warning',
    'The headings give no outline',
    'Use one <h1> on each page, and skip no level below it.',
  ],
  'search/social': [
    'warning',
    'A shared link gets no preview',
    'Add og:title, og:description and an og:image with a full address, as meta tags in the HTML.',
  ],
  'search/sitemap': [
    'warning',
    'There is no usable sitemap',
    'Serve /sitemap.xml with the full address of each public page, and name it in robots.txt.',
  ],
  'search/bad-structured-data': [
    'warning',
    'Structured data cannot be read',
    'Make each application/ld+json script valid JSON with @context and @type.',
  ],
  'search/robots': [
    'note',
    'There is no robots.txt',
    'Serve /robots.txt as plain text, with `User-agent: *`, `Allow: /` and a `Sitemap:` line.',
  ],
  'search/structured-data': [
    'note',
    'There is no structured data',
    'Add an application/ld+json script that describes the WebSite or the Organization.',
  ],
  'search/llms-txt': [
    'note',
    'There is no usable llms.txt',
    'Serve /llms.txt as Markdown: a # title, a short summary, and links to the main pages.',
  ],

  'speed/script-error': [
    'error',
    'A script throws while the page loads',
    'Open the page with the console showing, and mend the first error.',
  ],
  'speed/console': ['warning', 'The console shows errors', 'Mend what they report.'],
  'speed/weight': [
    'warning',
    'The page is heavy',
    'Resize images and serve them as WebP or AVIF, and load large scripts only where they are needed.',
  ],
  'speed/load-time': [
    'warning',
    'The page loads slowly',
    'Cache or prerender the slowest responses, and defer what the first screen does not need.',
  ],
  'speed/compression': ['warning', 'Text is sent uncompressed', 'Turn on Brotli or gzip at your host.'],
  'speed/blocking': [
    'warning',
    'Files hold up the first paint',
    'Add defer or type="module" to these scripts, and merge the stylesheets.',
  ],
} as const satisfies Record<`${Area}/${string}`, readonly [Severity, string, string]>;

export type Rule = keyof typeof RULES;
/** Whatever else is right, a site with one of these scores no more than this. */
export const CAP = {
  score: 30,
  rules: ['security/leaked-key', 'security/open-database', 'security/exposed-file'] as readonly string[],
};

export function areaOf(rule: Rule): Area {
  return rule.split('/')[0] as Area;
}
