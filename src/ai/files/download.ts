import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import type { LookupFunction } from 'node:net';
import { pipeline, type Readable, type Transform } from 'node:stream';
import { createBrotliDecompress, createUnzip } from 'node:zlib';

const MAX_REDIRECTS = 5;
const REDIRECTS = new Set([301, 302, 303, 307, 308]);

/** An object store sends a file in the encoding that it was uploaded in, whatever was asked for. */
const DECODERS = new Map<string, () => Transform>([
  ['gzip', createUnzip],
  ['deflate', createUnzip],
  ['br', createBrotliDecompress],
]);

export interface DownloadedFile {
  data: Uint8Array;
  mediaType: string | undefined;
}

interface DownloadOptions {
  /** Is asked before each request, redirects too. It throws, or gives the lookup to connect by. */
  admit(url: URL): Promise<LookupFunction | undefined>;
  /** Is told the size of each chunk, and may throw. */
  count(bytes: number): void;
  signal: AbortSignal;
}

/** Reads a file with none of the app's credentials. */
export async function download(first: URL, options: DownloadOptions): Promise<DownloadedFile> {
  let url = first;
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const response = await get(url, await options.admit(url), options.signal);
    const { statusCode = 0, headers } = response;
    if (statusCode === 200) return read(response, options);
    response.destroy();
    if (!REDIRECTS.has(statusCode) || !headers.location) throw new Error(`HTTP ${statusCode}.`);
    url = new URL(headers.location, url);
  }
  throw new Error(`More than ${MAX_REDIRECTS} redirects.`);
}

/** On a connection of its own: one from a pool may have been opened under other rules. */
function get(
  url: URL,
  lookup: LookupFunction | undefined,
  signal: AbortSignal,
): Promise<IncomingMessage> {
  const client = url.protocol === 'https:' ? https : http;
  const options = { agent: false, lookup, signal, headers: { 'User-Agent': 'nest-a2a' } };
  return new Promise((resolve, reject) => client.get(url, options, resolve).on('error', reject));
}

async function read(response: IncomingMessage, options: DownloadOptions): Promise<DownloadedFile> {
  const { 'content-encoding': encoding = '', 'content-type': type } = response.headers;
  const decoder = DECODERS.get(encoding.toLowerCase())?.();
  // An error of either stream reaches the loop below.
  const body: Readable = decoder ? pipeline(response, decoder, () => {}) : response;
  const chunks: Buffer[] = [];
  for await (const chunk of body as AsyncIterable<Buffer>) {
    options.count(chunk.length);
    chunks.push(chunk);
  }
  return { data: Buffer.concat(chunks), mediaType: type?.split(';')[0]?.trim().toLowerCase() };
}
