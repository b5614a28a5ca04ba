import type { ConnectionOptions } from 'node:tls';
import type { Abstract, CanActivate, Type } from '@nestjs/common';
import type { JWK, JWTPayload } from 'jose';
import type { DataSource, DataSourceOptions } from 'typeorm';
import type { SecurityScheme } from '../protocol/card.js';
import type { VerifySignatureOptions } from '../protocol/cards/verify-card.js';
import type { V03SecurityScheme } from '../protocol/v03/types.js';
import type { AroundRun } from './around-run.js';
import type { CallerInput } from './caller.js';
import type { SigningKey } from './signing-key.js';

/** The app's own tables, for `run.transaction`. A `DataSource` brings its own. */
export interface AppEntities {
  entities?: DataSourceOptions['entities'];
  /** Has TypeORM make and alter their tables. Default: true for an embedded database, else false. */
  synchronize?: boolean;
}

/** How to reach a Postgres server. */
export interface ServerOptions {
  url: string | undefined;
  /** The most connections in each of the module's pools. Default 10. */
  poolSize?: number;
  /**
   * TLS, as `pg` takes it. It takes the place of the URL's `sslmode`.
   *
   * @example
   * ssl: { ca: readFileSync('global-bundle.pem') }
   */
  ssl?: boolean | ConnectionOptions;
  /**
   * It takes the place of the URL's password. A function is called for each new connection.
   *
   * @example
   * password: () => signer.getAuthToken()
   */
  password?: string | (() => string | Promise<string>);
}

/**
 * Where tasks are kept: a Postgres server, or PGlite in a folder (in memory with `'memory://'`).
 * A `DataSource` lends its connection settings, with which the module opens a pool of its own.
 */
export type DatabaseOptions =
  | (ServerOptions & AppEntities)
  | ({ embedded: string } & AppEntities)
  | DataSource;

/** How bearer JWTs are verified. Give exactly one of `jwksUri`, `publicKey` and `secret`. */
export interface JwtOptions {
  issuer: string | string[];
  audience: string | string[];
  jwksUri?: string;
  /** A PEM or a JWK. */
  publicKey?: string | JWK;
  secret?: string;
  /** Default: the HMAC algorithms with `secret`, else the asymmetric ones. */
  algorithms?: string[];
  /** Default 5. */
  clockToleranceSeconds?: number;
  /** The claim that must hold `audience`, such as Cognito's `client_id`. Default `aud`. */
  audienceClaim?: string;
  /**
   * The claims whose values together are the scopes, such as Entra ID's `['roles']`. A
   * dotted path reaches a nested claim. Default: `scope`, or else `scp`.
   */
  scopeClaims?: string[];
  /**
   * Other spellings of an issuer, whose tokens are accepted and name the same callers.
   *
   * @example
   * issuerAliases: { 'accounts.google.com': 'https://accounts.google.com' }
   */
  issuerAliases?: Record<string, string>;
  /** Default: the id is `sub`, and the scopes are those of `scopeClaims`. */
  toCaller?(claims: JWTPayload): CallerInput | undefined | Promise<CallerInput | undefined>;
}

/** How API keys are checked. Give exactly one of `keys` and `verify`. */
export interface ApiKeyOptions {
  /** The header that carries the key. Default `X-API-Key`. */
  header?: string;
  /** Each key with its caller. They are compared in constant time. */
  keys?: (CallerInput & { key: string })[];
  /** Gives the key's caller, or `undefined` to refuse. Look the key up by its hash. */
  verify?(key: string): CallerInput | undefined | Promise<CallerInput | undefined>;
}

/** How callers are identified. With `'none'` all of them are one caller, `anonymous`. */
export type AuthOptions =
  | 'none'
  | { jwt: JwtOptions; apiKey?: ApiKeyOptions }
  | { apiKey: ApiKeyOptions }
  | { verify(token: string): CallerInput | undefined | Promise<CallerInput | undefined> }
  | {
      /** The app's own guard, such as Passport's `AuthGuard('jwt')`. */
      guard: Type<CanActivate> | CanActivate;
      /** Maps the `request.user` that the guard set. */
      toCaller(user: unknown): CallerInput | undefined | Promise<CallerInput | undefined>;
    };

