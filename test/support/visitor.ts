import { Ajv2020 } from 'ajv/dist/2020.js';
import { LOGIN_COOKIE } from './fake-github/routes/oauth.js';

const ajv = new Ajv2020({ strict: false, validateFormats: false });
const documents = new Map<string, Promise<{ paths: object }>>();

/** Every answer that a test gets is held against the server's own OpenAPI document. */
async function checkAnswer(url: string, method: string, path: string, status: number, body: unknown): Promise<void> {
  if (!documents.has(url)) documents.set(url, (await fetch(`${url}/api/v1/openapi.json`)).json());
  const { paths } = await documents.get(url);
  const operation = paths[path.replace(/\?.*/, '').replace(/^(\/\w+\/)[\w-]+/, '$1{id}')]?.[method.toLowerCase()];
  if (status >= 300)
    return expect(body).toMatchObject({ error: { message: expect.any(String), fix: expect.any(String) } });
  ajv.validate(operation.responses[status].content['application/json'].schema, body);
  expect(ajv.errors).toBeNull();
}

/** A browser, as far as cookies and redirects go, or with `token` a program. */
export function visitor(url: string, token?: string) {
  const cookies = new Map<string, string>();
  let csrf = '';
  const raw = async (address: string, init: RequestInit = {}): Promise<Response> => {
    const cookie = [...cookies].map((pair) => pair.join('=')).join('; ');
    const own = token ? { authorization: `Bearer ${token}` } : { cookie, origin: url, 'x-csrf-token': csrf };
    const headers = { 'content-type': 'application/json', ...own, ...init.headers };
    const response = await fetch(new URL(address, url), { ...init, headers, redirect: 'manual' });
    for (const line of response.headers.getSetCookie()) cookies.set(...line.split(';')[0].split('='));
    return response;
  };
  const send = async (method: string, path: string, json?: unknown, headers = {}) => {
    const response = await raw(`/api/v1${path}`, { method, headers, body: JSON.stringify(json) });
    const [status, body] = [response.status, await response.json()];
    await checkAnswer(url, method, path, status, body);
    return { status, body };
  };
  const arrived = async () => {
    csrf = (await send('GET', '/me')).body.csrf ?? '';
  };
  return {
    raw,
    send,
    cookies,
    get: async (path: string) => (await send('GET', path)).body,
    /** Gives the address that it is sent to in the end. */
    async signIn(login: string, next = '/'): Promise<string> {
      cookies.set(LOGIN_COOKIE, login);
      let address = `/auth/github?${new URLSearchParams({ next })}`;
      for (let hop = 0; hop < 3; hop += 1) address = (await raw(address)).headers.get('location');
      await arrived();
      return address;
    },
    async redeem(link: string): Promise<number> {
      const { status } = await raw('/auth/redeem', {
        method: 'POST',
        body: JSON.stringify({ code: link.split('=')[1] }),
      });
      await arrived();
      return status;
    },
  };
}

export type Visitor = ReturnType<typeof visitor>;

/** A stream's messages, up to the first that gives the run's state. */
export async function readStream(response: Response) {
  let text = '';
  for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) {
    text += chunk;
    if (/event: run\n.*\n\n/.test(text)) break;
  }
  return [...text.matchAll(/^(?:id: (\d+)\n)?event: (\w+)\ndata: (.*)$/gm)].map(([, id, event, data]) => ({
    id: Number(id),
    event,
    data: JSON.parse(data),
  }));
}
