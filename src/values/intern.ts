const POOL_SIZE = 50_000;
const pool = new Map<string, string>();

/**
 * The same text as the one copy that V8 keeps of each property name. Maps compare two of those by address, where two
 * slices of different files are compared a character at a time.
 */
export function intern(text: string): string {
  let kept = pool.get(text);
  if (kept === undefined) {
    if (pool.size >= POOL_SIZE) pool.clear();
    const holder: Record<string, true> = Object.create(null);
    holder[text] = true;
    [kept = text] = Object.keys(holder);
    pool.set(kept, kept);
  }
  return kept;
}
