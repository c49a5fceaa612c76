import { join } from 'node:path';
import { stringify } from 'smol-toml';
import * as z from 'zod';
import type { Environment } from '../../sandbox/secrets.js';
import { quote } from '../../testrun/scripts/words.js';
import { findInstalled } from './locate.js';
import type { Heard, Program, Turn } from './program.js';
import { parseJson } from './proxy/screen.js';

/** They need the network, run the repository's settings, or send what the proxy cannot read. */
const FEATURES_OFF = [
  ...['apps', 'plugins', 'remote_plugin', 'hooks', 'multi_agent', 'goals', 'image_generation', 'tool_suggest'],
  ...['browser_use', 'computer_use', 'skill_mcp_dependency_install', 'api_key_model_discovery', 'shell_snapshot'],
  ...['daemon_auto_start', 'enable_request_compression', 'unbounded_connection_retries', 'fast_mode'],
];

const outputLine = z.object({
  type: z.string(),
  message: z.string().optional(),
  item: z
    .object({
      id: z.string(),
      type: z.string(),
      text: z.string().optional(),
      status: z.string().optional(),
      command: z.string().optional(),
      changes: z.array(z.object({ path: z.string() })).optional(),
    })
    .optional(),
});

export function codex(env: Environment): Program {
  const { file, folders } = findInstalled('codex', '@openai/codex', env);
  return {
    title: 'Codex',
    api: 'responses',
    converses: true,
    readable: folders,
    start: (turn) => ({
      // Written from inside, where the port is known, and where a link left in its place leads nowhere.
      script: [
        'mkdir -p "$CODEX_HOME"',
        `{ cat ${quote(turn.settingsFile)}; echo "base_url = '$OPENAI_BASE_URL'"; } >"$CODEX_HOME/config.toml"`,
        `${quote(file)} exec --json --skip-git-repo-check --ignore-rules ${turn.isLater ? 'resume --last ' : ''}-`,
      ].join(' && '),
      env: {
        CODEX_HOME: join(turn.home, '.codex'),
        // Codex does not set up its helper programs when its home is inside the temporary folder.
        TMPDIR: turn.temp,
      },
      settings: `${configuration(turn)}\n`,
    }),
    reader,
  };
}

/** The provider's table comes last, so that its address can be appended. */
function configuration({ modelId, dir, instructions }: Turn): string {
  return stringify({
    model: modelId,
    model_provider: 'forgegate',
    developer_instructions: instructions,
    approval_policy: 'never',
    // Codex's own sandbox cannot start inside ours.
    sandbox_mode: 'danger-full-access',
    web_search: 'disabled',
    // A login shell would reset PATH, and lose `submit`.
    allow_login_shell: false,
    project_doc_max_bytes: 0,
    check_for_update_on_startup: false,
    agents: { enabled: false },
    analytics: { enabled: false },
    feedback: { enabled: false },
    skills: { include_instructions: false },
    features: Object.fromEntries(FEATURES_OFF.map((name) => [name, false])),
    shell_environment_policy: { exclude: ['*_API_KEY', '*_BASE_URL'] },
    projects: { [dir]: { trust_level: 'untrusted' } },
    model_providers: {
      forgegate: {
        name: 'Forgegate',
        env_key: 'OPENAI_API_KEY',
        wire_api: 'responses',
        request_max_retries: 1,
        stream_max_retries: 2,
      },
    },
  });
}

function reader(): (line: string) => Heard {
  const began = new Map<string, number>();
  return (line) => {
    const json = parseJson(line);
    if (json === undefined) return { said: line };
    const { type, message, item } = outputLine.safeParse(json).data ?? {};
    if (item === undefined) return { said: message };
    if (item.type === 'agent_message') return { said: item.text };
    const detail = item.command ?? item.changes?.map(({ path }) => path).join(', ');
    if (type === 'item.started') began.set(item.id, Date.now());
    if (type !== 'item.completed' || detail === undefined) return {};
    const ms = Date.now() - (began.get(item.id) ?? Date.now());
    began.delete(item.id);
    return { calls: [{ type: 'tool-call', tool: item.type, detail, ok: item.status === 'completed', ms }] };
  };
}
