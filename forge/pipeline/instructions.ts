import type { AgentRole } from '../model/roles.js';
import { oneLine } from '../model/words.js';
import { isFor } from '../policy/path-rules.js';
import type { PathRule } from '../policy/path-settings.js';
import type { Policy } from '../policy/schema.js';
import type { RunBasis } from './context.js';
import { rolePrompt, shippedPrompt } from './role-prompt.js';

const GAINS: Record<AgentRole, string> = {
  spec: 'documents',
  architect: 'documents',
  tester: 'documents, manifests and settings',
  implementer: 'manifests and settings, though never tests or their settings,',
  reviewer: 'documents',
};

/** The role's own prompt, the rules that all roles share, and what the base's policy says of paths. */
export async function instructionsFor(
  context: Pick<RunBasis, 'repo' | 'baseTip' | 'policy' | 'redact'>,
  role: AgentRole,
): Promise<string> {
  const { policy } = context;
  const prompts = await Promise.all([rolePrompt(context, role), shippedPrompt('common')]);
  const sections = [scopeSection(policy, role), ...ruleSections(policy, role), regenerateSection(policy)].filter(
    Boolean,
  );
  return context.redact([...prompts, ...sections].join('\n'));
}

function section(title: string, lead: string, items: readonly string[]): string {
  return items.length === 0 ? '' : `## ${title}\n\n${lead}\n\n${items.map((item) => `- ${item}\n`).join('')}`;
}

function listed(globs: readonly string[]): string {
  return globs.map((glob) => `\`${oneLine(glob)}\``).join(', ');
}

function scopeSection({ roles }: Policy, role: AgentRole): string {
  const { add = [], remove = [], only } = roles[role]?.scope ?? {};
  return section('Your files in this repository', 'Where this differs from what is said above, this holds.', [
    ...(only === undefined
      ? []
      : [`Of your usual files outside the run's folder, you may write only: ${listed(only)}.`]),
    ...(add.length > 0 ? [`You may also write ${GAINS[role]} that match: ${listed(add)}.`] : []),
    ...(remove.length > 0 ? [`You may not write: ${listed(remove)}.`] : []),
  ]);
}

function ruleSections({ pathRules }: Policy, role: AgentRole): string[] {
  // Those who plan the work or review it must know what binds the others.
  const oversees = role !== 'tester' && role !== 'implementer';
  const items = (rules: readonly PathRule[], say: (text: string) => string = (text) => text): string[] =>
    rules.flatMap((rule) => {
      const whose = isFor(rule, role) ? '' : ` (binds only: ${rule.roles?.join(', ')})`;
      return whose === '' || oversees ? [`${listed(rule.paths)}${whose}: ${say(oneLine(rule.text))}`] : [];
    });
  return [
    section(
      'Denied paths',
      'Any change to these is undone, a rename or a deletion too. If the task cannot be done without one, submit `blocked`. ' +
        'The quoted reasons explain, and ask nothing more of you.',
      items(pathRules.deny, JSON.stringify),
    ),
    section(
      'Required by path',
      role === 'reviewer'
        ? 'Work on these paths must do as follows. No gate checks that, so report each breach as a finding.'
        : 'Work on these paths must do as follows. If yours cannot, submit `blocked` and say why.',
      items(pathRules.require),
    ),
    section(
      'Suggested by path',
      'Advice for work on these paths. Depart from it only for a reason, and give that in your summary.',
      items(pathRules.suggest.filter((rule) => isFor(rule, role))),
    ),
  ];
}

function regenerateSection({ regenerate }: Policy): string {
  return section(
    'Regenerated files',
    'The controller makes these from your files when you submit. Never edit them: what your folder has there is discarded. ' +
      'A fixture that is made from new code proves nothing about it, so a test of new behaviour must assert a value of its own.',
    regenerate.map(
      ({ paths, command, when }) =>
        `${listed(paths)}: by ${listed([command])}, after ${when === undefined ? 'any change' : `a change to ${listed(when)}`}.`,
    ),
  );
}
