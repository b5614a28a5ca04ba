import type { IncomingMessage, ServerResponse } from 'node:http';

/**
 * Has V8 keep the properties of an Express request and its response in hash tables. Nothing about
 * them changes for the code that uses them, and they cost far less.
 *
 * Express sets the prototype of both. From then on, V8 makes a new hidden class for each property
 * that is added to them, and shares it with no other request. So every read and write of them, in
 * Node, Express, Nest and here, misses V8's caches. An object that has lost a property has no
 * hidden class of its own.
 */
export function useHashTables(request: IncomingMessage, response: ServerResponse): void {
  setAnew(request, 'url');
  setAnew(response, 'sendDate');
}

function setAnew<T extends object>(object: T, key: keyof T): void {
  const value = object[key];
  delete object[key];
  object[key] = value;
}
