import type { LookupFunction } from 'node:net';
import type { Experimental_DownloadFunction as DownloadFunction } from 'ai';
import { TaskFailedError, TaskRejectedError } from '../../api/skill-errors.js';
import type { AddressRules } from '../../lib/address-rules.js';
import type { Message } from '../../protocol/model.js';
import type { CallParams, Model } from '../model/types.js';
import { readDataUrl } from './data-url.js';
import { download, type DownloadedFile } from './download.js';
import { replaceFiles, type PromptFile, type Replacement } from './prompt-files.js';
import { isProviderFile, isWebUrl, mayOpenWithAppRights, providerReads } from './url-rules.js';
import type { SupportedUrls } from './url-rules.js';

/** The limit for all the downloads of one loop, which stay in memory for its next call. */
const MAX_MIB = 64;
/** The time limit for all the downloads of one call. */
const TIMEOUT_MS = 120_000;

const NOT_DOWNLOADED = 'A file could not be downloaded for the model';
const UNKNOWN_TYPE = 'application/octet-stream';

export interface FileOptions {
  allowUrl?: (url: URL) => boolean | PromiseLike<boolean>;
  experimental_download?: DownloadFunction;
}

/**
 * Decides what becomes of each file that a loop gives its model by URL. The URL may be a caller's,
 * while the provider reads it with the app's rights, and a download starts inside the app's network.
 */
export class ModelFiles {
  private readonly downloads = new Map<string, DownloadedFile>();
  private bytes = 0;

  constructor(
    /** The messages that the caller has sent to the task. */
    private readonly sent: () => Message[],
    private readonly rules: AddressRules,
    private readonly options: FileOptions,
  ) {}

  /** The call as the provider may get it. A URL that is not allowed rejects the task. */
  async prepare(model: Model, params: CallParams, signal: AbortSignal): Promise<CallParams> {
    const supported = (await model.supportedUrls) ?? {};
    const replace = async (file: PromptFile, limited: AbortSignal): Promise<Replacement> => {
      const next = await this.replacementOf(file, supported, limited);
      if (!next || next instanceof URL) return next;
      return { data: next.data, mediaType: bestType(file.mediaType, next.mediaType) };
    };
    const prompt = await withTimeout(signal, (limited) =>
      replaceFiles(params.prompt, (file) => replace(file, limited)),
    );
    return { ...params, prompt, abortSignal: signal };
  }

  /** For the files that the SDK reads by itself, such as one that a model made and gave by URL. */
  forSdk(signal: AbortSignal): DownloadFunction {
    return (files) =>
      Promise.all(
        files.map(async ({ url, isUrlSupportedByModel }) => {
          if (isUrlSupportedByModel) return null;
          return (
            (await withTimeout(signal, (limited) => this.read(url, {}, false, limited))) ?? null
          );
        }),
      );
  }

  private async replacementOf(
    { source, mediaType }: PromptFile,
    supported: SupportedUrls,
    signal: AbortSignal,
  ): Promise<Replacement> {
    if (typeof source === 'string') {
      // A caller's string is a file's bytes, though it may read as the id of a provider's file.
      const isCallers = this.isInMessage(source);
      return isCallers ? { data: Buffer.from(source, 'base64'), mediaType } : undefined;
    }
    const isAllowed = await this.isAllowed(source);
    const isRead =
      providerReads(source, mediaType, supported) && (isAllowed || !mayOpenWithAppRights(source));
    const file = await this.read(source, supported, isRead, signal);
    return file ?? (isAllowed ? undefined : source);
  }

  /** The file, or nothing where the provider is left to read it. */
  private async read(
    url: URL,
    supported: SupportedUrls,
    isUrlSupportedByModel: boolean,
    signal: AbortSignal,
  ): Promise<DownloadedFile | undefined> {
    if (url.protocol === 'data:') return readDataUrl(url);
    await this.admit(url, supported);
    let file = this.downloads.get(url.href);
    try {
      const wanted = { url, isUrlSupportedByModel, abortSignal: signal };
      file ??= (await this.options.experimental_download?.([wanted]))?.[0] ?? undefined;
      if (!file && isUrlSupportedByModel) return undefined;
      file ??= await download(url, {
        admit: (next) => this.admit(next, supported),
        count: (bytes) => this.count(bytes),
        signal,
      });
    } catch (cause) {
      if (cause instanceof TaskRejectedError) throw cause;
      throw new TaskFailedError(`${NOT_DOWNLOADED}.`, { cause });
    }
    this.downloads.set(url.href, file);
    return file;
  }

  /** Throws the reason why a URL is refused, or gives the lookup that checks its host's address. */
  private async admit(url: URL, supported: SupportedUrls): Promise<LookupFunction | undefined> {
    if (await this.isAllowed(url)) return undefined;
    if (!isWebUrl(url)) {
      throw new TaskRejectedError(
        `A file's URL must be an http, https or data URL. "${url.protocol}" is not allowed.`,
      );
    }
    if (isProviderFile(url, supported)) {
      throw new TaskRejectedError(
        "A file's URL may not lead to the files that the model's provider keeps for this app.",
      );
    }
    const refusal = this.rules.refusal(url.href);
    if (refusal) throw new TaskRejectedError(`${NOT_DOWNLOADED}: its URL ${refusal}.`);
    return this.rules.lookup;
  }

  /** `allowUrl` gets a copy, so that what it judged is what is used. */
  private async isAllowed(url: URL): Promise<boolean> {
    return Boolean(await this.options.allowUrl?.(new URL(url)));
  }

  private count(bytes: number): void {
    if ((this.bytes += bytes) <= MAX_MIB * 2 ** 20) return;
    throw new TaskRejectedError(`${NOT_DOWNLOADED}: the files are over ${MAX_MIB} MiB in all.`);
  }

  private isInMessage(text: string): boolean {
    return this.sent()
      .flatMap(({ parts }) => parts)
      .some(
        ({ raw, url = '' }) =>
          raw === text || url === text || (URL.canParse(url) && new URL(url).href.includes(text)),
      );
  }
}

function withTimeout<T>(
  signal: AbortSignal,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const aborter = new AbortController();
  const timer = setTimeout(() => aborter.abort(), TIMEOUT_MS);
  return work(AbortSignal.any([signal, aborter.signal])).finally(() => clearTimeout(timer));
}

/** The stated type, unless it is vague, or the server names another format of image. */
function bestType(stated: string, served: string | undefined): string {
  const isVague = !/^[^/]+\/[^*]+$/.test(stated) || stated === UNKNOWN_TYPE;
  const areImages = [stated, served].every((type) => type?.startsWith('image/'));
  return ((isVague || areImages) && served) || stated || UNKNOWN_TYPE;
}
