import { Injectable, SetMetadata } from '@nestjs/common';
import type { AgentExtension, AgentProvider } from '../protocol/card.js';
import { SCOPE_OPTIONS_METADATA } from '../lib/nest-internals.js';

export const AGENT_METADATA = 'nest-a2a:agent';

/** What an agent says of itself on its card, and who may call it. */
export interface A2AAgentOptions {
  /** The last segment of its URL. Tasks are stored under it, so keep it. */
  id: string;
  name: string;
  description: string;
  /** Default `'1.0.0'`. */
  version?: string;
  provider?: AgentProvider;
  documentationUrl?: string;
  iconUrl?: string;
  /** Media types, such as `image/*`. Where they are given, a part of another type is refused. */
  defaultInputModes?: string[];
  defaultOutputModes?: string[];
  /** Short for `defaultInputModes`. */
  inputModes?: string[];
  /** Short for `defaultOutputModes`. */
  outputModes?: string[];
  /** Each is on unless turned off. */
  capabilities?: { streaming?: boolean; pushNotifications?: boolean };
  extensions?: AgentExtension[];
  /** A caller needs all of these for any operation. */
  scopes?: string[];
  /**
   * Callers must have a card signed by a key in the module's `trust`. Its URL is in a claim of
   * their token, `agent_card` by default.
   */
  signedCallers?: boolean | { claim: string };
  /**
   * What a new message does while its caller has a submitted or working task with this agent in the
   * same context: start beside it, be refused, wait for it, or go to it, which needs a skill with
   * `messages`. Default `'parallel'`.
   */
  whenBusy?: 'parallel' | 'reject' | 'queue' | 'steer';
  /** A message with no `taskId` answers its caller's question, if exactly one is open in its context. */
  answerByContext?: boolean;
  /** Its card is also served at the root. Implied for an only agent. */
  default?: boolean;
}

/**
 * Declares a provider to be an agent.
 *
 * @example
 * @A2AAgent({ id: 'weather', name: 'Weather', description: 'Gives forecasts.' })
 * export class WeatherAgent {}
 */
export function A2AAgent(options: A2AAgentOptions): ClassDecorator {
  return (target) => {
    SetMetadata(AGENT_METADATA, { ...options })(target);
    // Leaves the scope of an `@Injectable({ scope })` on the same class as it is.
    if (!Reflect.hasOwnMetadata(SCOPE_OPTIONS_METADATA, target)) Injectable()(target);
  };
}
