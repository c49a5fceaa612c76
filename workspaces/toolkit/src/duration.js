const UNITS = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000, ms: 1 };

/** A duration such as `90s` or `1.5h`, in milliseconds. */
export function parseDuration(text) {
  const match = /^(\d+(?:\.\d+)?)(ms|s|m|h|d)/.exec(text);
  if (match === null) throw new RangeError(`Not a duration: ${text}`);
  return Number(match[1]) * UNITS[match[2]];
}

/** Whole milliseconds as text, largest unit first. */
export function formatDuration(milliseconds) {
  if (!Number.isInteger(milliseconds) || milliseconds < 0) throw new RangeError(`Not a duration: ${milliseconds}`);
  let rest = milliseconds;
  let text = '';
  for (const [unit, size] of Object.entries(UNITS)) {
    if (rest >= size) text += `${Math.floor(rest / size)}${unit}`;
    rest %= size;
  }
  return text || '0ms';
}
