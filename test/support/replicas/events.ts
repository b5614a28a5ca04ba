/** The text of each artifact after these stream events, put together as a client would. */
export function textsAfter(events) {
  const texts = new Map();
  const textOf = ({ parts }) =>
    parts.map(({ text, data }) => text ?? JSON.stringify(data)).join('');
  for (const { result = {} } of events) {
    const { task, artifactUpdate: update } = result;
    for (const artifact of task?.artifacts ?? []) texts.set(artifact.artifactId, textOf(artifact));
    if (!update) continue;
    const { artifactId } = update.artifact;
    texts.set(artifactId, (update.append ? texts.get(artifactId) : '') + textOf(update.artifact));
  }
  return [...texts.values()];
}

/** A 1.0 stream event in a word or two. */
export function summaryOf({ result, error }) {
  if (error) return `error: ${error.data[0].reason}`;
  if (result.artifactUpdate) return result.artifactUpdate.artifact.parts[0].text ?? 'data';
  const state = (result.task ?? result.statusUpdate).status.state.replace('TASK_STATE_', '');
  return result.task ? `task ${state}` : state;
}

/** For `read`: stops at the event with this summary. */
export const upTo = (summary) => (event) => summaryOf(event) === summary;
