import { OnTaskEvent } from '../../../src/agents/on-task-event.decorator.js';
import { providers as agents } from './agents.js';
import { gate, note } from './settings.js';

class Listener {
  @OnTaskEvent() async on(event) {
    note(event, event.state, { event: event.id });
    await gate(event);
  }
}

export const providers = [...agents, Listener];
