import { generateKeyPairSync } from 'node:crypto';
import { mkdir, mkdtemp, readFile, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { parse } from 'yaml';
import * as z from 'zod';
import { readScript, scriptedEngine } from '../../forge/agents/scripted.js';
import { decide } from '../../forge/capabilities/decide.js';
import { exampleSchema } from '../../forge/capabilities/definition.js';
import { Library } from '../../forge/capabilities/library.js';
import { report } from '../../forge/capabilities/quarantine.js';
import { request } from '../../forge/capabilities/request.js';
import { folderShelf } from '../../forge/capabilities/shelf.js';
import { viewOf } from '../../forge/capabilities/view.js';
import { createRepository } from '../../forge/git/create.js';
import { personalKeyring, type Signer } from '../../forge/ledger/keys.js';
import { launcherFile, packageFile } from '../../forge/model/assets.js';
import type { RunEvent } from '../../forge/model/events.js';
import { capabilityBuilder } from '../../forge/pipeline/capability/builder.js';
import { parsePolicy } from '../../forge/policy/load.js';
import { POLICY_PATH, type Policy } from '../../forge/policy/schema.js';
import { lineageText } from '../../forge/report/capabilities.js';
import { progressText } from '../../forge/report/progress.js';
import { memoryBookkeeper } from '../../forge/runs/bookkeeper.js';
import { hostRunner } from '../../forge/sandbox/host.js';
import type { Terminal } from '../terminal.js';
import { emptyFolder, MAINTAINER } from './project.js';

const storySchema = z.strictObject({
  version: z.literal(1),
  intent: z.string(),
  payload: z.unknown(),
  report: exampleSchema,
  script: z.string(),
});

export interface Audience {
  step(title: string): void;
  say(text: string): void;
  onEvent(event: RunEvent): void;
  /** Has another process ask for the capability. */
  reuse(intent: string, payload: unknown): Promise<void>;
}

const NOBODY: Audience = { step: () => {}, say: () => {}, onEvent: () => {}, reuse: async () => {} };

export function newSigner(): Signer {
  return personalKeyring(generateKeyPairSync('ed25519').privateKey).signer('controller');
}

/** Takes the story's capability from its first request to its repair, in the folder `dir`. */
export async function playLifeCycle(
  { dir, policy, signer }: { dir: string; policy: Policy; signer: Signer },
  { env, signal }: Pick<Terminal, 'env' | 'signal'>,
  { step, say, onEvent, reuse }: Audience = NOBODY,
): Promise<void> {
  const read = (path: string): Promise<string> => readFile(packageFile(`workspaces/${path}`), 'utf8');
  const { intent, payload, ...story } = storySchema.parse(parse(await read('demo/capability.yml')));
  const engine = scriptedEngine(readScript(await read(story.script)));
  const library = new Library(folderShelf(dir), policy);
  const author = { by: 'an agent', secrets: [] };
  const means = {
    engine,
    runner: hostRunner(env),
    policy,
    bookkeeper: memoryBookkeeper(),
    dir,
    secrets: [],
    signal,
    onEvent,
  };
  const build = async (reason: string): Promise<string> => {
    const { message, capability, outcome } = await request(
      library,
      { intent },
      { ...author, builder: () => capabilityBuilder(means) },
    );
    say(message);
    const name = capability?.name as string;
    if (outcome !== 'in-review') return name;
    step('Approve');
    await decide(library, { kind: 'approve', name, reason }, { ...author, signer });
    say(`${MAINTAINER.name} approves v${capability?.number}: ${reason}`);
    return name;
  };

  step(`Forge: "${intent}"`);
  const name = await build('I read its source and its cases.');
  step('Reuse, from another process');
  await reuse(intent, payload);
  await reuse(intent, story.report.payload);
  step('Quarantine');
  say(`That was wrong, and is reported: it should give ${JSON.stringify(story.report.expect)}.`);
  say((await report(library, name, story.report, author)).message);
  await reuse(intent, payload);
  step('Repair');
  await build('It mends the reported case.');
  step('Reuse');
  await reuse(intent, story.report.payload);
  step('The lineage');
  say(lineageText(viewOf(await library.require(name))));
}

export async function memoryDemoCommand(options: { dir?: string }, terminal: Terminal): Promise<number> {
  const { out, paint, env, signal } = terminal;
  const dir = options.dir
    ? await emptyFolder(options.dir, terminal.cwd)
    : await mkdtemp(join(tmpdir(), 'forgegate-demo-'));
  const [signer, { name }] = [newSigner(), MAINTAINER];
  const policy = `keys:\n  - { role: any, name: ${name}, key: "${signer.publicKey}" }\ncapabilities:\n  approvers: [${name}]\n`;
  await mkdir(dirname(join(dir, POLICY_PATH)), { recursive: true });
  await writeFile(join(dir, POLICY_PATH), policy);
  await createRepository(dir, 'Require an approval for capabilities', MAINTAINER);

  out("Only the model's replies are scripted. The proofs, the signatures and the other process are real.\n");
  await playLifeCycle({ dir, policy: parsePolicy(policy), signer }, terminal, {
    step: (title) => out(`\n${paint('bold', `== ${title}`)}\n\n`),
    say: (text) => out(`${text}\n`),
    onEvent: (event) => out(event.type.startsWith('run-') ? '' : progressText(event, paint)),
    async reuse(intent, payload) {
      const given = { NODE: process.execPath, CLI: launcherFile(), INTENT: intent, PAYLOAD: JSON.stringify(payload) };
      const script = '"$NODE" "$CLI" capabilities run "$INTENT" --payload "$PAYLOAD" 2>&1';
      const { output } = await hostRunner(env).run({
        script,
        env: given,
        cwd: dir,
        writable: dir,
        timeoutMs: 60_000,
        signal,
      });
      out(`${paint('dim', `$ forgegate capabilities run "${intent}" --payload '${given.PAYLOAD}'`)}\n${output}`);
    },
  });
  out(`\nThe repository is in ${dir}. There, try \`forgegate capabilities list\` and \`drift\`.\n`);
  return 0;
}
