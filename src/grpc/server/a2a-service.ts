import type { Authenticator } from '../../auth/authenticator.js';
import { extensionsHeader, extensionsOf } from '../../http/service-parameters.js';
import { A2AError } from '../../protocol/errors.js';
import type { Operation } from '../../protocol/methods.js';
import type { JsonObject } from '../../protocol/model.js';
import type { Admission, Arrival } from '../../tasks/admission/admission.js';
import { tooDeep } from '../../tasks/admission/json-depth.js';
import type { Operations, WireRequest } from '../../tasks/admission/operations.js';
import { TaskStream } from '../../tasks/events/task-stream.js';
import { METHODS, type Codec } from '../methods.js';
import type { ServerCall } from './server-call.js';

/** The specification's service. It only translates: the rules are those of `Admission`. */
export class A2AService {
  constructor(
    private readonly authenticator: Authenticator,
    private readonly admission: Admission,
    private readonly operations: Operations,
    private readonly jsonDepth: number,
    private readonly httpOriginAt: (authority: string) => WireRequest['origin'],
  ) {}

  async answer(operation: Operation, call: ServerCall): Promise<void> {
    const { result, extensions } = await this.perform(operation, call);
    const codec = METHODS[operation].response;
    call.sendHeaders(extensionsHeader('1.0', extensions));
    // The promise is returned and not awaited, so that the request can be freed while a slow reader
    // keeps the stream open.
    if (result instanceof TaskStream) return pump(result, codec, call);
    call.write(codec.encode(result ?? {}));
    call.end();
  }

  private async perform(
    operation: Operation,
    call: ServerCall,
  ): Promise<{ result: object | null; extensions: string[] }> {
    const caller = await this.authenticator.identify(call.header);
    const { tenant, ...params } = this.decode(operation, await call.read());
    const access = await this.admission.authorize(caller, tenant as string | undefined);
    if (!/^1\.0(\.\d+)?$/.test(call.header('a2a-version'))) {
      throw new A2AError('VERSION_NOT_SUPPORTED', 'gRPC needs the metadata "a2a-version: 1.0".');
    }
    const arrival: Arrival = {
      version: '1.0',
      operation,
      body: params,
      extensions: extensionsOf(call.header),
      headers: call.headers,
      onHangUp: call.onClose.bind(call),
    };
    const origin = this.httpOriginAt(call.authority);
    return this.admission.admit(access, arrival, (admitted) =>
      this.operations.perform(admitted, { operation, params, origin }),
    );
  }

  private decode(operation: Operation, bytes: Buffer): JsonObject {
    try {
      return METHODS[operation].request.decode(bytes);
    } catch (error) {
      const { message } = error as Error;
      // The decoder recurses, so nesting far past the limit overflows the stack before it is measured.
      if (/call stack|recursion/i.test(message)) throw tooDeep(this.jsonDepth);
      throw new A2AError('PARSE_ERROR', `The request of ${operation} cannot be read: ${message}.`);
    }
  }
}

/** Sends events as fast as the reader takes them. Those that it is not ready for stay in the log. */
async function pump(stream: TaskStream, codec: Codec, call: ServerCall): Promise<void> {
  call.onClose(() => stream.close());
  for (let events; (events = await stream.next());) {
    while (events.length > 0) await call.send(codec.encode(events.shift()?.response ?? {}));
  }
  call.end();
}
