import { resolve } from '../net/client.js';

const QUOTED_SCRIPT = /["'`]([\w./@~:[\]()%+-]{1,300}\.m?js)(?:\?[\w=&.-]{0,100})?["'`]/g;
/** webpack's `"prefix" + (names[id] || id) + "." + { id: "hash" }[id] + ".js"`, from its last part. */
const ENDING = /\+\s*"([\w.-]{0,60}\.js)"/g;
const TABLE = /\{((?:\s*"?[\w-]+"?\s*:\s*"[^"]{1,200}"\s*,?)+)\s*\}\)?\[\w+\]/g;
const LONGEST_TEMPLATE = 20_000;

/** Where a script may load others from, some of them only on a click. Each is a guess, which a request then settles. */
export function scriptsNamedIn(text: string, url: URL, chunkIds: ReadonlySet<string>): URL[] {
  const names = [...[...text.matchAll(QUOTED_SCRIPT)].map(([, name = '']) => name), ...webpackChunks(text, chunkIds)];
  return names.flatMap((name) => {
    if (/^(\.{1,2}\/|\/|https?:)/.test(name)) return resolve(name, url) ?? [];
    // A bare path begins at the bundler's public folder, which is where this script's own path has its first part.
    const at = name.includes('/') ? url.pathname.lastIndexOf(`/${name.split('/')[0]}/`) : -1;
    const isFromNext = name.startsWith('static/chunks/') && at < 0;
    return resolve(isFromNext ? `/_next/${name}` : at < 0 ? name : `${url.pathname.slice(0, at)}/${name}`, url) ?? [];
  });
}

/** The chunks that webpack's `require.e` is asked for. Their names are put together in another file. */
export function chunkIdsIn(text: string): string[] {
  return [...text.matchAll(/\b\w{1,20}\.e\((\d{1,7})\)/g)].map(([, id = '']) => id);
}

function webpackChunks(text: string, chunkIds: ReadonlySet<string>): string[] {
  return [...text.matchAll(/\.u\s*=\s*(?:function\s*)?\(?\w+\)?\s*(?:=>|\{)/g)].slice(0, 5).flatMap(({ index }) => {
    const rest = text.slice(index, index + LONGEST_TEMPLATE);
    const [ending] = rest.matchAll(ENDING);
    if (ending === undefined) return [];
    const template = rest.slice(0, ending.index);
    const tables = [...template.matchAll(TABLE)].map(({ 1: rows = '', 0: whole, index: at }) => ({
      isNames: template.startsWith('||', at + whole.length),
      byId: new Map([...rows.matchAll(/"?([\w-]+)"?\s*:\s*"([^"]+)"/g)].map(([, id = '', value = '']) => [id, value])),
    }));
    const [names, hashes] = [true, false].map((isNames) => tables.find((table) => table.isNames === isNames)?.byId);
    const prefix = [...template.matchAll(/"([\w/.-]{0,200}\/)"\s*\+/g)].at(-1)?.[1] ?? '';
    const joint = /\+\s*"([.-])"\s*\+/.exec(template)?.[1];
    const stemOf = (id: string): string => {
      const [name, hash] = [names?.get(id) ?? id, hashes?.get(id)];
      return hash === undefined ? name : joint === undefined ? hash : name + joint + hash;
    };
    return [...(hashes?.keys() ?? chunkIds)].map((id) => prefix + stemOf(id) + ending[1]);
  });
}
