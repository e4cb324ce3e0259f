export function clamp(value: number, least: number, most: number): number {
  return Math.max(least, Math.min(most, value));
}

/** Returns the last index of a rising list whose value is at most the one sought, or 0. */
export function indexAt(rising: readonly number[], sought: number): number {
  let [low, high] = [0, rising.length - 1];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if ((rising[middle] ?? 0) <= sought) low = middle;
    else high = middle - 1;
  }
  return low;
}
