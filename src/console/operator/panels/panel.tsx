import type { ComponentChildren, JSX } from 'preact';
import type { EventView, TaskDetail } from '../../../admin/replies.js';

export interface PanelProps {
  task: TaskDetail;
  events: EventView[];
}

interface Props {
  title: string;
  /** On a phone it comes before the timeline. */
  isLeading?: boolean;
  children: ComponentChildren;
}

/** A card beside a task's timeline. */
export function Panel(props: Props): JSX.Element {
  return (
    <section class={props.isLeading ? 'card stack leading' : 'card stack'} aria-label={props.title}>
      <h2>{props.title}</h2>
      {props.children}
    </section>
  );
}
