import { loadOptionalPeer } from '../lib/optional-peer.js';

type ServerCode = typeof import('./server/listen.js');

const SERVER_CODE = './server/listen.js';

let bundled: (() => Promise<ServerCode>) | undefined;

/** `nest-a2a/grpc` calls this with an import that a bundler follows. */
export function provideServerCode(load: () => Promise<ServerCode>): void {
  bundled = load;
}

/**
 * The gRPC server's code, which imports `@grpc/grpc-js`. A bundler follows no path from here to it,
 * so an app without gRPC builds without that package.
 */
export async function loadServerCode(): Promise<ServerCode> {
  if (bundled) return bundled();
  await loadOptionalPeer('@grpc/grpc-js', 'grpc');
  try {
    return (await import(/* webpackIgnore: true */ /* @vite-ignore */ SERVER_CODE)) as ServerCode;
  } catch (cause) {
    const advice = `If the app is bundled, add "import 'nest-a2a/grpc'" to it`;
    throw new Error(`A2AModule: the gRPC server's code did not load. ${advice}.`, { cause });
  }
}
