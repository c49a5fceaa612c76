import { readFile } from 'node:fs/promises';
import { packageFile } from '../model/assets.js';
import type { AgentRole } from '../model/roles.js';
import type { StageContext } from './context.js';

/** The role's own prompt, then the rules that all roles share. */
export async function instructionsFor(_context: StageContext, role: AgentRole): Promise<string> {
  const files = [role, 'common'].map((name) => readFile(packageFile(`forge/pipeline/roles/${name}.md`), 'utf8'));
  return (await Promise.all(files)).join('\n');
}
