// Copies the skills and one build of the runtime into the plugins, and gives each that has changed a new version.
// With --check it changes nothing, and fails if it would. A folder names another copy of the marketplace.
import { createHash } from 'node:crypto';
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { buildRuntime } from './runtime.js';
import { root } from './standalone.js';

const { values, positionals } = parseArgs({ options: { check: { type: 'boolean' } }, allowPositionals: true });
const marketplace = resolve(positionals[0] ?? root);
/** It is a package of its own, which builds its own runtime. */
const SEPARATE = 'launch-check';
const SKILLS = {
  'done-gate': ['done-gate'],
  forgegate: readdirSync(join(marketplace, 'skills')).filter((skill) => skill !== SEPARATE),
  [SEPARATE]: [SEPARATE],
};
const RELEASES = join(marketplace, 'plugins/releases.json');

function digestOf(folder) {
  const hash = createHash('sha256');
  for (const name of existsSync(folder) ? readdirSync(folder, { recursive: true }).sort() : []) {
    if (name.startsWith('node_modules')) continue;
    const stats = statSync(join(folder, name));
    if (stats.isFile())
      hash.update(`${name}\0${stats.mode & 0o100}\0${stats.size}\0`).update(readFileSync(join(folder, name)));
  }
  return hash.digest('hex');
}

const scratch = mkdtempSync(join(tmpdir(), 'forgegate-plugins-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));
await buildRuntime(scratch);

// An agent fetches a plugin again only when its version differs, so each version is tied to its files' digest.
const releases = existsSync(RELEASES) ? JSON.parse(readFileSync(RELEASES, 'utf8')) : {};
const complaints = [];
for (const [name, skills] of Object.entries(SKILLS)) {
  const plugin = join(marketplace, 'plugins', name);
  rmSync(join(scratch, 'skills'), { recursive: true, force: true });
  for (const skill of skills)
    cpSync(join(marketplace, 'skills', skill), join(scratch, 'skills', skill), { recursive: true });
  for (const part of name === SEPARATE ? ['skills'] : readdirSync(scratch)) {
    if (digestOf(join(scratch, part)) === digestOf(join(plugin, part))) continue;
    complaints.push(`plugins/${name}/${part} is stale.`);
    if (values.check) continue;
    rmSync(join(plugin, part), { recursive: true, force: true });
    cpSync(join(scratch, part), join(plugin, part), { recursive: true });
  }

  const manifest = join(plugin, '.claude-plugin/plugin.json');
  const text = readFileSync(manifest, 'utf8');
  let { version } = JSON.parse(text);
  if (releases[name]?.digest === digestOf(plugin)) continue;
  const needsVersion = releases[name]?.version === version;
  complaints.push(`plugins/${name} ${needsVersion ? 'has changed without a new version' : 'is not in releases.json'}.`);
  if (values.check) continue;
  if (needsVersion) version = version.replace(/\d+$/, (patch) => Number(patch) + 1);
  writeFileSync(manifest, text.replace(/(?<="version": ")[^"]*/, version));
  releases[name] = { version, digest: digestOf(plugin) };
}

if (!values.check) writeFileSync(RELEASES, `${JSON.stringify(releases, null, 2)}\n`);
else if (complaints.length > 0) {
  console.error(`${complaints.join('\n')}\nRun \`npm run bundle\`, and commit plugins/.`);
  process.exitCode = 1;
}
