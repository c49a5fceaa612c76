export { chunk } from './chunk.js';
export { formatDuration, parseDuration } from './duration.js';
export { slugify } from './slug.js';
