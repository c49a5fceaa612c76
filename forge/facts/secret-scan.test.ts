import { performance } from 'node:perf_hooks';
import { scanForSecrets } from './secret-scan.js';

test('a scan leaves nothing behind that would slow the next one', async () => {
  const before = performance.getEntriesByType('mark').length;
  const hits = await scanForSecrets('added.txt', `token = ghp_${'wWPw5k4aXcaT4fNP0UcnZwJUVFk6LO0pINUy'}`);
  expect(hits.map(({ kind }) => kind)).toEqual(['github']);
  expect(performance.getEntriesByType('mark')).toHaveLength(before);
});
