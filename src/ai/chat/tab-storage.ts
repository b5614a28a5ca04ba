/** Short notes by key, which outlast a reload of the tab. Outside a browser they stay in memory. */
export class TabNotes {
  private readonly inMemory = new Map<string, string>();

  constructor(private readonly prefix: string) {}

  get(key: string): string | undefined {
    return (
      this.inMemory.get(key) ?? inStorage((tab) => tab.getItem(this.prefix + key)) ?? undefined
    );
  }

  /** With no value, the note is removed. */
  set(key: string, value?: string): void {
    if (value === undefined) {
      this.inMemory.delete(key);
      inStorage((tab) => tab.removeItem(this.prefix + key));
    } else {
      this.inMemory.set(key, value);
      inStorage((tab) => tab.setItem(this.prefix + key, value));
    }
  }
}

/** There is no storage outside a browser, and a sandboxed page may not touch it. */
function inStorage<T>(use: (storage: Storage) => T): T | undefined {
  try {
    return use(sessionStorage);
  } catch {
    return undefined;
  }
}
