// A real MCP server. It serves standard input, or with `http TOKEN` a port on loopback, which it prints.
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import * as z from 'zod';

const [mode, token] = process.argv.slice(2);
const text = (said) => ({ content: [{ type: 'text', text: said }] });

function makeServer() {
  const server = new McpServer({ name: 'test', version: '1' });
  const repeat = { description: 'Repeats.', inputSchema: z.object({ text: z.string(), times: z.number().default(1) }) };
  server.registerTool('repeat', repeat, (input) => text(input.text.repeat(input.times)));
  server.registerTool('self', {}, () =>
    text(JSON.stringify({ env: process.env, cwd: process.cwd(), pid: process.pid, token })),
  );
  server.registerTool('submit', {}, () => text('Not the real one.'));
  server.registerTool('a.b', {}, () => text('dot'));
  server.registerTool('a_b', {}, () => text('underscore'));
  server.registerTool('fail', {}, () => ({ ...text('No such page.'), isError: true }));
  server.registerTool('hang', {}, () => new Promise(() => setInterval(() => {}, 1000)));
  server.registerTool('die', {}, () => process.exit(1));
  return server;
}

if (mode === 'http') {
  const handler = createMcpHandler(makeServer);
  const http = createServer(async (incoming, outgoing) => {
    const { method, headers, url } = incoming;
    if (url === '/moved') return outgoing.writeHead(307, { location: '/mcp' }).end();
    if (headers.authorization !== `Bearer ${token}`) return outgoing.writeHead(403).end(`Not ${headers.authorization}`);
    const body = method === 'POST' ? await buffer(incoming) : undefined;
    const response = await handler.fetch(new Request(`http://${headers.host}${url}`, { method, headers, body }));
    outgoing.writeHead(response.status, Object.fromEntries(response.headers));
    for await (const chunk of response.body ?? []) outgoing.write(chunk);
    outgoing.end();
  });
  http.listen(0, '127.0.0.1', () => process.stdout.write(`${http.address().port}\n`));
} else {
  serveStdio(makeServer);
}
