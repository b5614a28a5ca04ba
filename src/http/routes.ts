import { Controller, VERSION_NEUTRAL, type Type } from '@nestjs/common';
import type { A2AConfig } from '../lib/config.js';
import { GUARDS_METADATA, PATH_METADATA, SWAGGER_EXCLUDE_METADATA } from '../lib/nest-internals.js';
import * as is from '../lib/option-rules.js';
import type { RouteDecorators, RouteGroup } from '../api/options.js';
import type { RoutePaths } from '../lib/route-paths.js';
import { wrapMethod, type Method } from '../lib/wrap-method.js';
import {
  A2ACardController,
  A2AEndpointCardController,
  A2ARootCardController,
} from './card.controller.js';
import { A2AMcpController, A2AMcpMetadataController } from './mcp.controller.js';
import { A2AController, A2ARootController } from './protocol.controller.js';

/** A controller, and where it goes once the options are known. */
export interface RouteSet {
  controller: Type;
  group: RouteGroup;
  /** `undefined` leaves its routes out. */
  path(config: A2AConfig, paths: RoutePaths): string | undefined;
}

export const PROTOCOL_ROUTES: RouteSet[] = [
  { controller: A2AController, group: 'protocol', path: ({ prefix }) => `${prefix}/a2a` },
  {
    controller: A2ARootController,
    group: 'protocol',
    path: ({ options }) => (options.root ? '/' : undefined),
  },
  { controller: A2AEndpointCardController, group: 'cards', path: ({ prefix }) => `${prefix}/a2a` },
  { controller: A2ARootCardController, group: 'cards', path: () => '/' },
  { controller: A2ACardController, group: 'cards', path: ({ prefix }) => `${prefix}/.well-known` },
  { controller: A2AMcpController, group: 'protocol', path: ({ mcpPath }) => mcpPath },
  {
    controller: A2AMcpMetadataController,
    group: 'cards',
    path: ({ mcpPath, options }, paths) =>
      mcpPath && options.auth !== 'none' ? paths.mcpMetadata : undefined,
  },
];

/**
 * One app's controllers. Nest keeps paths and decorators on the class, so each app gets subclasses
 * of its own, and two in one process do not interfere.
 */
export class AppRoutes {
  private readonly sets: RouteSet[];

  constructor(sets: RouteSet[], decorators: RouteDecorators = []) {
    checkDecorators(decorators);
    this.sets = sets.map((set) => {
      const own = Array.isArray(decorators) ? decorators : decorators[set.group];
      return { ...set, controller: subclass(set.controller, own ?? []) };
    });
  }

  get controllers(): Type[] {
    return this.sets.map(({ controller }) => controller);
  }

  /** Throws if the options cannot be combined with the decorators. */
  check({ options }: A2AConfig): void {
    for (const set of this.sets)
      if (options.grpc && set.group === 'protocol') refuseGuards(set.controller);
  }

  /** Nest reads the paths when the app starts, by when the options and the host's prefix are known. */
  mount(config: A2AConfig, paths: RoutePaths): void {
    for (const set of this.sets) {
      Controller({ path: set.path(config, paths) ?? [], version: VERSION_NEUTRAL })(set.controller);
    }
  }
}

/** A guard that the host put on the agents' routes must not have a way around it. */
function refuseGuards({ prototype }: Type): void {
  const isGuarded = (name: string): boolean =>
    name !== 'constructor' && Reflect.hasMetadata(GUARDS_METADATA, prototype[name]);
  if (!Object.getOwnPropertyNames(prototype).some(isGuarded)) return;
  throw new Error(
    'A2AModule: "grpc" cannot be combined with a guard in routeDecorators for the protocol, since a guard needs an HTTP request and a gRPC call has none. Check callers in "auth".',
  );
}

function checkDecorators(decorators: RouteDecorators): void {
  const list = is.listOf(is.func);
  const byGroup = is.shape(
    {},
    { cards: list, protocol: list, admin: list, approvals: list, console: list },
  );
  const problem = (Array.isArray(decorators) ? list : byGroup)(decorators, 'routeDecorators');
  if (problem) throw new Error(`A2AModule: ${problem}.`);
}

function subclass(Base: Type<object>, decorators: MethodDecorator[]): Type {
  const Sub = Object.defineProperty(class extends Base {}, 'name', { value: Base.name });
  Controller()(Sub);
  // The cards and the admin API's own document describe these routes.
  Reflect.defineMetadata(SWAGGER_EXCLUDE_METADATA, [true], Sub);
  const base = Base.prototype as Record<string, Method>;
  for (const name of Object.getOwnPropertyNames(base)) {
    const method = base[name] as Method;
    if (name === 'constructor' || !Reflect.hasMetadata(PATH_METADATA, method)) continue;
    let descriptor: PropertyDescriptor = {
      value: wrapMethod(method),
      writable: true,
      configurable: true,
    };
    for (const decorate of decorators) {
      descriptor = decorate(Sub.prototype, name, descriptor) ?? descriptor;
      if (typeof descriptor === 'function') {
        throw new Error('A2AModule: call each of routeDecorators, as in [Public()], not [Public].');
      }
    }
    Object.defineProperty(Sub.prototype, name, descriptor);
  }
  return Sub;
}
