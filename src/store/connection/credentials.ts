import type { ConnectionOptions as TlsOptions } from 'node:tls';
import type pg from 'pg';
import { parse } from 'pg-connection-string';
import type { ServerOptions } from '../../api/options.js';
import { unavailable } from '../../lib/unavailable.js';
import { describeError } from './errors.js';

type Server = Pick<ServerOptions, 'url' | 'ssl' | 'password'>;

/**
 * The config with which `pg` reaches a server. Given a URL, `pg` would ignore `password`, and would
 * ignore `ssl` if the URL has an `sslmode`. So if either option is set, the URL is parsed here.
 * `option` names the URL in errors.
 */
export function clientConfigOf(
  { url = '', ssl, password }: Server,
  option: string,
): pg.ClientConfig {
  const inUrl = readUrl(url.trim(), option);
  if (ssl === undefined && !password) return { connectionString: url.trim() };
  return {
    ...inUrl,
    ssl: ssl ? tlsOptionsOf(ssl, inUrl.ssl) : (inUrl.ssl ?? ssl),
    password: typeof password === 'function' ? transient(password) : password || inUrl.password,
  };
}

/** For a second URL of the same database, which may sign in as another user. */
export function clientConfigBeside(main: Server, url = '', option: string): pg.ClientConfig {
  const password = readUrl(url.trim(), option).password ? undefined : main.password;
  return clientConfigOf({ url, ssl: main.ssl, password }, option);
}

function readUrl(url: string, option: string): pg.ClientConfig {
  try {
    // This throws for a stray %. `pg` would accept it, and then decode only some of the password's
    // escapes.
    decodeURIComponent(url.slice(0, url.lastIndexOf('@') + 1));
    return parse(url) as pg.ClientConfig;
  } catch (error) {
    assertReadableUrl(error, option);
    throw new Error(`"${option}" cannot be used: ${describeError(error)}`, { cause: error });
  }
}

/** Replaces a URL parser's error, which says too little and may hold the password. */
export function assertReadableUrl(error: unknown, option: string): void {
  const { name, code } = Object(error) as NodeJS.ErrnoException;
  if (name !== 'URIError' && code !== 'ERR_INVALID_URL') return;
  throw new Error(
    `"${option}" is not a valid URL. Its user name and password need percent-encoding, ` +
      'as by encodeURIComponent: write % as %25, # as %23, / as %2F and ? as %3F.',
  );
}

/**
 * Merges `ssl` with the certificate files that the URL names. The URL's `sslmode` is ignored, since
 * it may turn checks off.
 */
function tlsOptionsOf(given: true | TlsOptions, inUrl: pg.ClientConfig['ssl']): TlsOptions {
  const { ca, cert, key } = Object(inUrl) as TlsOptions;
  // `pg` hides `key` from a spread, in any object that it has been given before.
  return { ca, cert, ...(given === true ? {} : given), key: (given as TlsOptions).key ?? key };
}

/** A token service that is down for a moment is an outage, and must not fail a step. */
function transient(password: (...args: unknown[]) => string | Promise<string>) {
  return async (...args: unknown[]): Promise<string> => {
    try {
      return await password(...args);
    } catch (error) {
      throw unavailable(
        `The function in "database.password" failed: ${describeError(error)}`,
        error,
      );
    }
  };
}
