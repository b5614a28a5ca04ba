import { checkReadings, isSchema, jsonSchemaOf, type Checked } from '../../agents/schema.js';
import type { SignalOptions } from '../../api/run-options.js';
import { asStored } from '../../lib/as-stored.js';
import { isKey, KEY_RULE } from '../../lib/keys.js';
import { MisuseError } from '../../lib/misuse-error.js';
import type { LogEntry } from '../../log/entries.js';
import { expiryOf } from '../../log/stored-calls.js';
import { signalTopic } from '../../store/inbox.repository.js';
import type { Driver } from '../driver.js';
import type { WaitKind } from '../machine/state.js';
import { checkDuration, deadlineFor, describeValue } from './deadline.js';
import { resolved, waiting, type Wait } from './wait.js';

export const SIGNAL: WaitKind = { noun: 'wait for a signal', title: 'Signal' };

/**
 * The largest schema that is stored for an operator's form. It is limited because each opening of
 * the wait stores it.
 */
const SHOWN_SCHEMA_CHARS = 8192;

/** `run.waitForSignal`. */
export function signal(
  driver: Driver,
  name: string,
  { topic = name, schema, expiresInMs, shared }: SignalOptions,
): Wait<unknown> {
  if (!isKey(topic)) {
    throw new MisuseError(
      `The topic of the wait "${name}" must be ${KEY_RULE}, and is ${describeValue(topic)}.`,
    );
  }
  if (schema && !isSchema(schema)) {
    throw new MisuseError(
      `The wait "${name}" has a "schema" that is neither a class-validator DTO nor a Standard Schema.`,
    );
  }
  if (expiresInMs !== undefined) checkDuration(`"expiresInMs" of the wait "${name}"`, expiresInMs);
  const check = async (data: unknown): Promise<Checked> =>
    schema ? checkReadings(schema, [asStored(data)]) : { value: asStored(data) };
  return {
    name,
    kind: 'signal',
    startsNothing: true,
    exclusiveTopic: shared ? undefined : signalTopic(topic),
    open(earlier) {
      const until = deadlineFor(driver.host.clock.now(), expiresInMs, earlier);
      return waiting({
        name,
        kind: 'signal',
        topic: signalTopic(topic),
        until,
        details: { topic, ...shownSchema(schema) },
      });
    },
    /**
     * Takes the first signal if it fits the schema, and otherwise skips those that do not. A
     * fitting signal behind them is left for the next look, since a timer may have come due before
     * it.
     */
    async receive(posts) {
      const entries: LogEntry[] = [];
      const passed: string[] = [];
      for (const { id, body, isPassed } of posts) {
        const checked = await check(body);
        if ('value' in checked) {
          if (passed.length > 0) break;
          return { ...resolved(name, { value: body }), taken: [id] };
        }
        passed.push(id);
        if (!isPassed) entries.push({ kind: 'passed', name, post: id, reason: checked.problem });
      }
      return { entries, passed };
    },
    expire: () => resolved(name, { error: expiryOf('signal', name) }),
    async read({ value }) {
      const checked = await check(value);
      if ('value' in checked) return checked;
      return { differs: `has taken a signal that its schema now refuses (${checked.problem})` };
    },
  };
}

/**
 * The schema for an operator's form. It is stored as text, because the filter `waitsFor` searches a
 * wait's JSON for a `kind`, and must not find one inside the schema.
 */
function shownSchema(schema: SignalOptions['schema']): { schema?: string } {
  const json = schema && JSON.stringify(jsonSchemaOf(schema));
  return json && json.length <= SHOWN_SCHEMA_CHARS ? { schema: json } : {};
}
