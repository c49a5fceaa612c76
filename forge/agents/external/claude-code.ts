import { join } from 'node:path';
import * as z from 'zod';
import type { Environment } from '../../sandbox/secrets.js';
import { quote } from '../../testrun/scripts/words.js';
import { findInstalled } from './locate.js';
import type { Heard, Program, ToolCall } from './program.js';
import { parseJson } from './proxy/screen.js';

const TOOLS = 'Bash,Read,Edit,Write,Glob,Grep';
const LONGEST_WAIT_MS = 24 * 3_600_000;

const block = z.object({
  type: z.string(),
  id: z.string().optional(),
  name: z.string().optional(),
  input: z.record(z.string(), z.unknown()).optional(),
  tool_use_id: z.string().optional(),
  is_error: z.boolean().optional(),
});
const outputLine = z.object({
  type: z.string(),
  result: z.string().optional(),
  message: z.object({ content: z.array(block) }).optional(),
});

export function claudeCode(env: Environment): Program {
  const { file, folders } = findInstalled('claude', '@anthropic-ai/claude-code', env);
  return {
    title: 'Claude Code',
    api: 'messages',
    converses: true,
    readable: folders,
    start: ({ isLater, sessionId, modelId = '', home, instructionsFile }) => ({
      script: [
        // Without a sandbox the operator's own variables get here, and could send it past the proxy.
        'unset CLAUDE_CODE_USE_BEDROCK CLAUDE_CODE_USE_VERTEX CLAUDE_CODE_USE_FOUNDRY CLAUDECODE;',
        ...[
          ...[file, '--print', '--output-format', 'stream-json', '--verbose', '--model', modelId],
          // Nothing of the repository's is loaded: no settings, hooks, skills or MCP servers.
          ...['--safe-mode', '--setting-sources', 'user', '--strict-mcp-config', '--disable-slash-commands'],
          ...['--tools', TOOLS, '--allowedTools', TOOLS, '--permission-mode', 'dontAsk'],
          ...['--append-system-prompt-file', instructionsFile, isLater ? '--resume' : '--session-id', sessionId],
        ].map(quote),
      ].join(' '),
      env: {
        CLAUDE_CONFIG_DIR: join(home, '.claude'),
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
        CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
        DISABLE_AUTOUPDATER: '1',
        DISABLE_TELEMETRY: '1',
        // The proxy holds a call through a rate limit, and has done the retrying.
        API_TIMEOUT_MS: String(LONGEST_WAIT_MS),
        CLAUDE_CODE_MAX_RETRIES: '2',
      },
    }),
    reader,
  };
}

function reader(): (line: string) => Heard {
  const running = new Map<string | undefined, { tool: string; detail: string; began: number }>();
  return (line) => {
    const json = parseJson(line);
    if (json === undefined) return { said: line };
    const { result, message } = outputLine.safeParse(json).data ?? {};
    const calls: ToolCall[] = [];
    for (const { type, id, name = '', input = {}, tool_use_id, is_error } of message?.content ?? []) {
      const detail = String(input.command ?? input.file_path ?? input.pattern ?? '');
      if (type === 'tool_use') running.set(id, { tool: name, detail, began: Date.now() });
      const call = type === 'tool_result' ? running.get(tool_use_id) : undefined;
      if (call === undefined) continue;
      running.delete(tool_use_id);
      calls.push({
        type: 'tool-call',
        tool: call.tool,
        detail: call.detail,
        ok: !is_error,
        ms: Date.now() - call.began,
      });
    }
    return { calls, said: result };
  };
}
