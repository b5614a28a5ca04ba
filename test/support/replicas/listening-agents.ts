import { OnTaskEvent } from 'nest-a2a';
import { providers as agents } from './agents.js';
import { gate, note } from './settings.js';

class Listener {
  @OnTaskEvent() async on(event) {
    note(event, event.state, { event: event.id });
    await gate(event);
  }
}

export const providers = [...agents, Listener];
