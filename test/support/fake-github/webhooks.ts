import { randomUUID } from 'node:crypto';
import { Webhooks } from '@octokit/webhooks';
import type { Json } from './payloads.js';
import type { World } from './state.js';

export interface Delivery {
  guid: string;
  /** The App's answer. 0 when it could not be reached or took over 10 s, which GitHub does not retry. */
  status: number;
  body: string;
}

/** Signs and sends the App's webhooks, and keeps them for redelivery. */
export class Deliveries {
  readonly #world: World;
  readonly #sent = new Map<string, { event: string; payload: string }>();

  constructor(world: World) {
    this.#world = world;
  }

  async deliver(event: string, payload: Json): Promise<Delivery> {
    const { app } = this.#world;
    if (!app.events.includes(event)) throw new Error(`The App's manifest does not subscribe to ${event}.`);
    const guid = randomUUID();
    this.#sent.set(guid, { event, payload: JSON.stringify({ ...payload, installation: { id: app.installationId } }) });
    return this.redeliver(guid);
  }

  async redeliver(guid: string): Promise<Delivery> {
    const { app } = this.#world;
    const sent = this.#sent.get(guid);
    if (sent === undefined) throw new Error(`There was no delivery ${guid}.`);
    if (app.webhookUrl === undefined) throw new Error('The App has no webhook URL: call deliverTo first.');
    const headers = {
      'content-type': 'application/json',
      'user-agent': 'GitHub-Hookshot/fake',
      'x-github-event': sent.event,
      'x-github-delivery': guid,
      'x-hub-signature-256': await new Webhooks({ secret: app.webhookSecret }).sign(sent.payload),
    };
    try {
      const signal = AbortSignal.timeout(10_000);
      const response = await fetch(app.webhookUrl, { method: 'POST', headers, body: sent.payload, signal });
      return { guid, status: response.status, body: await response.text() };
    } catch (error) {
      return { guid, status: 0, body: String(error) };
    }
  }
}
