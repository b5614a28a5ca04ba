import { Module, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { ModulesContainer } from '@nestjs/core';
import { A2ALifecycle } from './a2a.lifecycle.js';

/**
 * Lets skills run only while all of the app's providers are usable: after their last start-up hook,
 * and before their first `onModuleDestroy`. Nest has no hook for either moment, but it starts modules
 * by their distance from the root, the farthest first, and stops them in reverse. So this one puts
 * itself nearer than the root.
 */
@Module({})
export class A2AReadyModule implements OnApplicationBootstrap, OnModuleDestroy {
  constructor(
    private readonly lifecycle: A2ALifecycle,
    modules: ModulesContainer,
  ) {
    for (const module of modules.values()) {
      if (module.metatype === A2AReadyModule) module.distance = -1;
    }
  }

  onApplicationBootstrap(): Promise<void> {
    return this.lifecycle.onReady();
  }

  onModuleDestroy(): Promise<void> {
    return this.lifecycle.drain();
  }
}
