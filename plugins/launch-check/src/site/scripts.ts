import * as z from 'zod';
import { CheckError } from '../errors.js';
import { type Client, fileText, LeavesOrigin, pathOf, resolve } from '../net/client.js';
import type { Notebook } from '../notebook.js';
import { chunkIdsIn, scriptsNamedIn } from './chunks.js';
import type { Page } from './crawl.js';

const MOST_SCRIPTS = 500;

/** Something that any visitor can read. */
export interface Text {
  where: string;
  text: string;
}

const sourceMap = z.object({
  mappings: z.string().optional(),
  sources: z.array(z.string().nullable()).default([]),
  sourcesContent: z.array(z.string().nullable()).default([]),
});

/** The pages' scripts, those that they can load later, and the source maps of all. `loaded` are those that the browser asked for. */
export async function collectScripts(
  client: Client,
  pages: readonly Page[],
  loaded: readonly URL[],
  notebook: Notebook,
): Promise<Text[]> {
  const texts: Text[] = [];
  const scripts: { url: URL; text: string }[] = [];
  const [seen, chunkIds] = [new Set<string>(), new Set<string>()];
  const read = async (url: URL): Promise<string | undefined> => {
    const reply = await client.get(url);
    const where = pathOf(url, client.origin);
    if (reply instanceof CheckError) {
      if (!(reply instanceof LeavesOrigin)) notebook.gap('security', `${reply.message} It was not searched for keys.`);
    } else if (reply.status === 429 || reply.status >= 500)
      notebook.gap('security', `${where} gave HTTP ${reply.status}, and was not searched for keys.`);
    return fileText(reply);
  };

  let wanted = [
    ...loaded,
    ...pages.flatMap(({ served, reply }) => [
      ...served.resources.flatMap(({ kind, url }) => (kind === 'script' ? [url] : [])),
      ...scriptsNamedIn(reply.body.toString().replaceAll('\\"', '"'), reply.url, chunkIds),
    ]),
  ];
  for (;;) {
    const fresh = wanted.filter((url) => client.mayLoad(url) && !seen.has(url.href) && seen.add(url.href));
    if (seen.size > MOST_SCRIPTS) {
      notebook.gap(
        'security',
        `The site names more than ${MOST_SCRIPTS} scripts, and the rest were not searched for keys.`,
      );
      fresh.length = Math.max(0, fresh.length - (seen.size - MOST_SCRIPTS));
    }
    if (fresh.length === 0) break;
    const [known, idsBefore] = [scripts.length, chunkIds.size];
    for (const script of await Promise.all(fresh.map(async (url) => ({ url, text: await read(url) })))) {
      if (script.text === undefined) continue;
      scripts.push({ url: script.url, text: script.text });
      for (const id of chunkIdsIn(script.text)) chunkIds.add(id);
    }
    wanted = scripts
      .slice(chunkIds.size > idsBefore ? 0 : known)
      .flatMap(({ url, text }) => scriptsNamedIn(text, url, chunkIds));
  }

  for (const found of await Promise.all(
    scripts.map(async ({ url, text }) => {
      const where = pathOf(url, client.origin);
      const reply = await client.get(url);
      const header =
        reply instanceof CheckError ? undefined : (reply.headers.sourcemap ?? reply.headers['x-sourcemap']);
      const comment = /^sourceMappingURL=(\S+)/.exec(text.slice(text.lastIndexOf('sourceMappingURL=')))?.[1];
      const inline = /^data:[^,]*base64,(.*)/.exec(comment ?? '')?.[1];
      // A build that hides its maps still writes them beside the scripts.
      const mapUrl = resolve(String(header ?? comment ?? ''), url);
      const address = mapUrl && /\.map$/.test(mapUrl.pathname) ? mapUrl : new URL(`${url.origin}${url.pathname}.map`);
      const map = inline
        ? Buffer.from(inline, 'base64').toString()
        : client.mayLoad(address)
          ? await read(address)
          : undefined;
      const mapWhere = inline ? `the map inside ${where}` : pathOf(address, client.origin);
      return [{ where, text }, ...(map === undefined ? [] : sourcesIn(map, mapWhere, notebook))];
    }),
  ))
    texts.push(...found);
  return texts;
}

function sourcesIn(map: string, where: string, notebook: Notebook): Text[] {
  try {
    const { sources, sourcesContent } = sourceMap.parse(JSON.parse(map));
    if (sourcesContent.length === 0) return [{ where, text: map }];
    notebook.found('security/source-map', where);
    return sourcesContent.flatMap((text, index) =>
      text ? [{ where: `${sources[index] ?? 'a source'} in ${where}`, text }] : [],
    );
  } catch {
    return [{ where, text: map }];
  }
}
