import type { Notebook } from '../notebook.js';
import type { Page } from '../site/crawl.js';

type Policy = Map<string, string[]>;

const ANYWHERE = /^(\*|https?:(\/\/\*)?|data:)$/;

/** Several headers arrive joined by commas. A browser takes the first of a repeated directive. */
function policiesIn(header: string | string[] | undefined): Policy[] {
  return String(header ?? '')
    .split(',')
    .filter((policy) => policy.trim() !== '')
    .map((policy) => {
      const directives = policy.split(';').map((directive) => directive.trim().toLowerCase().split(/\s+/));
      return new Map(directives.reverse().map(([name = '', ...sources]) => [name, sources]));
    });
}

function weaknessesOf(policy: Policy): string[] {
  const sources = policy.get('script-src') ?? policy.get('default-src');
  if (sources === undefined) return ['inline scripts', 'eval', 'scripts from anywhere'];
  const elements = policy.get('script-src-elem') ?? sources;
  // Browsers ignore 'unsafe-inline' beside a nonce or a hash, and hosts beside 'strict-dynamic'.
  const isStrict = elements.includes("'strict-dynamic'");
  const isKeyed = isStrict || elements.some((source) => /^'(nonce|sha\d+)-/.test(source));
  return [
    elements.includes("'unsafe-inline'") && !isKeyed && 'inline scripts',
    sources.includes("'unsafe-eval'") && 'eval',
    elements.some((source) => ANYWHERE.test(source)) && !isStrict && 'scripts from anywhere',
  ].filter((weakness) => weakness !== false);
}

export function checkPolicies({ path, reply: { headers }, served }: Page, notebook: Notebook): void {
  const sent = policiesIn(headers['content-security-policy']);
  const [first, ...others] = [...sent, ...policiesIn(served.meta.get('content-security-policy'))].map(weaknessesOf);
  // A script must pass every policy, so only what all of them allow is allowed.
  const allowed = first?.filter((weakness) => others.every((other) => other.includes(weakness)));
  if (allowed === undefined)
    notebook.found(
      'security/no-csp',
      headers['content-security-policy-report-only'] ? `${path} has one that only reports` : path,
    );
  else if (allowed.length > 0) notebook.found('security/weak-csp', `${path} allows ${allowed.join(', ')}`);

  // In a meta tag, frame-ancestors does nothing. In a header, it overrides X-Frame-Options.
  const ancestors = sent.flatMap((policy) =>
    policy.has('frame-ancestors') ? [policy.get('frame-ancestors') ?? []] : [],
  );
  const isGuarded =
    ancestors.length > 0
      ? ancestors.some((sources) => !sources.some((source) => ANYWHERE.test(source)))
      : /^(deny|sameorigin)\b/i.test(String(headers['x-frame-options'] ?? ''));
  if (!isGuarded) notebook.found('security/framing', path);
}
