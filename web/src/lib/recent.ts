/** Keeps the values that were used last, up to a budget. */
export class Recent<K, V> {
  private readonly values = new Map<K, { value: V; cost: number }>();
  private used = 0;

  constructor(
    private readonly budget: number,
    private readonly evicted?: (value: V) => void,
  ) {}

  get(key: K): V | undefined {
    const kept = this.values.get(key);
    if (!kept) return undefined;
    this.values.delete(key);
    this.values.set(key, kept);
    return kept.value;
  }

  set(key: K, value: V, cost = 1): void {
    this.drop(key);
    this.values.set(key, { value, cost });
    this.used += cost;
    for (const oldest of this.values.keys()) {
      if (this.used <= this.budget || oldest === key) break;
      this.drop(oldest);
    }
  }

  clear(): void {
    for (const key of this.values.keys()) this.drop(key);
  }

  private drop(key: K): void {
    const kept = this.values.get(key);
    if (!kept) return;
    this.values.delete(key);
    this.used -= kept.cost;
    this.evicted?.(kept.value);
  }
}
