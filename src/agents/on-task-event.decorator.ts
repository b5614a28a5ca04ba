import type { TaskEventOptions } from '../api/task-event.js';

/**
 * The key of a listener's options. They are stored on the prototype under the method's name, so
 * that they survive a decorator which wraps the method.
 */
export const LISTENER_METADATA = 'nest-a2a:listener';

/**
 * Has a provider's method called with a `TaskEvent` when a task pauses, blocks or ends. The event is
 * committed with that change. One replica calls the method, at least once and in order for each task,
 * and again with back-off if it throws.
 *
 * @example
 * @OnTaskEvent({ agent: 'claims', states: ['TASK_STATE_COMPLETED'] })
 * async onSettled({ taskId, labels }: TaskEvent): Promise<void> {
 *   await this.claims.close(labels.claim, taskId);
 * }
 */
export function OnTaskEvent(options: TaskEventOptions = {}): MethodDecorator {
  return (target, method, descriptor) => {
    const isStatic = typeof target === 'function';
    const name = `${isStatic ? target.name : target.constructor.name}.${String(method)}`;
    if (isStatic || typeof method !== 'string' || typeof descriptor?.value !== 'function') {
      throw new TypeError(
        `@OnTaskEvent would never call ${name}. Put it on an ordinary method of a provider.`,
      );
    }
    if (Reflect.hasOwnMetadata(LISTENER_METADATA, target, method)) {
      throw new TypeError(`${name} has @OnTaskEvent twice. Give each filter a method of its own.`);
    }
    Reflect.defineMetadata(LISTENER_METADATA, options, target, method);
  };
}
