import { join } from 'node:path';
import { tempDir } from '../../../test/support/temp.js';
import { ForgeError } from '../../model/errors.js';
import { readMcpServers } from './config.js';

const read = (text: string, env = {}) =>
  readMcpServers({ ...env, FORGEGATE_MCP_CONFIG: join(tempDir({ 'mcp.yml': text }), 'mcp.yml') });
const one = (fields: string): string => `{ version: 1, servers: { docs: { roles: [spec], ${fields} } } }`;
const reference = (name: string): string => `\${${name}}`;

test('with no variable there are no servers', async () => {
  expect(await readMcpServers({ FORGEGATE_MCP_CONFIG: '' })).toEqual([]);
});

test('takes values from the environment, and knows which are secret', async () => {
  const env = `{ A: "${reference('PLAIN')}", HOME: "${reference('HOME')}", MODE: read-only-mode, API_KEY: written-in-file }`;
  const [server] = await read(one(`command: x, env: ${env}`), { PLAIN: 'kept-out-of-file', HOME: '/home/operator' });
  expect(server?.reach).toMatchObject({ env: { A: 'kept-out-of-file', HOME: '/home/operator' } });
  expect(server?.secrets).toEqual(['written-in-file', 'kept-out-of-file']);
});

test.each([
  ['servers: [ token-in-a-bad-line', /not valid YAML, at line 1\.$/],
  ['', /top level/],
  ['{ version: 2, servers: {} }', /version/],
  ['{ version: 1, servers: { my_docs: { roles: [spec], command: x } } }', /lower-case letters/],
  ['{ version: 1, servers: { docs: { command: x } } }', /servers\.docs\.roles/],
  ['{ version: 1, servers: { docs: { roles: [verifier], command: x } } }', /roles\[0\]/],
  [one('tools: [a]'), /either command or url/],
  [one('command: x, url: "http://127.0.0.1:1"'), /either command or url/],
  [one('command: x, headers: { a: b }'), /headers go with url/],
  [one('url: "http://127.0.0.1:1", env: { a: b }'), /env go with command/],
  [one('url: nonsense'), /docs\.url/],
  [one('url: "ftp://127.0.0.1"'), /docs\.url/],
  [one('url: "http://me:pw@127.0.0.1"'), /credentials in headers/],
  [one('command: x, tool: [a]'), /"tool"/],
  [one(`command: x, env: { A: "${reference('UNSET')}" }`), /needs UNSET, which is not set/],
])('refuses %s', async (text, message) => {
  await expect(read(text)).rejects.toThrow(ForgeError);
  await expect(read(text)).rejects.toThrow(message);
});

test('refuses a path that a repository could fill, and one that leads nowhere', async () => {
  await expect(readMcpServers({ FORGEGATE_MCP_CONFIG: 'mcp.yml' })).rejects.toThrow('relative path');
  await expect(readMcpServers({ FORGEGATE_MCP_CONFIG: join(tempDir(), 'none') })).rejects.toThrow('cannot be read');
});
