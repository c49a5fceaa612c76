import { randomBytes } from 'node:crypto';
import * as z from 'zod';
import { requireAppJwt } from '../auth.js';
import { type Call, found, HttpError, type Reply, type Routes } from '../http.js';
import { appJson } from '../payloads.js';
import { HOUR_MS } from '../state.js';

const permissions = z.record(z.string(), z.enum(['read', 'write']));

const manifestSchema = z.object({
  name: z.string().optional(),
  url: z.url(),
  redirect_url: z.url(),
  hook_attributes: z.object({ url: z.url() }).optional(),
  default_permissions: permissions.optional(),
  default_events: z.array(z.string()).optional(),
});

/** Stands for the page where a person confirms the new App, and is sent back with a code. */
function confirmManifest({ world, url, body }: Call): Reply {
  const parsed = manifestSchema.safeParse(JSON.parse(new URLSearchParams(body.toString()).get('manifest') ?? '{}'));
  if (!parsed.success) throw new HttpError(422, `Invalid GitHub App configuration: ${parsed.error.message}`);
  const code = randomBytes(20).toString('hex');
  world.manifests.set(code, { manifest: parsed.data, expiresAt: world.now() + HOUR_MS });
  const location = new URL(parsed.data.redirect_url);
  location.searchParams.set('code', code);
  const state = url.searchParams.get('state');
  if (state !== null) location.searchParams.set('state', state);
  return { status: 302, headers: { location: location.href } };
}

/** The fake holds one App, so the new one takes the place of the old. */
function convertManifest({ world, params }: Call): Reply {
  const { manifest, expiresAt } = found(world.manifests.get(params.code ?? ''));
  world.manifests.delete(params.code ?? '');
  if (expiresAt <= world.now()) throw new HttpError(404, 'Not Found');
  world.app = world.newApp(manifest);
  return {
    status: 201,
    body: {
      ...appJson(world),
      pem: world.app.privateKey,
      webhook_secret: world.app.webhookSecret,
      client_id: world.app.clientId,
      client_secret: world.app.clientSecret,
    },
  };
}

export const appRoutes: Routes = {
  'GET /api/v3/app': (call) => {
    requireAppJwt(call);
    return { status: 200, body: appJson(call.world) };
  },
  'POST /settings/apps/new': confirmManifest,
  'POST /organizations/:org/settings/apps/new': confirmManifest,
  'POST /api/v3/app-manifests/:code/conversions': convertManifest,
};
