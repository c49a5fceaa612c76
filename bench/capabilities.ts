// Counts what is built and what is reused, and times a reuse and a lookup. The roles' replies are scripted.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import type { Engine } from '../forge/agents/engine.js';
import { type Script, scriptedEngine } from '../forge/agents/scripted.js';
import type { Definition } from '../forge/capabilities/definition.js';
import { shippedCapabilities } from '../forge/capabilities/drafts.js';
import { Library } from '../forge/capabilities/library.js';
import { writeEntry } from '../forge/capabilities/records.js';
import { request } from '../forge/capabilities/request.js';
import { personalDataIn } from '../forge/capabilities/sensitive.js';
import { folderShelf } from '../forge/capabilities/shelf.js';
import { launcherFile } from '../forge/model/assets.js';
import { CAPABILITIES_FOLDER } from '../forge/model/memory-folders.js';
import { makeScratchFolder } from '../forge/model/scratch.js';
import { capabilityBuilder } from '../forge/pipeline/capability/builder.js';
import { DEFAULT_POLICY as policy } from '../forge/policy/schema.js';
import { inColumns } from '../forge/report/columns.js';
import { memoryBookkeeper } from '../forge/runs/bookkeeper.js';
import { hostRunner } from '../forge/sandbox/host.js';
import { median } from './measure.js';

const [ASKERS, ROUNDS, MANY] = [9, 101, 10_000];
const author = { by: 'bench', secrets: [] };
const definitions = [...shippedCapabilities().values()];
const run = promisify(execFile);

/** Roles that write this definition. */
function engineFor({ source, cases, ...outline }: Definition): Engine {
  const session = (role: 'implementer' | 'reviewer', files: Record<string, string>): Script['sessions'][number] => {
    const writes = Object.entries(files).map(([path, content]) => ({ tool: 'write_file', input: { path, content } }));
    return { role, replies: [{ calls: [...writes, { tool: 'submit', input: { status: 'done', summary: 'Done' } }] }] };
  };
  const adversarial = cases
    .filter((each) => each.kind === 'adversarial' && personalDataIn(each).length === 0)
    .map(({ kind, ...example }) => example);
  const draft = { 'run.js': source.join('\n'), 'capability.json': JSON.stringify({ ...outline, cases }) };
  const sessions = [
    session('implementer', draft),
    session('reviewer', { 'adversarial.json': JSON.stringify(adversarial) }),
  ];
  return scriptedEngine({ version: 1, sessions });
}

async function timed(work: (round: number) => Promise<unknown>, rounds: number = ROUNDS): Promise<string> {
  const times: number[] = [];
  for (let round = 0; round < rounds; round += 1) {
    const began = performance.now();
    await work(round);
    times.push(performance.now() - began);
  }
  return `${median(times).toFixed(1)} ms (slowest ${Math.max(...times).toFixed(0)})`;
}

const dir = makeScratchFolder();
await run('git', ['init', '--quiet', dir]);
const open = (): Library => new Library(folderShelf(dir), policy);
const asked = definitions.map((definition, index) => ({
  definition,
  intent: `helper number ${index}`,
  ...(definition.cases[0] as { payload: unknown; expect: unknown }),
}));

// All at once, each through a library of its own, as separate processes would.
let modelCalls = 0;
const answers = await Promise.all(
  Array.from({ length: ASKERS }, () => asked)
    .flat()
    .map(async ({ definition, intent, payload, expect }) => {
      const means = {
        engine: engineFor(definition),
        runner: hostRunner({}),
        policy,
        bookkeeper: memoryBookkeeper(),
        dir,
        secrets: [],
      };
      const builder = (): ReturnType<typeof capabilityBuilder> =>
        capabilityBuilder({ ...means, onEvent: ({ type }) => void (type === 'model-step' && ++modelCalls) });
      const { outcome, result } = await request(open(), { intent, payload, isNew: true }, { ...author, builder });
      assert.deepEqual(result, expect);
      return outcome;
    }),
);
const count = (outcome: string): number => answers.filter((each) => each === outcome).length;
const rows = [
  [
    `${answers.length} requests for ${asked.length}`,
    `${count('built')} built, ${count('reused')} reused, ${modelCalls} model calls`,
  ],
];

const library = open();
const expecting = async (outcome: string, intent: string, payload?: unknown): Promise<void> =>
  assert.equal((await request(library, { intent, payload }, author)).outcome, outcome);
for (const { intent, payload } of asked) {
  await expecting('reused', intent, payload);
  rows.push([`A warm reuse: ${intent}`, await timed(() => expecting('reused', intent, payload))]);
}

const words = (list: string, index: number): string => list.split(' ')[index % 10] as string;
const intentOf = (index: number): string =>
  [
    words('parse extract normalise redact format validate split merge count compare', index),
    words('french german legacy nested signed local daily hidden partial sorted', Math.floor(index / 10)),
    words('dates prices addresses names codes versions colours weights paths titles', Math.floor(index / 100)),
    `from ${words('logs invoices letters tables forms tickets receipts reports menus labels', Math.floor(index / 1000))}`,
  ].join(' ');
mkdirSync(join(dir, CAPABILITIES_FOLDER), { recursive: true });
for (let index = 0; index < MANY; index += 1) {
  const definition = { ...(definitions[0] as Definition), intents: [intentOf(index)] };
  const placement = { version: 1, name: `many-${index}`, position: 1, time: new Date().toISOString() } as const;
  const { entry, text } = writeEntry({
    ...placement,
    kind: 'version',
    by: 'a',
    challenger: 'b',
    origin: 'submitted',
    definition,
  });
  writeFileSync(join(dir, CAPABILITIES_FOLDER, entry.file), text);
}
const lookUp = async (round: number): Promise<void> =>
  assert.equal((await library.matching(intentOf(round * 97)))[0]?.name, `many-${round * 97}`);
rows.push([`The first lookup among ${MANY}`, await timed(lookUp, 1)]);
rows.push(['A lookup just after a write', await timed(lookUp, 11)]);
await sleep(2100);
rows.push(['A lookup', await timed(lookUp)]);
rows.push(['Near misses', await timed((round) => expecting('offered', `quickly ${intentOf(round * 97)}`))]);
const command = (intent: string): Promise<unknown> =>
  run(process.execPath, [launcherFile(), 'capabilities', 'run', intent], { cwd: dir });
rows.push(['A new process, by name, with its proofs', await timed(() => command('many-7'), 3)]);
rows.push(['A new process, by intent', await timed(() => command(intentOf(7)), 3)]);
console.log(inColumns(rows).join('\n'));
