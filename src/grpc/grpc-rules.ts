import type { GrpcOptions } from '../api/options.js';
import * as is from '../lib/option-rules.js';

const HOST_AND_PORT = /^(\[[\da-f:.]+\]|[\w.-]+):(\d{1,5})$/i;

const isAddress = (value: unknown): boolean =>
  typeof value === 'string' && Number(HOST_AND_PORT.exec(value.trim())?.[2]) < 2 ** 16;

/** Checks the `grpc` option. */
export const grpcRule: is.Rule = is.shape<GrpcOptions>(
  { address: is.rule("a host and a port, such as '0.0.0.0:50051'", isAddress) },
  {
    publicUrl: is.rule(
      "a host and a port, such as 'grpc.example.com:443', or a URL with no user name",
      (value) =>
        isAddress(value) ||
        (typeof value === 'string' &&
          /^(https?|grpcs?):\/\/[^@]+$/i.test(value.trim()) &&
          URL.canParse(value)),
    ),
    credentials: is.rule(
      'the ServerCredentials of @grpc/grpc-js, as from ServerCredentials.createSsl()',
      (value) => '_isSecure' in Object(value) && !('compose' in Object(value)),
    ),
    skipGlobalGuards: is.flag,
  },
);
