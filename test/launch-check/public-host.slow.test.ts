import { packageFile } from '../../forge/model/assets.js';
import { CLEAN_SITE, launchCheck, PUBLIC_HOST, redirectTo, SAFE_HEADERS, serveSite } from '../support/sites.js';

/** Checks the host, whose ports 80 and 443 serve these files. A port that has none refuses. */
async function check(scheme: string, files: { 80?: object; 443?: object }) {
  const routes = {};
  for (const [port, served] of Object.entries(files)) {
    const { url } = await serveSite(served, { secure: port === '443', headers: SAFE_HEADERS });
    routes[`${PUBLIC_HOST}:${port}`] = Number(new URL(url).port);
  }
  const { stdout } = await launchCheck([`${scheme}://${PUBLIC_HOST}/`, '--json', '--no-browser'], {
    NODE_OPTIONS: `--require ${JSON.stringify(packageFile('test/support/reroute.cjs'))}`,
    REROUTE: JSON.stringify(routes),
  });
  const { findings, notChecked } = JSON.parse(stdout);
  return {
    rules: findings.map(({ rule }) => rule).filter((rule) => rule.startsWith('security/')),
    unchecked: notChecked.filter((line) => /redirect/.test(line)),
  };
}

const UPGRADE = { '*': redirectTo(`https://${PUBLIC_HOST}/`) };

test.each([
  ['has only HTTP', 'http', { 80: CLEAN_SITE }, ['security/no-https']],
  ['has HTTPS, and leaves a visitor on HTTP', 'http', { 80: CLEAN_SITE, 443: CLEAN_SITE }, ['security/no-https']],
  ['also serves itself on HTTP', 'https', { 80: CLEAN_SITE, 443: CLEAN_SITE }, ['security/no-redirect']],
  [
    'redirects from HTTP to HTTP',
    'https',
    { 80: { '*': redirectTo('/home') }, 443: CLEAN_SITE },
    ['security/no-redirect'],
  ],
  ['redirects to HTTPS, and is given as HTTPS', 'https', { 80: UPGRADE, 443: CLEAN_SITE }, []],
  ['redirects to HTTPS, and is given as HTTP', 'http', { 80: UPGRADE, 443: CLEAN_SITE }, []],
])('a public host that %s', async (_, scheme, files, rules) => {
  expect(await check(scheme, files)).toEqual({ rules, unchecked: [] });
});

test.each([
  ['is closed', {}],
  ['answers with an error', { 80: {} }],
])('when port 80 %s, the redirect is shown as not checked', async (_, plain) => {
  expect(await check('https', { ...plain, 443: CLEAN_SITE })).toEqual({
    rules: [],
    unchecked: [expect.stringContaining('The redirect from HTTP')],
  });
});
