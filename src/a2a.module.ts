import {
  Module,
  type DynamicModule,
  type ModuleMetadata,
  type NestModule,
  type Provider,
} from '@nestjs/common';
import { ModuleRef } from '@nestjs/core';
import { A2ALifecycle } from './a2a.lifecycle.js';
import type {
  A2AModuleAsyncOptions,
  A2AModuleOptions,
  A2AOptionsFactory,
  A2AStaticOptions,
} from './a2a.options.js';
import { A2AReadyModule } from './a2a.ready.module.js';
import { A2AAdminModule } from './admin/admin.module.js';
import { ADMIN_ROUTES } from './admin/admin.routes.js';
import { A2AAgentsModule } from './agents/agents.module.js';
import type { A2AOptions } from './api/options.js';
import { A2AApprovalsModule } from './approvals/approvals.module.js';
import { APPROVAL_ROUTES } from './approvals/approvals.routes.js';
import { A2AAuthModule } from './auth/auth.module.js';
import { APP_MODULE_REF } from './auth/host-guard.js';
import { A2ACardsModule } from './cards/cards.module.js';
import { checkOptions } from './check-options.js';
import { A2AGrpcModule } from './grpc/grpc.module.js';
import { A2AHttpModule } from './http/http.module.js';
import { AppRoutes, PROTOCOL_ROUTES } from './http/routes.js';
import { A2AConfig, A2A_OPTIONS, MCP_PATH } from './lib/config.js';
import { A2ALibModule } from './lib/lib.module.js';
import { RoutePaths } from './lib/route-paths.js';
import { A2ARemoteModule } from './remotes/remote.module.js';
import type { RemoteModuleAsyncOptions, RemoteModuleOptions } from './remotes/remote.options.js';
import { A2ARemotesModule } from './remotes/remotes.module.js';
import { A2ASchedulerModule } from './scheduler/scheduler.module.js';
import { A2AStoreModule } from './store/store.module.js';
import { A2ATasksModule } from './tasks/tasks.module.js';

/**
 * The modules that the app's own modules draw on: for `A2ATasksService`, `A2AHealthIndicator`,
 * `CardSigningGuard` and `forRemote`.
 */
const SHARED = [
  A2AAdminModule,
  A2AAgentsModule,
  A2AAuthModule,
  A2ACardsModule,
  A2ARemotesModule,
  A2ATasksModule,
];

const PRIVATE = [
  A2AApprovalsModule,
  A2AGrpcModule,
  A2AHttpModule,
  A2ALibModule,
  A2AReadyModule,
  A2ASchedulerModule,
  A2AStoreModule,
];

/**
 * Serves the app's agents. Import it once, in the root module.
 *
 * @example
 * A2AModule.forRoot({
 *   database: { url: process.env.DATABASE_URL },
 *   encryptionKey: process.env.ENCRYPTION_KEY,
 *   auth: 'none',
 * })
 */
@Module({})
export class A2AModule implements NestModule {
  /** @internal */
  constructor(
    private readonly routes: AppRoutes,
    private readonly paths: RoutePaths,
    private readonly config: A2AConfig,
  ) {}

  /** With options that are known when the module is declared. */
  static forRoot({ routeDecorators, ...options }: A2AModuleOptions): DynamicModule {
    return define({ routeDecorators }, [{ provide: A2A_OPTIONS, useFactory: () => options }]);
  }

  /** With options that come from other providers, such as a `ConfigService`. */
  static forRootAsync(options: A2AModuleAsyncOptions): DynamicModule {
    return define(options, asyncOptionsProviders(options));
  }

  /**
   * Declares a remote agent, for `@InjectRemoteAgent(name)` in any module.
   *
   * @example
   * A2AModule.forRemote({ name: 'booking', url: 'https://booking.example.com' })
   */
  static forRemote({ name, ...options }: RemoteModuleOptions): DynamicModule {
    return A2ARemoteModule.register({ name, useFactory: () => options });
  }

  /** As `forRemote`, with options that come from other providers. */
  static forRemoteAsync(options: RemoteModuleAsyncOptions): DynamicModule {
    return A2ARemoteModule.register(options);
  }

  /** Nest calls it once the host has set its prefix, and before it mounts the routes. */
  configure(): void {
    this.routes.mount(this.config, this.paths);
    this.paths.keepRootRoutesAtRoot();
  }
}

function define(
  { routeDecorators, imports = [] }: A2AStaticOptions & Pick<ModuleMetadata, 'imports'>,
  optionsProviders: Provider[],
): DynamicModule {
  const routes = new AppRoutes(
    [...PROTOCOL_ROUTES, ...ADMIN_ROUTES, ...APPROVAL_ROUTES],
    routeDecorators,
  );
  const configProvider: Provider = {
    provide: A2AConfig,
    inject: [A2A_OPTIONS, { token: MCP_PATH, optional: true }],
    useFactory(options: A2AOptions, mcpPath?: string): A2AConfig {
      const config = new A2AConfig(checkOptions(options), mcpPath);
      routes.check(config);
      return config;
    },
  };
  return {
    module: A2AModule,
    global: true,
    imports: [...SHARED, ...PRIVATE, ...imports],
    // The controllers are this module's, so that guards in `routeDecorators` see the app's `imports`.
    controllers: routes.controllers,
    providers: [
      ...optionsProviders,
      configProvider,
      { provide: AppRoutes, useValue: routes },
      { provide: APP_MODULE_REF, useExisting: ModuleRef },
      A2ALifecycle,
    ],
    exports: [...SHARED, A2AConfig, APP_MODULE_REF, A2ALifecycle],
  };
}

function asyncOptionsProviders({
  useFactory,
  inject,
  useClass,
  useExisting,
}: A2AModuleAsyncOptions): Provider[] {
  if (useFactory) return [{ provide: A2A_OPTIONS, useFactory, inject }];
  const factory = useClass ?? useExisting;
  if (!factory)
    throw new Error('A2AModule.forRootAsync needs "useFactory", "useClass" or "useExisting".');
  const fromFactory = (source: A2AOptionsFactory): unknown => source.createA2AOptions();
  return [
    ...(useClass ? [useClass] : []),
    { provide: A2A_OPTIONS, useFactory: fromFactory, inject: [factory] },
  ];
}