/** How this app's cards are signed. */
export interface SigningOptions {
  /** Every key signs; list the old and the new one while rotating. */
  keys?: SigningKey[];
  /** With `'optional'`, no keys means unsigned cards. Default `'required'`. */
  policy?: 'required' | 'optional';
  /** Also sign the partial forms that `@a2a-js/sdk` verifies. Default true. */
  lossySignatures?: boolean;
}

/** How webhooks are delivered. */
export interface PushOptions {
  /** Private hosts that may be called all the same: names, addresses or CIDR ranges. */
  allowHosts?: string[];
  /** For one try. Default 10,000. */
  timeoutMs?: number;
  /** How long a webhook, or an event for a listener, is retried before it is dead. Default one day. */
  retryForMs?: number;
}

/** Who may use the admin routes. */
export interface AdminOptions {
  /**
   * The scope that may do anything. Take it from a role or a group, with `auth.jwt.scopeClaims`,
   * since many providers give a scope to any user who asks.
   */
  scope: string;
  /** A scope that may look but not act. */
  readScope?: string;
}

/** How this replica runs skills. */
export interface RunOptions {
  /**
   * The most runs at once on this replica. With 0 it runs no skills and sends no webhooks. Default
   * 256.
   */
  concurrency?: number;
  /** How long a silent replica keeps its runs. Default 10,000. */
  leaseMs?: number;
  /** Tries of a run whose replica keeps dying. Default 3. */
  maxAttempts?: number;
  /**
   * Tasks that wait for a slot, over all replicas, past which those who filled the backlog get 503.
   * Default 10,000.
   */
  maxBacklog?: number;
  /** Submitted tasks of one tenant, or of a caller who has none, past which it gets 429. */
  maxBacklogPerTenant?: number;
  /** How long shutdown waits before it hands runs over. Default 10,000. */
  shutdownGraceMs?: number;
  /**
   * How long a replay that has not caught up may do nothing before its task is blocked. Default
   * 30,000.
   */
  replayGraceMs?: number;
}

/** When finished tasks are deleted. */
export interface RetentionOptions {
  /** The time since a task ended. */
  maxAgeMs: number;
}

/** The most that a caller or a skill may ask of the server. */
export interface Limits {
  /** The size of a request's body. Default 10 MiB. */
  bodyBytes: number;
  /** Nested arrays and objects in a request. Default 64. */
  jsonDepth: number;
  /** Parts in one message. Default 1,000. */
  parts: number;
  /** Characters in an id. Default 256. */
  idLength: number;
  /** Webhook configs on one task. Default 20. */
  pushConfigs: number;
  /** All the answers that a caller gives one task, refused ones too. Default 32 MiB. */
  answerBytes: number;
  /** All that a task's skill stores: artifacts, step results and statuses. Default 64 MiB. */
  outputBytes: number;
  /** One caller's open streams on one replica. Default 1,000, or 10,000 under `auth: 'none'`. */
  streamsPerCaller: number;
  /** The latest tasks that `run.conversation()` reads. Default 200. */
  conversationTasks: number;
  /** Signals that one task has not taken yet. Default 1,000. */
  signals?: number;
  /** The size of all the signals that one task has not taken yet. Default 10 MiB. */
  signalBytes?: number;
  /** Levels of child tasks below a caller's task. Default 8. */
  delegationDepth?: number;
  /** Children of one task. Default 10,000. */
  children?: number;
}

/** A public client of an OpenID provider, whose access tokens `auth` takes. */
export interface SignInOptions {
  /** The provider's issuer URL: `https`, or `http` on loopback. */
  issuer: string;
  clientId: string;
  /** Scopes between spaces, that the pages ask for beside `openid`. */
  scope?: string;
  /**
   * More parameters for the provider's sign-in page. They are public, and those of the flow itself,
   * such as `state` and `redirect_uri`, are refused.
   *
   * @example
   * params: { audience: 'https://agents.example.com' }
   */
  params?: Record<string, string>;
}

/** Where the gRPC binding is served. */
export interface GrpcOptions {
  /** The host and port to listen on, such as `'0.0.0.0:50051'`. Port 0 takes a free one. */
  address: string;
  /** What cards give as its URL. Default: `address`, with the card's own host for `0.0.0.0`. */
  publicUrl?: string;
  /** The `ServerCredentials` of `@grpc/grpc-js`, for TLS. Default: no TLS. */
  credentials?: object;
  /** Lets an app with global guards start. They see only HTTP, so `auth` alone decides over gRPC. */
  skipGlobalGuards?: boolean;
}

