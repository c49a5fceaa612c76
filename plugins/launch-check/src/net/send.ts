import { request as httpRequest, type IncomingHttpHeaders, type IncomingMessage } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { promisify } from 'node:util';
import { brotliDecompress, unzip } from 'node:zlib';
import { CheckError, messageOf } from '../errors.js';

const MOST_BYTES = 20_000_000;
const SECONDS = 10;
const DECODERS = { br: promisify(brotliDecompress), gzip: promisify(unzip), deflate: promisify(unzip) };

export class TooLarge extends CheckError {}

export interface Sending {
  method?: string;
  headers?: Record<string, string>;
  body?: Buffer;
  /** The body is not read at all. */
  statusOnly?: boolean;
}

export interface Reply {
  url: URL;
  status: number;
  headers: IncomingHttpHeaders;
  /** Decoded. */
  body: Buffer;
  /** As they came over the wire. */
  bytes: number;
  ms: number;
}

/** One request, bounded in time from its start to its last byte, and in size before and after decoding. */
export async function send(url: URL, sending: Sending, deadline: AbortSignal): Promise<Reply> {
  const [began, timeout] = [performance.now(), AbortSignal.timeout(SECONDS * 1000)];
  const headers = {
    'user-agent': 'Mozilla/5.0 (compatible; launch-check)',
    accept: 'text/html,*/*;q=0.8',
    ...sending.headers,
    'accept-encoding': 'br, gzip',
  };
  try {
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const options = { method: sending.method, headers, signal: AbortSignal.any([timeout, deadline]) };
      (url.protocol === 'https:' ? httpsRequest : httpRequest)(url, options, resolve)
        .on('error', reject)
        .end(sending.body);
    });
    const chunks: Buffer[] = [];
    let bytes = 0;
    if (sending.statusOnly) response.destroy();
    else {
      for await (const chunk of response as AsyncIterable<Buffer>) {
        bytes += chunk.length;
        if (bytes > MOST_BYTES) throw tooLarge(url);
        chunks.push(chunk);
      }
    }
    const encoding = response.headers['content-encoding']?.toLowerCase() ?? '';
    const decode =
      bytes > 0 && Object.hasOwn(DECODERS, encoding) ? DECODERS[encoding as keyof typeof DECODERS] : undefined;
    const body = decode ? await decode(Buffer.concat(chunks), { maxOutputLength: MOST_BYTES }) : Buffer.concat(chunks);
    return {
      url,
      status: response.statusCode ?? 0,
      headers: response.headers,
      body,
      bytes,
      ms: performance.now() - began,
    };
  } catch (error) {
    deadline.throwIfAborted();
    if (timeout.aborted)
      throw new CheckError(
        `${url} did not finish answering within ${SECONDS} s.`,
        'See that it loads in a browser, and try again.',
      );
    throw explain(url, error);
  }
}

function tooLarge(url: URL): CheckError {
  return new TooLarge(`${url} sends more than ${MOST_BYTES / 1e6} MB, or never ends.`, 'Give the address of a page.');
}

function explain(url: URL, error: unknown): CheckError {
  if (error instanceof CheckError) return error;
  const { code = '' } = error as NodeJS.ErrnoException;
  if (code === 'ERR_BUFFER_TOO_LARGE') return tooLarge(url);
  if (/CERT|TLS|SSL|SIGNATURE|EPROTO/.test(code))
    return new CheckError(
      `HTTPS to ${url.host} failed (${messageOf(error)}).`,
      'Mend its certificate. For a private authority, name its file in NODE_EXTRA_CA_CERTS.',
    );
  return new CheckError(
    `Could not load ${url} (${messageOf(error) || code}).`,
    'Check the address, and that the site is up.',
  );
}
