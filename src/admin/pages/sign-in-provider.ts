import { Injectable, Logger } from '@nestjs/common';
import type { AuthorizationServer } from 'oauth4webapi';
import { A2AConfig } from '../../lib/config.js';

const TIMEOUT_MS = 5000;
const KEEP_MS = 3600_000;

type ProviderMetadata = AuthorizationServer & {
  authorization_endpoint: string;
  token_endpoint: string;
};

/** What a page needs to sign someone in. */
export interface SignInSettings {
  clientId: string;
  scope: string;
  params: Record<string, string>;
  /** Absent while the provider cannot be reached. */
  server?: ProviderMetadata;
}

/**
 * The OpenID provider of the option `signIn`. The server reads its metadata, and not the browser,
 * because the page's security policy must name the token endpoint, which may be on another origin.
 */
@Injectable()
export class SignInProvider {
  private metadata: Promise<ProviderMetadata | undefined> | undefined;
  private readAt = 0;

  constructor(private readonly config: A2AConfig) {}

  async settings(): Promise<SignInSettings | undefined> {
    const { signIn } = this.config.options;
    if (!signIn) return undefined;
    if (!this.metadata || Date.now() - this.readAt > KEEP_MS) {
      this.readAt = Date.now();
      this.metadata = discover(new URL(signIn.issuer)).catch((error: Error) => {
        new Logger('A2ASignIn').warn(
          `The metadata of signIn.issuer cannot be read: ${error.message}`,
        );
        return (this.metadata = undefined);
      });
    }
    const wanted = new Set(['openid', ...(signIn.scope?.trim().split(/\s+/) ?? [])]);
    const params = Object.entries(signIn.params ?? {}).map(([name, value]): [string, string] => [
      name.trim(),
      value.trim(),
    ]);
    return {
      clientId: signIn.clientId.trim(),
      scope: [...wanted].join(' '),
      params: Object.fromEntries(params),
      server: await this.metadata,
    };
  }
}

async function discover(issuer: URL): Promise<ProviderMetadata> {
  // The package is ESM only. It is loaded on first use, so that CommonJS tests which never sign in
  // do not fail on it.
  const oauth = await import('oauth4webapi');
  const response = await oauth.discoveryRequest(issuer, {
    signal: AbortSignal.timeout(TIMEOUT_MS),
    // This is safe because start-up accepts an `http` issuer only on loopback.
    [oauth.allowInsecureRequests]: issuer.protocol === 'http:',
  });
  const metadata = await oauth.processDiscoveryResponse(issuer, response);
  const endpoints = [metadata.authorization_endpoint, metadata.token_endpoint];
  if (endpoints.every((url = '') => /^https?:/.test(url) && URL.canParse(url))) {
    return metadata as ProviderMetadata;
  }
  throw new Error('it lacks an authorization_endpoint or a token_endpoint');
}
