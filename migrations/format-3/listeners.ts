import { PLANNED_ONCE } from './fragments.js';

// A replica must record an event for every listener that any replica has, even if it lacks the
// module that listens. So each replica stores its `@OnTaskEvent` methods here, with their filters,
// and the rows outlive it. `heartbeat` says whether the replica is alive, and `lost_at` since when
// it is known not to be.
//
// A recorded event is a row of `webhook_delivery`, with a `listener` in place of a webhook's
// `config_id`.
export const listeners = (s: string): string[] => [
  `CREATE TABLE ${s}.listener (
  id text COLLATE "C",
  replica uuid,
  agent text COLLATE "C",
  skill text COLLATE "C",
  states text[],
  registered_at timestamptz NOT NULL DEFAULT now(),
  lost_at timestamptz,
  PRIMARY KEY (id, replica)
)`,
  `ALTER TABLE ${s}.webhook_delivery
  ALTER config_id DROP NOT NULL,
  ADD listener text COLLATE "C",
  ADD CONSTRAINT delivery_has_one_receiver CHECK ((config_id IS NULL) <> (listener IS NULL)),
  ADD FOREIGN KEY (task_id) REFERENCES ${s}.task (id) ON DELETE CASCADE`,
  `CREATE INDEX delivery_by_listener ON ${s}.webhook_delivery (listener, id)
WHERE state <> 'delivered' AND listener IS NOT NULL`,
  listenersOf(s),
];

/** The ids of the listeners that hear of a task of this skill in this state, or null if there is none. */
const listenersOf = (s: string): string => `CREATE FUNCTION ${s}.listeners_of(
  of_agent text, of_skill text, in_state text
) RETURNS text[] STABLE ${PLANNED_ONCE} AS $$
BEGIN
  RETURN nullif(ARRAY(
    SELECT DISTINCT id FROM ${s}.listener
    WHERE (agent = of_agent) IS NOT FALSE AND (skill = of_skill) IS NOT FALSE
      AND (in_state = ANY(states)) IS NOT FALSE
    ORDER BY id
  ), '{}');
END $$`;
