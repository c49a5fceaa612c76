import { randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import type { ServerResponse } from 'node:http';
import { Octokit } from '@octokit/core';
import type { Logger } from 'pino';
import { parse } from 'yaml';
import * as z from 'zod';
import { packageFile } from '../forge/model/assets.js';
import { describeError } from '../forge/model/errors.js';
import { fetchWhole } from '../github/fetch.js';
import { serverUrl } from '../github/urls.js';
import { CALLBACK_PATH } from './control/sign-in.js';
import { envFile, saveSettings } from './data-folder.js';
import { isFromThisMachine, listen, type Service, sendText } from './http.js';
import { WEBHOOK_PATH } from './receiver.js';
import type { Settings } from './settings.js';
import { setupPage } from './setup-page.js';

const manifestSchema = z.looseObject({ default_permissions: z.record(z.string(), z.string()) });
const newAppSchema = z.object({
  id: z.number(),
  pem: z.string(),
  webhook_secret: z.string(),
  html_url: z.url(),
  client_id: z.string(),
  client_secret: z.string(),
});

/**
 * Probot's manifest registration, with its routes and variables. Probot's own handler is not exported, reads app.yml
 * and writes the key in the current folder, and calls smee.io. Whoever completes this flow owns the server, so it
 * listens on loopback only, whatever the settings say.
 */
export async function startSetup(settings: Settings, dataDir: string, log: Logger): Promise<Service> {
  const packaged = manifestSchema.parse(parse(await readFile(packageFile('app.yml'), 'utf8')));
  const state = randomBytes(16).toString('hex');
  let isRegistered = false;

  function offer(origin: string, response: ServerResponse): true {
    const publicUrl = settings.publicUrl ?? origin;
    const owner = settings.organization === undefined ? '' : `/organizations/${settings.organization}`;
    const page = setupPage({
      action: `${serverUrl(settings.apiUrl)}${owner}/settings/apps/new?state=${state}`,
      manifest: {
        ...{ url: publicUrl, ...packaged, redirect_url: `${origin}/probot/setup` },
        callback_urls: [publicUrl + CALLBACK_PATH],
        hook_attributes: { url: publicUrl + WEBHOOK_PATH },
      },
      hasPublicUrl: settings.publicUrl !== undefined,
      envFile: envFile(dataDir),
    });
    response.writeHead(200, { 'content-type': 'text/html; charset=utf-8', 'x-frame-options': 'DENY' }).end(page);
    return true;
  }

  async function complete(query: URLSearchParams, response: ServerResponse): Promise<true> {
    // Without the state, any site could send the operator's browser here with the code of an App of its own.
    const code = query.get('code');
    if (!code || query.get('state') !== state) {
      return sendText(response, 400, 'This link is not from the registration that began here. Start again at /probot.');
    }
    let app: z.infer<typeof newAppSchema>;
    try {
      const octokit = new Octokit({ baseUrl: settings.apiUrl, request: { fetch: fetchWhole } });
      app = newAppSchema.parse((await octokit.request('POST /app-manifests/{code}/conversions', { code })).data);
    } catch (error) {
      const cause = `GitHub did not hand over the App's credentials (${describeError(error)}).`;
      return sendText(response, 502, `${cause} A code works once, for an hour. Reload, or start again at /probot.`);
    }
    await saveSettings(dataDir, {
      APP_ID: String(app.id),
      PRIVATE_KEY: app.pem,
      WEBHOOK_SECRET: app.webhook_secret,
      GITHUB_CLIENT_ID: app.client_id,
      GITHUB_CLIENT_SECRET: app.client_secret,
      GITHUB_API_URL: settings.apiUrl,
      ...(settings.publicUrl && { FORGEGATE_PUBLIC_URL: settings.publicUrl }),
    });
    isRegistered = true;
    log.info(`The App is registered and its credentials are in ${envFile(dataDir)}. Start the server again.`);
    return redirect(response, `${app.html_url}/installations/new`);
  }

  const service = await listen({ host: '127.0.0.1', port: settings.port }, log, async (request, response) => {
    // Anyone else could read the state.
    if (!isFromThisMachine(request)) {
      return sendText(response, 403, 'No App is registered yet. Open this server from its own machine.');
    }
    if (isRegistered) return sendText(response, 503, 'The App is registered. Start `forgegate serve` again.');
    if (request.method !== 'GET') return sendText(response, 503, 'No App is registered yet. Open /probot.');
    const { host } = request.headers;
    const { pathname, searchParams } = new URL(request.url ?? '/', `http://${host}`);
    if (pathname === '/') return redirect(response, '/probot');
    if (pathname === '/probot') return offer(`http://${host}`, response);
    return pathname === '/probot/setup' && complete(searchParams, response);
  });
  log.warn(`There are no App credentials, so no webhook is handled. Register the App at ${service.url}/probot`);
  return service;
}

function redirect(response: ServerResponse, location: string): true {
  response.writeHead(302, { location }).end();
  return true;
}
