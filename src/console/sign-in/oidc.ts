import * as oauth from 'oauth4webapi';
import type { SignInSettings } from '../../admin/pages/sign-in-provider.js';
import { PAGE_URL } from '../shared/addresses.js';
import { settingOf } from '../shared/settings.js';

// OpenID Connect's code flow with PKCE, as a public client.

interface Attempt {
  state: string;
  nonce: string;
  verifier: string;
  /** The link that was followed, to return to. */
  hash: string;
}

const ATTEMPT_KEY = `sign-in ${PAGE_URL}`;

/** Absent unless the module has the option `signIn`. */
export const SIGN_IN = settingOf<SignInSettings>('sign-in');

/** Goes to the provider. With `anew` it asks who they are even if it remembers them. */
export async function leaveForProvider(anew: boolean): Promise<void> {
  const { server, clientId, scope, params } = settings();
  if (!isSecureContext) throw new Error('Signing in needs this page to be opened over https.');
  const attempt: Attempt = {
    state: oauth.generateRandomState(),
    nonce: oauth.generateRandomNonce(),
    verifier: oauth.generateRandomCodeVerifier(),
    hash: location.hash,
  };
  sessionStorage.setItem(ATTEMPT_KEY, JSON.stringify(attempt));
  const url = new URL(server.authorization_endpoint);
  const parameters = {
    ...params,
    response_type: 'code',
    client_id: clientId,
    redirect_uri: PAGE_URL,
    scope,
    state: attempt.state,
    nonce: attempt.nonce,
    code_challenge: await oauth.calculatePKCECodeChallenge(attempt.verifier),
    code_challenge_method: 'S256',
    ...(anew && { prompt: 'login' }),
  };
  for (const [name, value] of Object.entries(parameters)) url.searchParams.set(name, value);
  location.assign(url);
}

/** The access token, if the provider has just sent the person back. Restores their link. */
export async function tokenFromProvider(): Promise<string | undefined> {
  const reply = new URLSearchParams(location.search);
  if (!SIGN_IN || !reply.has('state') || !(reply.has('code') || reply.has('error')))
    return undefined;
  const attempt = JSON.parse(sessionStorage.getItem(ATTEMPT_KEY) ?? 'null') as Attempt | null;
  sessionStorage.removeItem(ATTEMPT_KEY);
  history.replaceState(null, '', PAGE_URL + (attempt?.hash ?? ''));
  if (!attempt) throw new Error('That sign-in was not started in this tab. Please sign in again.');
  try {
    return await redeem(reply, attempt);
  } catch (error) {
    const { error_description, error: code, message } = error as oauth.ResponseBodyError;
    throw new Error(`Signing in did not succeed: ${error_description ?? code ?? message}`);
  }
}

async function redeem(reply: URLSearchParams, attempt: Attempt): Promise<string> {
  const { server, clientId, params } = settings();
  const client = { client_id: clientId };
  const response = await oauth.authorizationCodeGrantRequest(
    server,
    client,
    oauth.None(),
    oauth.validateAuthResponse(server, client, reply, attempt.state),
    PAGE_URL,
    attempt.verifier,
    {
      // RFC 8707 has a client name the resource again when it asks for the token.
      additionalParameters: params.resource ? { resource: params.resource } : undefined,
      signal: AbortSignal.timeout(20_000),
      // The module takes an `http` issuer only on loopback.
      [oauth.allowInsecureRequests]: server.issuer.startsWith('http:'),
    },
  );
  const tokens = await oauth.processAuthorizationCodeResponse(server, client, response, {
    expectedNonce: attempt.nonce,
  });
  return tokens.access_token;
}

function settings(): Required<SignInSettings> {
  if (SIGN_IN?.server) return { ...SIGN_IN, server: SIGN_IN.server };
  throw new Error('The sign-in service cannot be reached. Reload this page to try again.');
}
