import { memorySchema } from '../../../forge/memory/overview.js';
import { memoryQuery } from '../../../web/api.js';
import { placeNamed } from '../lookup.js';
import { Refusal } from '../refusal.js';
import { type Route, route } from '../route.js';

/** Each is a fetch from GitHub. */
const MOST_AT_ONCE = 4;
let reading = 0;

export const memoryRoutes: Route[] = [
  route({
    method: 'GET',
    path: '/memory',
    name: 'getMemory',
    summary: "The capabilities, with their lineage, and the lessons on a repository's default branch",
    role: 'viewer',
    query: memoryQuery,
    answer: memorySchema,
    async handle({ who, host, query }) {
      const place = placeNamed(who, query.repository);
      if (reading >= MOST_AT_ONCE)
        throw new Refusal(503, 'The server is reading the memory of other repositories.', 'Try again shortly.', 2);
      reading += 1;
      try {
        return await host.memory(place, query.name);
      } finally {
        reading -= 1;
      }
    },
  }),
];
