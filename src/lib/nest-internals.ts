// All that the module imports from beyond Nest's public API. Check these with each major of Nest.
export {
  CUSTOM_ROUTE_ARGS_METADATA,
  EXCEPTION_FILTERS_METADATA,
  GUARDS_METADATA,
  INTERCEPTORS_METADATA,
  METHOD_METADATA,
  MODULE_PATH,
  PATH_METADATA,
  PIPES_METADATA,
  ROUTE_ARGS_METADATA,
  SCOPE_OPTIONS_METADATA,
} from '@nestjs/common/constants.js';
export type { InterceptorsConsumer } from '@nestjs/core/interceptors/index.js';

/** What `@ApiExcludeController()` of `@nestjs/swagger` sets, which is no dependency of ours. */
export const SWAGGER_EXCLUDE_METADATA = 'swagger/apiExcludeController';
