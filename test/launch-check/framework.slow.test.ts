import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describeWith } from '../support/programs.js';
import { KEYS, reportOn, SAFE_HEADERS, serveSite } from '../support/sites.js';
import { tempDir } from '../support/temp.js';

const APP = {
  'package.json': JSON.stringify({
    type: 'module',
    dependencies: { react: '19.1', 'react-dom': '19.1', vite: '6.3', '@supabase/supabase-js': '2.50' },
  }),
  'index.html':
    '<!doctype html><html lang="en"><meta name="viewport" content="width=device-width, initial-scale=1"><title>Vite + React</title><div id="root"></div><script type="module" src="/main.jsx"></script>',
  '.env': `VITE_STRIPE=${KEYS.stripe}\nVITE_ANON=${KEYS.anon}\n`,
  'main.jsx': `import React from 'react';
import { createRoot } from 'react-dom/client';
import { createClient } from '@supabase/supabase-js';
// The old key was ${KEYS.github}
const db = createClient('https://abcdefghijklmnopqrst.supabase.co', import.meta.env.VITE_ANON);
const order = () => import('./admin.js').then(({ pay }) => db.from('orders').insert(pay()));
createRoot(document.getElementById('root')).render(
  <main><h1>The bakery</h1><p>We bake bread every morning, and bring it to your door before it cools.</p><button onClick={order} style={{ padding: 12 }}>Order</button></main>,
);`,
  'admin.js': 'export const pay = () => ({ key: import.meta.env.VITE_STRIPE });',
};

describeWith(['chromium'], 'a production build by Vite, with React and Supabase,', () => {
  test('has the keys of its lazy chunk and hidden source map found, and nothing of its libraries taken for one', async () => {
    const dir = tempDir(APP);
    const options = { cwd: dir, env: { ...process.env, NODE_ENV: 'production' }, stdio: 'pipe' } as const;
    execFileSync('npm', ['install', '--no-audit', '--ignore-scripts'], options);
    execFileSync(process.execPath, ['node_modules/vite/bin/vite.js', 'build', '--sourcemap', 'hidden'], options);
    const assets = readdirSync(join(dir, 'dist/assets')).map((file) => [
      `/assets/${file}`,
      readFileSync(join(dir, 'dist/assets', file)),
    ]);
    const site = await serveSite(
      { ...Object.fromEntries(assets), '*': readFileSync(join(dir, 'dist/index.html')) },
      { headers: SAFE_HEADERS },
    );

    const report = await reportOn(site.url);
    expect(report.evidence('security/leaked-key').split('\n').sort()).toEqual([
      expect.stringMatching(/^Stripe secret key .*\/assets\/admin-[\w-]+\.js, line 1$/),
      expect.stringMatching(/^github secret .*main\.jsx in \/assets\/index-[\w-]+\.js\.map, line 4$/),
    ]);
    expect(report.publicKeys).toEqual([expect.stringContaining('Supabase anon key')]);
    expect(report.areas[0].gaps).toEqual([expect.stringContaining('https://abcdefghijklmnopqrst.supabase.co')]);
    const search = 'canonical description llms-txt needs-scripts robots sitemap social structured-data title'.split(
      ' ',
    );
    expect(report.rules).toEqual([
      ...search.map((name) => `search/${name}`),
      'security/leaked-key',
      'security/source-map',
    ]);
  });
});
