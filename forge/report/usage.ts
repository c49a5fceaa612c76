import type { Player, Usage } from '../model/usage.js';
import { grouped, plural } from '../model/words.js';

export function describeUsage({ inputTokens, outputTokens, cachedTokens, cost }: Usage): string {
  const cached = cachedTokens > 0 ? ` (${grouped(cachedTokens)} cached)` : '';
  const price = cost === null ? 'price unknown' : cost > 0 && cost < 0.005 ? 'under $0.01' : `$${cost.toFixed(2)}`;
  return `${price}, ${plural(inputTokens + outputTokens, 'token')}${cached}`;
}

export function describePlayers(players: readonly Player[]): string {
  return [
    ...new Set(players.map(({ model, scripted }) => (scripted ? 'scripted replies, no real model' : model))),
  ].join(', ');
}
