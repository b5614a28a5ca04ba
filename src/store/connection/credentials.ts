import type { ConnectionOptions as TlsOptions } from 'node:tls';
import type pg from 'pg';
import { parse } from 'pg-connection-string';
import type { ServerOptions } from '../../api/options.js';
import { unavailable } from '../../lib/unavailable.js';
import { describe } from './errors.js';

type Server = Pick<ServerOptions, 'url' | 'ssl' | 'password'>;

/**
 * What `pg` needs to reach a server. Given a URL, `pg` would pass over `password` altogether, and
 * over `ssl` if the URL has an `sslmode`. So beside those options the URL is taken apart here.
 * `option` is the URL's name in an error.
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
    // `pg` would take a password with a stray % as it stands, and undo only some of its escapes.
    decodeURIComponent(url.slice(0, url.lastIndexOf('@') + 1));
    return parse(url) as pg.ClientConfig;
  } catch (error) {
    assertReadableUrl(error, option);
    throw new Error(`"${option}" cannot be used: ${describe(error)}`, { cause: error });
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

/** The files that a URL names still count. Its `sslmode` does not, since it may turn checks off. */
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
      throw unavailable(`The function in "database.password" failed: ${describe(error)}`, error);
    }
  };
}
