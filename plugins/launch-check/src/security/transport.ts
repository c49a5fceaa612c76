import { CheckError } from '../errors.js';
import { type Client, isLoopback, resolve } from '../net/client.js';
import { send } from '../net/send.js';
import type { Notebook } from '../notebook.js';
import type { Page } from '../site/crawl.js';

const HALF_A_YEAR = 15_552_000;
const SESSION = /sess|auth|token|jwt|login|(^|[._-])sid$/i;

/** HTTPS, its redirect, HSTS, cookies and mixed content. `given` is the address that the user gave. */
export async function checkTransport(
  client: Client,
  given: URL,
  pages: readonly Page[],
  notebook: Notebook,
): Promise<void> {
  const { url, headers } = (pages[0] as Page).reply;
  const isSecure = url.protocol === 'https:';
  if (isSecure) {
    const hsts = headers['strict-transport-security'];
    if (Number(/max-age="?(\d+)/i.exec(hsts ?? '')?.[1] ?? 0) < HALF_A_YEAR)
      notebook.found(
        'security/hsts',
        hsts ? `Strict-Transport-Security is "${hsts}", under half a year` : 'No Strict-Transport-Security header',
      );
    if (given.protocol === 'https:') await checkRedirect(url, client.deadline, notebook);
  } else if (isLoopback(url))
    notebook.notChecked.add('HTTPS, its redirect and HSTS, which a local address lacks. Check the deployed site too.');
  else notebook.found('security/no-https', `${url} answers without a redirect`);

  for (const cookie of client.cookies) checkCookie(cookie, isSecure, notebook);
  for (const { path, served, rendered } of pages) {
    const addresses = [served, ...(rendered ? [rendered] : [])].flatMap(({ resources, forms }) => [
      ...resources.map((each) => each.url),
      ...forms,
    ]);
    for (const each of addresses)
      if (client.isMixed(each)) notebook.found('security/mixed-content', `${path} uses ${each}`);
  }
}

/** The one request that leaves the origin: the same host, on HTTP's own port. */
async function checkRedirect(url: URL, deadline: AbortSignal, notebook: Notebook): Promise<void> {
  if (url.port !== '')
    return void notebook.notChecked.add(
      'The redirect from HTTP, whose port is unknown. Give the http:// address to check it.',
    );
  const plain = new URL(`http://${url.host}/`);
  const reply = await send(plain, { statusOnly: true }, deadline).catch((error: unknown) => {
    if (error instanceof CheckError && !deadline.aborted) return undefined;
    throw error;
  });
  if (reply === undefined) notebook.notChecked.add('The redirect from HTTP: nothing answers there.');
  else if (reply.status >= 400)
    notebook.notChecked.add(`The redirect from HTTP: ${plain} answers HTTP ${reply.status}.`);
  else if (resolve(reply.headers.location ?? '', plain)?.protocol !== 'https:')
    notebook.found('security/no-redirect', `${plain} answers HTTP ${reply.status}`);
}

function checkCookie(header: string, isSecure: boolean, notebook: Notebook): void {
  const [pair = '', ...flags] = header.split(';').map((part) => part.trim());
  const [name = '', value = ''] = pair.split('=');
  if (value === '') return;
  const lacks = (flag: string): boolean =>
    !flags.some((each) => each.split('=')[0]?.trim().toLowerCase() === flag.toLowerCase());
  // Scripts must be able to read a token against forged requests.
  const isSession = SESSION.test(name) && !/[cx]srf/i.test(name);
  const missing = [isSession && 'HttpOnly', isSecure && 'Secure', 'SameSite'].filter(
    (flag) => flag !== false && lacks(flag),
  );
  const isStealable = isSession && missing.some((flag) => flag !== 'SameSite');
  if (missing.length > 0)
    notebook.found(isStealable ? 'security/session-cookie' : 'security/cookie', `${name} lacks ${missing.join(', ')}`);
}
