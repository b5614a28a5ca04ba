import { Module } from '@nestjs/common';
import { DiscoveryModule } from '@nestjs/core';
import { AgentExplorer } from './agent-explorer.js';
import { AgentRegistry } from './agent-registry.js';
import { HandlerFactory } from './handler-factory.js';
import { ListenerRegistry } from './listener-registry.js';

/** Finds the app's agents and listeners, and checks them at start-up. */
@Module({
  imports: [DiscoveryModule],
  providers: [AgentExplorer, AgentRegistry, HandlerFactory, ListenerRegistry],
  exports: [AgentRegistry, ListenerRegistry],
})
export class A2AAgentsModule {}
