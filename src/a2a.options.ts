import type { ModuleMetadata, FactoryProvider, Type } from '@nestjs/common';
import type { A2AOptions, RouteDecorators } from './api/options.js';

/** What Nest needs before any provider exists, so that a factory cannot give it. */
export interface A2AStaticOptions {
  /**
   * @example
   * routeDecorators: [Public()]
   */
  routeDecorators?: RouteDecorators;
}

/** The options of `A2AModule.forRoot`. */
export interface A2AModuleOptions extends A2AOptions, A2AStaticOptions {}

/** A provider that gives `A2AModule.forRootAsync` its options. */
export interface A2AOptionsFactory {
  createA2AOptions(): A2AOptions | Promise<A2AOptions>;
}

/** The options of `A2AModule.forRootAsync`. Give one of `useFactory`, `useClass` and `useExisting`. */
export interface A2AModuleAsyncOptions extends A2AStaticOptions, Pick<ModuleMetadata, 'imports'> {
  useFactory?: FactoryProvider<A2AOptions>['useFactory'];
  inject?: FactoryProvider['inject'];
  useClass?: Type<A2AOptionsFactory>;
  useExisting?: Type<A2AOptionsFactory>;
}
