import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { basename, extname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { packageFile } from '../../forge/model/assets.js';
import { run } from './hook.js';
import { tempDir } from './temp.js';

const TYPES = {
  '': 'text/html',
  '.html': 'text/html',
  '.js': 'text/javascript',
  '.css': 'text/css',
  '.xml': 'application/xml',
  '.svg': 'image/svg+xml',
  '.png': 'image/png',
  '.map': 'application/json',
};
export const SAFE_HEADERS = {
  'content-security-policy': "default-src 'self'; style-src 'self' 'unsafe-inline'; frame-ancestors 'self'",
  'strict-transport-security': 'max-age=31536000',
};

/** A copy of the plugin as an agent installs it: no node_modules, and no repository around it. */
const plugin = join(tempDir(), 'the plugin');
cpSync(packageFile('plugins/launch-check'), plugin, {
  recursive: true,
  filter: (path) => basename(path) !== 'node_modules',
});

/** A name that is not a local one. It is reached only through reroute.cjs. */
export const PUBLIC_HOST = 'bakery.test';

let certificate: { key: Buffer; cert: Buffer; file: string } | undefined;
function ownCertificate() {
  if (certificate === undefined) {
    const dir = tempDir();
    const subject = ['-subj', '/CN=127.0.0.1', '-addext', `subjectAltName=IP:127.0.0.1,DNS:${PUBLIC_HOST}`];
    execFileSync(
      'openssl',
      ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-keyout', 'key', '-out', 'cert', ...subject],
      { cwd: dir, stdio: 'pipe' },
    );
    certificate = {
      key: readFileSync(join(dir, 'key')),
      cert: readFileSync(join(dir, 'cert')),
      file: join(dir, 'cert'),
    };
  }
  return certificate;
}

const servers = [];
afterAll(() => servers.map((server) => server.close().closeAllConnections()));

/** Serves files by path on loopback. A function answers by itself, and `*` stands for every other path. */
export async function serveSite(files, { secure = false, headers = {}, compress = true } = {}) {
  const requests: { url: string; headers: object }[] = [];
  const handle = (request, response) => {
    requests.push({ url: request.url, headers: request.headers });
    const path = decodeURIComponent(request.url.split('?')[0]);
    const file = files[path] ?? files['*'];
    if (typeof file === 'function') return file(request, response);
    if (file === undefined) return response.writeHead(404).end();
    const type = path in files ? (TYPES[extname(path)] ?? 'text/plain') : 'text/html';
    response.writeHead(200, {
      'content-type': `${type}; charset=utf-8`,
      ...(compress && { 'content-encoding': 'gzip' }),
      ...headers,
    });
    response.end(compress ? gzipSync(file) : file);
  };
  const server = secure ? createSecureServer(ownCertificate(), handle) : createServer(handle);
  servers.push(server.listen(0, '127.0.0.1'));
  await once(server, 'listening');
  return { url: `http${secure ? 's' : ''}://127.0.0.1:${server.address().port}`, requests };
}

export const redirectTo = (location: string) => (_, response) => response.writeHead(308, { location }).end();

export async function launchCheck(args: string[], env: NodeJS.ProcessEnv = {}) {
  const all = { PATH: process.env.PATH, HOME: tempDir(), NODE_EXTRA_CA_CERTS: certificate?.file, ...env };
  return run(process.execPath, [join(plugin, 'bin/launch-check'), '--no-sandbox', ...args], {
    cwd: tempDir(),
    env: all,
  });
}

export async function reportOn(url: string, ...flags: string[]) {
  const began = performance.now();
  const { code, stdout } = await launchCheck([url, '--json', ...flags]);
  if (process.env.TIMES)
    process.stderr.write(
      `${((performance.now() - began) / 1000).toFixed(1)} s: ${expect.getState().currentTestName}\n`,
    );
  const report = JSON.parse(stdout);
  const evidence = (rule: string) =>
    report.findings.flatMap((each) => (each.rule === rule ? each.evidence : [])).join('\n');
  return { ...report, code, stdout, evidence, rules: [...new Set(report.findings.map(({ rule }) => rule))].sort() };
}

export function cleanPage(path: string, title: string, body = '') {
  return `<!doctype html><html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title><meta name="description" content="About ${title}."><link rel="canonical" href="https://shop.example${path}">
<meta property="og:title" content="${title}"><meta property="og:description" content="Bread."><meta property="og:image" content="https://shop.example/a.png">
<script type="application/ld+json">{"@context":"https://schema.org","@type":"WebSite"}</script>
<link rel="stylesheet" href="/site.css"></head><body><nav><a href="/">Home</a><a href="/about">About</a></nav>
<h1>${title}</h1><p>We bake bread every morning, and bring it to <a href="/about">your</a> door before it cools.</p>${body}</body></html>`;
}

export const CLEAN_SITE = {
  '/': cleanPage('/', 'The bakery'),
  '/about': cleanPage('/about', 'Who we are'),
  '/site.css': 'body { font: 16px/1.5 sans-serif } nav a { display: inline-block; padding: 12px }',
  '/robots.txt':
    'User-agent: GPTBot\nDisallow: /\n\nUser-agent: *\nAllow: /\nSitemap: https://shop.example/pages.xml\n',
  '/pages.xml': '<urlset><url><loc>https://shop.example/</loc></url></urlset>',
  '/llms.txt': '# The bakery\n',
};

/** Put together here, so that no scanner takes this file for a leak. */
const filler = (length: number, seed = 'aB3dE6gH9kL2mN5pQ8') => seed.repeat(20).slice(0, length);
const token = (claims: object) =>
  [{ alg: 'HS256' }, claims]
    .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
    .concat(filler(43))
    .join('.');
export const KEYS = {
  stripe: `sk_live_${filler(30)}`,
  github: `ghp_${filler(36)}`,
  anthropic: `sk-ant-api03-${filler(93)}AA`,
  service: token({ role: 'service_role', ref: 'abcdefghijklmnopqrst' }),
  anon: token({ role: 'anon', ref: 'abcdefghijklmnopqrst' }),
  publishable: `pk_live_${filler(30, 'zY7xW4vU1')}`,
  google: `AIza${filler(35)}`,
};