/** The cards and keys, the agents' operations, the admin API, the approvers' API, and both pages. */
export type RouteGroup = 'cards' | 'protocol' | 'admin' | 'approvals' | 'console';

/** The host's decorators, such as its `@Public()`, for all our routes or for some groups of them. */
export type RouteDecorators = MethodDecorator[] | Partial<Record<RouteGroup, MethodDecorator[]>>;

/** The module's settings. */
export interface A2AOptions {
  database: DatabaseOptions;
  auth: AuthOptions;
  /**
   * What cards declare, by name and in either version's spelling. A caller may use any one of them.
   * It changes nothing that `auth` checks. Default: what `auth` takes, and for a guard, bearer.
   */
  securitySchemes?: Record<string, SecurityScheme | V03SecurityScheme>;
  /** The Postgres schema that holds every table. Default `'a2a'`. */
  schema?: string;
  /** Run migrations at start-up. Default true. */
  migrate?: boolean;
  /**
   * The replica migrates, runs, sends and writes nothing. It serves cards, reads and `check`, as for a
   * CI job or a copy of production's database. Default false.
   */
  readOnly?: boolean;
  /**
   * The connection on which replicas hear of each other's work at once: a direct URL, or `false`
   * to rely on polling. Default: as `database`, unless that leads to a pooler such as PgBouncer.
   */
  listen?: { url: string | undefined } | false;
  /** The app's root as callers reach it. Default: taken from each request. */
  publicUrl?: string;
  /** Goes between the app's global prefix and the routes. */
  prefix?: string;
  /** The default agent also answers `POST /`, for platforms that call nothing else. */
  root?: boolean;
  /** Also serves A2A 1.0 over gRPC, on a port of its own. It needs `@grpc/grpc-js`. */
  grpc?: GrpcOptions;
  /** Give a repeated send the task that the first one made. Default true. */
  deduplicate?: boolean;
  /** Refuse an answer that does not name its question. Default false. */
  requireSuspensionId?: boolean;
  /** Claims that name a caller's tenant. Default `tid`, `tenant`, `tenant_id`, `tenantId`, `org_id`. */
  tenantClaims?: string[];
  /**
   * Encrypts stored credentials. A Postgres server needs it, or else `'none'` to store them in the
   * clear. Of several keys the first encrypts and any decrypts.
   */
  encryptionKey?: string | string[];
  /**
   * Also encrypts what tasks hold with `encryptionKey`: messages, results, artifacts, payloads,
   * signals, claims, vote reasons and errors. Ids, names, states and labels stay readable. Default false.
   */
  encryptContent?: boolean;
  signing?: SigningOptions;
  /** The keys that the cards of remote agents and of signed callers must be signed with. */
  trust?: VerifySignatureOptions;
  push?: PushOptions;
  /** Without it there are no admin routes. */
  admin?: AdminOptions;
  /**
   * Lets skills use `run.approval`, and serves the approvers' routes and page. With
   * `{ routes: false }` only the app's own code votes, with `A2ATasksService.vote`.
   */
  approvals?: boolean | { routes: false };
  /** OpenID Connect for the console and the approver's page. Without it one pastes a token. */
  signIn?: SignInOptions;
  runs?: RunOptions;
  /**
   * Wraps every run and undo, outside guards and interceptors. A run starts in an empty async
   * context, so this is where the app sets up nestjs-cls or a logger.
   *
   * @example
   * aroundRun: ({ caller }, next) => tenants.run(caller.claims.tid, next)
   */
  aroundRun?: AroundRun;
  /**
   * Errors that come back from a step with their class and all their fields. Any other keeps only
   * its `cause` and its fields of primitive type. A class is stored by its name, and its
   * constructor is not called again. List none whose fields hold credentials.
   *
   * @example
   * errors: [CardDeclinedError]
   */
  errors?: readonly Abstract<Error>[];
  /** Without it nothing is deleted. */
  retention?: RetentionOptions;
  limits?: Partial<Limits>;
}
