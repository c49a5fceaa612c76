import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import type { Dossier } from '../forge/dossier/schema.js';
import { packageFile } from '../forge/model/assets.js';
import type { Verdict } from '../forge/model/verdict.js';
import type { TimedEvent } from '../forge/runs/journal.js';
import type { RunView } from '../forge/runs/view.js';
import { html } from './markup.js';

/** What a file to share holds. */
export interface SharedEvidence {
  title: string;
  writtenAt: string;
  run?: Omit<RunView, 'place'>;
  events?: TimedEvent[];
  /** From a check of this very tree. A run's own is among its events. */
  verdict?: Verdict;
  dossier?: Dossier;
  /** Why there is no dossier. */
  problem?: string;
}

function sourceOf(text: string): string {
  return `'sha256-${createHash('sha256').update(text).digest('base64')}'`;
}

/** Mission Control's evidence view as one file, which may load nothing. `plain` is for a reader with no scripts. */
export async function sharedPage(evidence: SharedEvidence, plain: string): Promise<string> {
  const read = (name: string): Promise<string> => readFile(packageFile(`dist/web/${name}`), 'utf8');
  // Inside a script, `<!--` changes how the rest is parsed. In a string or a pattern, this is the same text.
  const [script, style] = [(await read('shared.js')).replaceAll('<!--', '\\x3c!--'), await read('shared.css')];
  const policy = `default-src 'none'; script-src ${sourceOf(script)}; style-src ${sourceOf(style)}; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'`;
  const head = html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<title>${evidence.title} · Forgegate</title>`;
  // With every `<` escaped, no text in the data can end its element.
  const data = JSON.stringify({ version: 1, ...evidence }).replaceAll('<', '\\u003c');
  return `${head}
<style>${style}</style>
<body>${html`<noscript><pre>${plain}</pre></noscript>`}<div id="root"></div>
<script type="application/json" id="evidence">${data}</script>
<script>${script}</script>
</html>
`;
}
