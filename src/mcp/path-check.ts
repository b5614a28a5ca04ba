import { Injectable, RequestMethod, type OnModuleInit, type Type } from '@nestjs/common';
import { ApplicationConfig, DiscoveryService, MetadataScanner } from '@nestjs/core';
import { A2AMcpController } from '../http/mcp.controller.js';
import { A2AConfig, toPathPrefix } from '../lib/config.js';
import { METHOD_METADATA, MODULE_PATH, PATH_METADATA } from '../lib/nest-internals.js';
import { McpSettings } from './mcp.options.js';

/** Stops start-up if two things want our path, since the one that Nest mounts first would hide the other. */
@Injectable()
export class PathCheck implements OnModuleInit {
  constructor(
    private readonly discovery: DiscoveryService,
    private readonly scanner: MetadataScanner,
    private readonly host: ApplicationConfig,
    private readonly config: A2AConfig,
  ) {}

  onModuleInit(): void {
    const settings = this.discovery.getProviders().filter(({ token }) => token === McpSettings);
    if (settings.length > 1) throw new Error('A2AMcpModule is imported twice. Keep one.');
    // A version, like a `RouterModule`, moves the app's routes and not ours.
    if (this.host.getVersioning()) return;
    const { mcpPath = '' } = this.config;
    for (const { metatype, host } of this.discovery.getControllers()) {
      const type = metatype as Type;
      if (type.prototype instanceof A2AMcpController || isMoved(host?.metatype)) continue;
      if (!this.postPathsOf(type).includes(mcpPath.toLowerCase())) continue;
      throw new Error(
        `A2AMcpModule: ${type.name} serves ${mcpPath} too. Give A2AMcpModule another "path", such as 'agents/mcp'.`,
      );
    }
  }

  private postPathsOf(controller: Type): string[] {
    const prototype = controller.prototype as Record<string, object>;
    const takesPosts = (method: object): boolean =>
      [RequestMethod.POST, RequestMethod.ALL].includes(
        Reflect.getMetadata(METHOD_METADATA, method),
      );
    const methods = this.scanner
      .getAllMethodNames(prototype)
      .map((name) => prototype[name] as object);
    const own = methods.filter(takesPosts).flatMap(pathsOn);
    return pathsOn(controller).flatMap((base) => own.map((path) => (base + path).toLowerCase()));
  }
}

function pathsOn(holder: object): string[] {
  return [(Reflect.getMetadata(PATH_METADATA, holder) ?? '') as string].flat().map(toPathPrefix);
}

function isMoved(module: Type | undefined): boolean {
  return Reflect.getMetadataKeys(module ?? {}).some((key) => String(key).startsWith(MODULE_PATH));
}
