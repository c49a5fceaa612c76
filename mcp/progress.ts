import type { ServerContext } from '@modelcontextprotocol/server';

/** Some clients wait only while they hear of progress. */
const HEARTBEAT_MS = 10_000;

export function reportProgress({ mcpReq }: ServerContext): { say(message: string): void; stop(): void } {
  const progressToken = mcpReq._meta?.progressToken;
  let [progress, last] = [0, 'Waiting'];
  const say = (message: string): void => {
    last = message;
    progress += 1;
    if (progressToken === undefined) return;
    mcpReq.notify({ method: 'notifications/progress', params: { progressToken, progress, message } }).catch(() => {});
  };
  const timer = setInterval(() => say(last), HEARTBEAT_MS);
  return { say, stop: () => clearInterval(timer) };
}
