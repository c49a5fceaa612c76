interface SetupPage {
  /** GitHub's page for new Apps, where the form posts. */
  action: string;
  manifest: { callback_urls: string[]; default_permissions: Record<string, string>; hook_attributes: { url: string } };
  hasPublicUrl: boolean;
  envFile: string;
}

function html(text: string): string {
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

export function setupPage({ action, manifest, hasPublicUrl, envFile }: SetupPage): string {
  const permissions = Object.entries(manifest.default_permissions).map(([name, level]) => `${name}: ${level}`);
  const warning = `<p><strong>github.com cannot reach that address and will refuse it.</strong> Set
<code>FORGEGATE_PUBLIC_URL</code> to this server's public address and start it again, unless your GitHub runs on
this machine.</p>`;
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>Register Forgegate</title>
<style>
  :root { color-scheme: light dark; }
  body { font: 1rem/1.5 system-ui, sans-serif; max-width: 40rem; margin: 3rem auto; padding: 0 1rem; }
  button { font: inherit; padding: 0.5rem 1rem; }
</style>
<h1>Register Forgegate</h1>
<p>This server has no GitHub App yet. The new App asks for <code>${html(permissions.join(', '))}</code>,
and its webhooks go to <code>${html(manifest.hook_attributes.url)}</code>.</p>
${hasPublicUrl ? '' : warning}
<ol>
  <li>Confirm the App on GitHub. Its credentials are saved in <code>${html(envFile)}</code>.</li>
  <li>Install it on your repositories.</li>
  <li>Start <code>forgegate serve</code> again.</li>
</ol>
<form method="post" action="${html(action)}">
  <input type="hidden" name="manifest" value="${html(JSON.stringify(manifest))}">
  <button>Register the GitHub App</button>
</form>
</html>
`;
}
