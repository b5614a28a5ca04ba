import { useRef, useState } from 'preact/hooks';
import type { ApiError } from './api.js';

const SLOW_MS = 8000;

interface ActionState {
  phase: 'idle' | 'pending' | 'slow' | 'done' | 'failed';
  error?: ApiError;
}

export interface Action extends ActionState {
  isBusy: boolean;
  /** Does nothing while an earlier call is open, so a double click sends one request. */
  run: (request: () => Promise<unknown>) => Promise<void>;
}

/** The state of a request that changes something. */
export function useAction(): Action {
  const [state, setState] = useState<ActionState>({ phase: 'idle' });
  const isOpen = useRef(false);

  async function run(request: () => Promise<unknown>): Promise<void> {
    if (isOpen.current) return;
    isOpen.current = true;
    setState({ phase: 'pending' });
    const timer = setTimeout(() => setState({ phase: 'slow' }), SLOW_MS);
    try {
      await request();
      setState({ phase: 'done' });
    } catch (error) {
      setState({ phase: 'failed', error: error as ApiError });
    } finally {
      clearTimeout(timer);
      isOpen.current = false;
    }
  }

  return { ...state, isBusy: state.phase === 'pending' || state.phase === 'slow', run };
}
