import type { Tool } from '../engine.js';

/**
 * Infers a tool's input from its schema, and then forgets it so that tools fit in one list. That is safe because
 * the input is parsed on the way in; a schema must therefore accept its own output.
 */
export function defineTool<Input>(tool: Tool<Input>): Tool {
  return {
    ...tool,
    detail: (input) => tool.detail(tool.input.parse(input)),
    run: async (input) => tool.run(tool.input.parse(input)),
  };
}
