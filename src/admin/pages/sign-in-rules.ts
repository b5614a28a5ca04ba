import * as is from '../../lib/option-rules.js';
import { isJsonObject } from '../../protocol/json.js';

/**
 * Parameters that `signIn.params` may not set. They tie a sign-in to its tab, its page and its
 * client, or a provider would read them in place of those that do.
 */
const RESERVED_PARAMS = new Set([
  'response_type',
  'response_mode',
  'redirect_uri',
  'state',
  'nonce',
  'code_challenge',
  'code_challenge_method',
  'code_verifier',
  'request',
  'request_uri',
]);

/** Why each of some other parameters is refused. */
const REASONS = new Map([
  ['client_id', 'use signIn.clientId'],
  ['scope', 'use signIn.scope'],
  ['client_secret', 'anyone can read these parameters in the page, whose client must be public'],
]);

/** The check of the option `signIn.params`. */
export const signInParamsRule: is.Rule = is.all(
  is.rule('an object', isJsonObject),
  (params, path) =>
    Object.entries(params as object)
      .map(([name, value]) => problemWith(name, value, `${path}.${name}`))
      .find(Boolean),
);

function problemWith(name: string, value: unknown, path: string): string | undefined {
  // Some providers ignore the letter case of a parameter's name.
  const plain = name.trim().toLowerCase();
  const reason = RESERVED_PARAMS.has(plain)
    ? 'the pages keep it for themselves, to make signing in safe'
    : REASONS.get(plain);
  return reason ? `${path} cannot be set: ${reason}` : is.text(value, path);
}
