import type { EventView } from '../replies.js';
import { h, type Child } from './dom.js';
import { errorView, folded, json, partView, STATES, type Tone } from './widgets.js';

/** A task's events as a list. The chunks of a streamed artifact make one entry. */
export class TimelineView {
  readonly element = h('ol', { class: 'timeline', 'aria-label': 'Timeline' });
  private readonly artifacts = new Map<string, HTMLElement>();

  add(event: EventView): void {
    const { artifact, append, at } = event;
    const earlier = artifact && append && this.artifacts.get(artifact.artifactId);
    if (earlier) {
      for (const part of artifact.parts) {
        const last = earlier.lastElementChild;
        if (part.text !== undefined && last?.matches('.prose')) last.append(part.text);
        else earlier.append(partView(part));
      }
      return;
    }
    const [title, tone] = titleOf(event);
    const attributes = { class: 'end muted', datetime: at, title: new Date(at).toLocaleString() };
    const time = h('time', attributes, new Date(at).toLocaleTimeString());
    const header = h('div', 'row', h('strong', {}, title), time);
    const item = h('li', `stack ${tone}`, header, ...contentOf(event));
    if (artifact) this.artifacts.set(artifact.artifactId, item);
    this.element.append(item);
  }
}

function titleOf({ kind, name, by, error, tries = 1, ...event }: EventView): [string, Tone] {
  switch (kind) {
    case 'opened':
      return [`Started by ${by}`, 'blue'];
    case 'step': {
      const result = `${error ? 'failed' : 'finished'}${tries > 1 ? ` after ${tries} tries` : ''}`;
      return [`Step “${name}” ${result}`, error ? 'red' : 'green'];
    }
    case 'suspended':
      return [`Asked “${name}”`, 'amber'];
    case 'answered':
      return [`Answered by ${by}`, 'blue'];
    case 'accepted':
      return ['Answer accepted', 'grey'];
    case 'expired':
      return [`“${name}” expired`, 'red'];
    case 'artifact':
      return [event.artifact?.name ? `Output “${event.artifact.name}”` : 'Output', 'blue'];
    case 'delegated':
      return [`Delegated “${name}” to ${event.remote ?? 'a remote agent'}`, 'blue'];
    case 'progress':
      return ['Progress', 'grey'];
    case 'claimed':
      return ['Taken from the queue', 'grey'];
    case 'interrupted':
      return event.cause === 'crash' ? ['Its replica was lost', 'red'] : ['Handed over', 'grey'];
    case 'retried':
      return ['Retried by an operator', 'blue'];
    default:
      return (event.state && STATES[event.state]) ?? [kind, 'grey'];
  }
}

function contentOf({ kind, message, artifact, error, value }: EventView): Child[] {
  if (error) return [errorView(error)];
  if (value !== undefined) return [folded('Result', json(value))];
  const parts = (artifact ?? message)?.parts ?? [];
  // A question's data part is its payload and schema.
  return parts.map((part) =>
    kind === 'suspended' && part.text === undefined
      ? folded('Details', partView(part))
      : partView(part),
  );
}
