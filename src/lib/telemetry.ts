import { HttpException } from '@nestjs/common';
import {
  context,
  isSpanContextValid,
  metrics,
  propagation,
  ROOT_CONTEXT,
  SpanKind,
  SpanStatusCode,
  trace,
  type Attributes,
  type Context,
  type Meter,
  type Span,
} from '@opentelemetry/api';
import { A2AError } from '../protocol/errors.js';
import { inCleanContext } from './clean-context.js';

const SCOPE = 'nest-a2a';

/** A trace's position as W3C headers, in which form it is stored with a task. */
export type TraceCarrier = Record<string, string>;

interface SpanOptions {
  attributes?: Attributes;
  kind?: SpanKind;
  /** Default: the active context. */
  parent?: Context;
}

/**
 * Runs `work` in a span. A failure is recorded by its reason or its class alone, since messages may
 * hold content. A server's span is not marked as failed by a request that it rightly refused.
 */
export function inSpan<T>(
  name: string,
  { parent = context.active(), attributes, kind }: SpanOptions,
  work: (span: Span) => Promise<T>,
): Promise<T> {
  const span = trace.getTracer(SCOPE).startSpan(name, { attributes, kind }, parent);
  if (!isSpanContextValid(span.spanContext())) return work(span);
  return record(span, trace.setSpan(parent, span), kind, work);
}

async function record<T>(
  span: Span,
  active: Context,
  kind: SpanKind | undefined,
  work: (span: Span) => Promise<T>,
): Promise<T> {
  try {
    return await context.with(active, work, undefined, span);
  } catch (error) {
    const isRefusal = kind === SpanKind.SERVER && isCallersFault(error);
    if (!isRefusal) span.setStatus({ code: SpanStatusCode.ERROR });
    if (error instanceof Error) {
      span.setAttribute('error.type', error instanceof A2AError ? error.reason : error.name);
    }
    throw error;
  } finally {
    span.end();
  }
}

function isCallersFault(error: unknown): boolean {
  if (error instanceof HttpException) return error.getStatus() < 500;
  return error instanceof A2AError && error.status < 500;
}

/** Where the active trace stands, or `undefined` if there is none. */
export function currentTrace(): TraceCarrier | undefined {
  const span = trace.getActiveSpan();
  if (!span) return undefined;
  const carrier: TraceCarrier = {};
  // From the span alone, so that a caller's baggage is neither stored nor sent to a webhook.
  propagation.inject(trace.setSpan(ROOT_CONTEXT, span), carrier);
  return carrier;
}

/** The active context if the host's instrumentation has begun a trace, else that of the headers. */
export function requestContext(headers: object): Context {
  return trace.getActiveSpan() ? context.active() : propagation.extract(context.active(), headers);
}

/** The context that continues a stored trace. */
export function contextOf(carrier: object | undefined): Context {
  return carrier ? propagation.extract(ROOT_CONTEXT, carrier) : ROOT_CONTEXT;
}

/** Calls `work` in a clean async context that keeps only its place in the active trace. */
export function inTraceAlone<T>(work: () => T): T {
  const span = trace.getActiveSpan();
  return inCleanContext(() =>
    span ? context.with(trace.setSpan(ROOT_CONTEXT, span), work) : work(),
  );
}

/** Call it at start-up, not at import: a meter made before the SDK starts stays silent. */
export function meter(): Meter {
  return metrics.getMeter(SCOPE);
}
