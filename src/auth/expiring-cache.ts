/** Keeps each value until its time, and makes room by dropping the oldest. */
export class ExpiringCache<Value> {
  private readonly entries = new Map<string, { value: Value; until: number }>();

  constructor(private readonly capacity: number) {}

  get(key: string): Value | undefined {
    const entry = this.entries.get(key);
    return entry && entry.until > Date.now() ? entry.value : undefined;
  }

  set(key: string, value: Value, until: number): void {
    this.entries.delete(key);
    this.entries.set(key, { value, until });
    const [oldest = ''] = this.entries.keys();
    if (this.entries.size > this.capacity) this.entries.delete(oldest);
  }
}
