import type { IncomingMessage, Server, ServerResponse } from 'node:http';
import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import { BodyReader } from './body-reader.js';

/** The prototypes that an Express app gives to its requests and responses. */
interface ExpressApp {
  request: object;
  response: object;
}

/**
 * Makes the requests to our routes cheaper on Express. Nothing about them changes for the code that
 * uses them.
 *
 * Express sets the prototype of each request and response. From then on, V8 makes a new hidden class
 * for every property that is added to them, and shares it with no other request. So every read and
 * write of them misses V8's caches, in Node, Express, Nest and here. An object that has lost a
 * property is kept as a hash table instead, which needs no hidden class of its own. The V8 of Node 24
 * has no such fault.
 */
@Injectable()
export class ExpressRequests implements OnApplicationBootstrap {
  constructor(
    private readonly host: HttpAdapterHost,
    private readonly bodies: BodyReader,
  ) {}

  onApplicationBootstrap(): void {
    const adapter = this.host.httpAdapter as HttpAdapterHost['httpAdapter'] | undefined;
    if (adapter?.getType() !== 'express' || parseInt(process.versions.node) >= 24) return;
    const app = adapter.getInstance<ExpressApp>();
    const server = adapter.getHttpServer() as Server | undefined;
    server?.prependListener('request', (request: IncomingMessage, response: ServerResponse) => {
      if (!this.bodies.isOwn(request.method, request.url ?? '')) return;
      makeHashTable(request, app.request, 'url');
      makeHashTable(response, app.response, 'sendDate');
    });
  }
}

/** Sets the prototype first, so that Express finds nothing to change. */
function makeHashTable<T extends object>(object: T, prototype: object, key: keyof T): void {
  Object.setPrototypeOf(object, prototype);
  const value = object[key];
  delete object[key];
  object[key] = value;
}
