import { Module, type DynamicModule } from '@nestjs/common';
import { DiscoveryModule } from '@nestjs/core';
import { A2AAgentsModule } from '../agents/agents.module.js';
import { A2AHttpModule } from '../http/http.module.js';
import { McpRoutes } from '../http/mcp.controller.js';
import { MCP_PATH } from '../lib/config.js';
import { A2ALibModule } from '../lib/lib.module.js';
import { A2ATasksModule } from '../tasks/tasks.module.js';
import { CallerTasks } from './caller-tasks.js';
import { McpEndpoint } from './endpoint.js';
import { McpSettings, type A2AMcpOptions } from './mcp.options.js';
import { PathCheck } from './path-check.js';
import { ProtectedResource } from './protected-resource.js';
import { QuickCalls } from './quick-calls.js';
import { McpServers } from './servers.js';
import { ToolCalls } from './tool-calls.js';
import { ToolCatalog } from './tool-catalog.js';

/**
 * Serves each skill as an MCP tool, at `{prefix}/mcp`. Import it once, beside `A2AModule`.
 *
 * @example
 * imports: [A2AModule.forRoot({ database, encryptionKey, auth }), A2AMcpModule.forRoot()]
 */
@Module({})
export class A2AMcpModule {
  /** Every option has a default. */
  static forRoot(options: A2AMcpOptions = {}): DynamicModule {
    const settings = new McpSettings(options);
    return {
      module: A2AMcpModule,
      global: true,
      imports: [A2AAgentsModule, A2AHttpModule, A2ALibModule, A2ATasksModule, DiscoveryModule],
      providers: [
        { provide: McpSettings, useValue: settings },
        { provide: MCP_PATH, useValue: settings.path },
        { provide: McpRoutes, useClass: McpEndpoint },
        CallerTasks,
        McpServers,
        PathCheck,
        ProtectedResource,
        QuickCalls,
        ToolCalls,
        ToolCatalog,
      ],
      exports: [MCP_PATH, McpRoutes],
    };
  }
}
