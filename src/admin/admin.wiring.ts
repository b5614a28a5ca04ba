import type { Provider } from '@nestjs/common';
import type { RouteSet } from '../http/routes.js';

export const ADMIN_ROUTES: RouteSet[] = [];

export const ADMIN_PROVIDERS: Provider[] = [];
