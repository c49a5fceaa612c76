import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { packageFile } from '../../forge/model/assets.js';
import { BARE_ENV } from './project.js';
import { tempDir } from './temp.js';

const clients: Client[] = [];
afterAll(() => Promise.all(clients.map((client) => client.close())));

/** Starts `forgegate mcp`, and connects the official client to it. */
export async function connect(cwd: string, env = {}) {
  const client = new Client({ name: 'test', version: '1' });
  const args = [packageFile('dist/cli.js'), 'mcp'];
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args,
      cwd,
      env: { ...BARE_ENV, HOME: tempDir(), ...env } as never,
    }),
  );
  clients.push(client);
  const call = async (name: string, input = {}, options = {}) => {
    const { content, structuredContent, isError } = await client.callTool({ name, arguments: input }, options);
    return { text: content[0].text, json: structuredContent, isError: isError === true };
  };
  return { client, call };
}
