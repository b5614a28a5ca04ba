import type { Type } from '@nestjs/common';
import { toPathPrefix } from '../lib/config.js';
import * as is from '../lib/option-rules.js';
import { isPlainPath } from '../lib/route-paths.js';
import { isHttpUrl } from '../protocol/cards/verify-options.js';

/** The options of `A2AMcpModule.forRoot`. */
export interface A2AMcpOptions {
  /** The agents whose skills are tools, by class or by id. Default: all. */
  agents?: (Type | string)[];
  /** How long a call waits for its task before it tells the client how to follow it. Default 20,000. */
  waitMs?: number;
  /** Lets a model give approvals and credentials through `task_answer`. Default false. */
  modelMayApprove?: boolean;
  /** Where it is served, after `A2AModule`'s `prefix`. Default `'mcp'`. */
  path?: string;
  /** The origins of web pages that may call it, beside that of `publicUrl`. */
  allowedOrigins?: string[];
  /** The issuers that clients get tokens from. Default: those of `auth.jwt`, or else of `signIn`. */
  authorizationServers?: string[];
}

const agent = is.rule(
  "an agent's class or id (is it undefined, from a circular import?)",
  (value) => typeof value === 'string' || typeof value === 'function',
);
const url = is.rule(
  'an absolute http or https URL',
  (value) => typeof value === 'string' && isHttpUrl(value),
);

const OPTIONS = is.shape<A2AMcpOptions>(
  {},
  {
    agents: is.all(
      is.listOf(agent),
      is.rule('left out, or have an agent', (list) => (list as unknown[]).length > 0),
    ),
    waitMs: is.integer(0, 3600_000),
    modelMayApprove: is.flag,
    path: is.all(
      is.text,
      is.rule("a plain path such as 'tools/mcp'", (path) => {
        const prefix = toPathPrefix(path as string);
        return prefix !== '' && isPlainPath(prefix);
      }),
    ),
    allowedOrigins: is.listOf(url),
    authorizationServers: is.listOf(url),
  },
);

/** The module's options, checked, with their defaults filled in. */
export class McpSettings {
  readonly agents: A2AMcpOptions['agents'];
  readonly waitMs: number;
  readonly modelMayApprove: boolean;
  /** With a slash before and none after. */
  readonly path: string;
  readonly allowedOrigins: string[];
  readonly authorizationServers: string[] | undefined;

  constructor(options: A2AMcpOptions) {
    const problem = OPTIONS(options, '');
    if (problem) throw new Error(`A2AMcpModule: ${problem}.`);
    this.agents = options.agents;
    this.waitMs = options.waitMs ?? 20_000;
    this.modelMayApprove = options.modelMayApprove ?? false;
    this.path = toPathPrefix(options.path ?? 'mcp');
    this.allowedOrigins = (options.allowedOrigins ?? []).map((one) => new URL(one).origin);
    this.authorizationServers = options.authorizationServers?.map((one) => one.trim());
  }
}
