import { built } from './build.js';

// Jest runs the source, where the replies' schemas do not exist. It is given the compiled copy's.
export const { SCHEMAS } = await import(built('src/admin/openapi/reply-schemas.js'));
