import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { packageFile } from '../../forge/model/assets.js';
import { GUARD_HEADERS } from './wire.js';

const FILES: Record<string, [file: string, type: string]> = {
  '/assets/app.js': ['app.js', 'text/javascript; charset=utf-8'],
  '/assets/app.css': ['app.css', 'text/css; charset=utf-8'],
  '/assets/icon.svg': ['icon.svg', 'image/svg+xml'],
};
/** Every page is the same file, with no data in it. */
const PAGES = /^\/(queue|start|spend|quality|memory|tokens|audit|runs\/[\w-]+)?$/;

const loaded = new Map<string, Promise<{ plain: Buffer; zipped: Buffer; etag: string }>>();

async function load(file: string): Promise<{ plain: Buffer; zipped: Buffer; etag: string }> {
  const plain = await readFile(packageFile(`dist/web/${file}`));
  return {
    plain,
    zipped: await promisify(gzip)(plain),
    etag: `W/"${createHash('sha256').update(plain).digest('hex')}"`,
  };
}

export async function sendAsset(path: string, request: IncomingMessage, response: ServerResponse): Promise<boolean> {
  const [file, type] = FILES[path] ?? (PAGES.test(path) ? ['index.html', 'text/html; charset=utf-8'] : []);
  if (file === undefined || (request.method !== 'GET' && request.method !== 'HEAD')) return false;
  const loading = loaded.get(file) ?? load(file);
  loaded.set(file, loading);
  const { plain, zipped, etag } = await loading;
  const headers = {
    ...GUARD_HEADERS,
    'content-type': type,
    'cache-control': 'no-cache',
    vary: 'accept-encoding',
    etag,
  };
  if (request.headers['if-none-match'] === etag) response.writeHead(304, headers).end();
  else if (/\bgzip\b/.test(request.headers['accept-encoding'] ?? ''))
    response.writeHead(200, { ...headers, 'content-encoding': 'gzip' }).end(zipped);
  else response.writeHead(200, headers).end(plain);
  return true;
}
