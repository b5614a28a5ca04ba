import { dtoJsonSchema } from '../../agents/dto.js';
import type { JsonObject } from '../../protocol/model.js';
import { ADMIN_OPERATIONS, APPROVER_OPERATIONS, type Operation } from './operations.js';
import { SCHEMAS } from './reply-schemas.js';
import { ref } from './reply-types.js';

/** The admin and approvers' routes in OpenAPI 3.1. Parameters and bodies come from the DTOs that check them. */
export function openApiDocument(hasApproverRoutes: boolean): JsonObject {
  const paths: Record<string, JsonObject> = {};
  const add = (operations: Record<string, Operation>, more?: JsonObject): void => {
    for (const [operationId, operation] of Object.entries(operations)) {
      const [method = '', path = ''] = operation.route.split(' ');
      (paths[path] ??= {})[method] = { operationId, ...describe(operation), ...more };
    }
  };
  add(ADMIN_OPERATIONS);
  if (hasApproverRoutes) add(APPROVER_OPERATIONS, { servers: [{ url: '..' }] });
  return {
    openapi: '3.1.0',
    info: { title: 'nest-a2a admin', version: '1' },
    // The URL is relative to this document, so it is right under any prefix.
    servers: [{ url: '.' }],
    security: [{ bearer: [] }],
    paths,
    components: {
      securitySchemes: { bearer: { type: 'http', scheme: 'bearer' } },
      schemas: SCHEMAS,
    },
  };
}

function describe(operation: Operation): JsonObject {
  const { route, summary, query, body, isBodyOptional, reply, streams } = operation;
  const inPath = [...route.matchAll(/\{(\w+)\}/g)].map(([, name]) => {
    const schema = { type: 'string', format: name === 'id' ? 'uuid' : undefined };
    return { name, in: 'path', required: true, schema };
  });
  const fields = Object.entries((query ? dtoJsonSchema(query).properties : {}) as JsonObject);
  const stream = streams && { 'text/event-stream': { schema: { type: 'string' } } };
  return {
    summary,
    parameters: [...inPath, ...fields.map(([name, schema]) => ({ name, in: 'query', schema }))],
    requestBody: body && { required: !isBodyOptional, content: json(dtoJsonSchema(body)) },
    responses: {
      ...(reply
        ? { 200: { description: 'Done.', content: { ...json(reply), ...stream } } }
        : { 204: { description: 'Done.' } }),
      default: { description: 'Refused or failed.', content: json(ref('Error')) },
    },
  };
}

function json(schema: JsonObject): JsonObject {
  return { 'application/json': { schema } };
}
