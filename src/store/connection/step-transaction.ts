import type { TransactionClient } from '../../api/transactions.js';

/** The app's function. It gets an `EntityManager` and its client, or only an adapter's transaction. */
export type TransactionWork<T> = (tx: unknown, client?: TransactionClient) => Promise<T>;

/** The open transaction of a `run.transaction`, whoever began it. It rolls back unless `commit` is called. */
export interface StepTransaction {
  /**
   * Runs our statements that precede the app's function under our own role, whichever role a hook
   * of the app's has set.
   */
  asModule<T>(work: () => Promise<T>): Promise<T>;
  perform<T>(work: TransactionWork<T>): Promise<T>;
  /** `beforeCommit` runs under our role, after the app's last statement. */
  commit(beforeCommit: () => Promise<void>): Promise<void>;
}
