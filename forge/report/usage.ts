import { addUsage, type Cost, NO_USAGE, type Player, type Usage } from '../model/usage.js';
import { grouped, oneLine, plural } from '../model/words.js';
import { inColumns } from './columns.js';
import { markdownText, plainText } from './escape.js';

const HEADINGS = ['Role', 'Model', 'Input', 'Cached input', 'Output', 'Cost'];
const NO_COSTS = 'No model was called.';

export function describePrice(cost: number | null): string {
  return cost === null ? 'price unknown' : cost > 0 && cost < 0.005 ? 'under $0.01' : `$${cost.toFixed(2)}`;
}

export function describeUsage({ inputTokens, outputTokens, cachedTokens, cost }: Usage): string {
  const cached = cachedTokens > 0 ? ` (${grouped(cachedTokens)} cached)` : '';
  return `${describePrice(cost)}, ${plural(inputTokens + outputTokens, 'token')}${cached}`;
}

export function describePlayers(players: readonly Player[]): string {
  return [
    ...new Set(players.map(({ model, scripted }) => (scripted ? 'scripted replies, no real model' : model))),
  ].join(', ');
}

export function describeDuration(ms: number): string {
  const seconds = Math.floor(ms / 1000);
  const minutes = Math.floor(seconds / 60);
  if (minutes >= 60) return `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
  return minutes > 0 ? `${minutes}m ${seconds % 60}s` : `${seconds}s`;
}

/** The money alone. What has a price is shown even when the rest has none. */
export function describeTotal(costs: readonly Cost[]): string {
  if (costs.length > 0 && costs.every(({ player }) => player.scripted)) return 'scripted';
  const known = costs.reduce((sum, { usage }) => sum + (usage.cost ?? 0), 0);
  if (costs.every(({ usage }) => usage.cost !== null)) return describePrice(known);
  return known > 0 ? `${describePrice(known)} + unknown` : describePrice(null);
}

/** A table with a line for each role and model. */
export function costsText(costs: readonly Cost[]): string {
  if (costs.length === 0) return `${NO_COSTS}\n`;
  const rows = costRows(costs).map((row) => row.map((cell) => oneLine(plainText(cell))));
  return `${inColumns([HEADINGS, ...rows], [2, 3, 4, 5]).join('\n')}\n`;
}

export function costsMarkdown(costs: readonly Cost[]): string {
  if (costs.length === 0) return NO_COSTS;
  const rule = HEADINGS.map((_, column) => (column < 2 ? '---' : '--:'));
  const rows = costRows(costs).map((row) => row.map(markdownText));
  return [HEADINGS, rule, ...rows].map((row) => `| ${row.join(' | ')} |`).join('\n');
}

function costRows(costs: readonly Cost[]): string[][] {
  const groups = new Map<string, Cost[]>();
  for (const cost of costs) {
    const key = `${cost.role} ${describePlayer(cost.player)}`;
    groups.set(key, [...(groups.get(key) ?? []), cost]);
  }
  const rows = [...groups.values()].map((group) => {
    const { role, player } = group[0] as Cost;
    return [role, describePlayer(player), ...figures(group)];
  });
  return rows.length > 1 ? [...rows, ['Total', '', ...figures(costs)]] : rows;
}

function describePlayer(player: Player): string {
  const named = player.scripted || player.engine === 'builtin' || player.engine === player.model;
  return named ? describePlayers([player]) : `${player.model} (${player.engine})`;
}

function figures(costs: readonly Cost[]): string[] {
  const { inputTokens, cachedTokens, outputTokens } = costs.map(({ usage }) => usage).reduce(addUsage, NO_USAGE);
  return [...[inputTokens - cachedTokens, cachedTokens, outputTokens].map(grouped), describeTotal(costs)];
}
