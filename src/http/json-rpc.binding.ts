import type { HttpRequest } from '../lib/http-request.js';
import { A2AError } from '../protocol/errors.js';
import { isJsonObject } from '../protocol/json.js';
import { isStreaming, V03_METHODS, type Operation } from '../protocol/methods.js';
import type { ProtocolVersion } from '../protocol/model.js';
import type { Binding, Invocation } from './binding.js';
import { keepsStatus, rpcError } from './errors.js';
import { versionOf } from './service-parameters.js';

const OPERATIONS = Object.keys(V03_METHODS) as Operation[];
const BY_SLASH_NAME = OPERATIONS.map((operation) => [V03_METHODS[operation], operation] as const);

/** Under 1.0 the slash names count too: some clients send them with 1.0 bodies. */
const METHODS: Record<ProtocolVersion, Map<string, Operation>> = {
  '0.3': new Map(BY_SLASH_NAME),
  '1.0': new Map<string, Operation>([
    ...BY_SLASH_NAME,
    ...OPERATIONS.map((name) => [name, name] as const),
  ]),
};

/** One JSON-RPC request, in either version. */
export class JsonRpcBinding implements Binding {
  readonly contentType: string = 'application/json';
  private id: string | number | null = null;
  private isV03Stream = false;

  get envelope(): [string, string] {
    return [`{"jsonrpc":"2.0","id":${JSON.stringify(this.id)},"result":`, '}'];
  }

  read(request: HttpRequest, body: unknown): Invocation {
    if (body === undefined) throw new A2AError('PARSE_ERROR', 'The body is empty.');
    if (Array.isArray(body)) throw invalidRequest('batches are not supported');
    if (!isJsonObject(body)) throw invalidRequest('the body must be an object');
    const { jsonrpc, id = null, method, params } = body;
    if (id !== null && typeof id !== 'string' && typeof id !== 'number') {
      throw invalidRequest('"id" must be a string, a number or null');
    }
    this.id = id;
    if (jsonrpc !== '2.0') throw invalidRequest('"jsonrpc" must be "2.0"');
    if (typeof method !== 'string') throw invalidRequest('"method" must be a string');
    const known = METHODS['1.0'].get(method);
    const version = versionOf(request);
    this.isV03Stream = version === '0.3' && known !== undefined && isStreaming(known);
    const operation = METHODS[version].get(method);
    if (operation) return { version, operation, params: params ?? {} };
    const hint = known
      ? `${known} needs the header "A2A-Version: 1.0"`
      : `Use one of ${(version === '0.3' ? Object.values(V03_METHODS) : OPERATIONS).join(', ')}`;
    throw new A2AError('METHOD_NOT_FOUND', `Method not found. ${hint}.`);
  }

  errorBody(error: A2AError): object {
    return { jsonrpc: '2.0', id: this.id, error: rpcError(error) };
  }

  statusOf(error: A2AError): number {
    return keepsStatus(error) ? error.status : 200;
  }

  /**
   * Whether a refused stream is answered with an error event. Under 0.3 it is, since that is the
   * only form that all clients turn into an error. Under 1.0 it is not: the official servers refuse
   * with plain JSON, and the official test kit takes any stream for an accepted call.
   */
  streamsError(error: A2AError): boolean {
    return this.isV03Stream && !keepsStatus(error);
  }
}

function invalidRequest(problem: string): A2AError {
  return new A2AError('INVALID_REQUEST', `Invalid JSON-RPC request: ${problem}.`);
}
