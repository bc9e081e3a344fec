const MEBIBYTE = 1024 * 1024;

/** With this much kept, an engine process stays under 300 MB. */
const DEFAULT_BUDGET = 96 * MEBIBYTE;

/** What the bookkeeping of one entry costs. */
const ENTRY_BYTES = 200;

/** How one cache has fared. Bytes are estimates, made by whoever stores an entry. */
export interface CacheCounts {
  readonly name: string;
  hits: number;
  misses: number;
  evictions: number;
  entries: number;
  bytes: number;
}

/** Counts the uses of all caches, so that any two uses can be put in order. */
interface Clock {
  now: number;
}

/** A share of the budget. Once it is evicted, its holder must let go of what it stood for. */
export class Reservation {
  lastUsed = 0;
  bytes = 0;

  constructor(
    readonly counts: CacheCounts,
    private readonly clock: Clock,
    readonly onEviction: (evicted: Reservation) => void,
  ) {}

  /** Marks it as used, and counts no hit. */
  touch(): void {
    this.lastUsed = ++this.clock.now;
  }

  hit(): void {
    this.touch();
    this.counts.hits++;
  }
}

/** An entry is its own reservation: a request looks hundreds up, and each further object costs a trip to memory. */
class CacheEntry<Key, Value> extends Reservation {
  constructor(
    readonly key: Key,
    readonly value: Value,
    ...reservation: ConstructorParameters<typeof Reservation>
  ) {
    super(...reservation);
  }
}

/** Values by key. Any entry may be gone at the next look, so no answer may depend on one being there. */
export class Cache<Key, Value> {
  private readonly entries = new Map<Key, CacheEntry<Key, Value>>();

  constructor(
    private readonly owner: Caches,
    private readonly counts: CacheCounts,
  ) {}

  get(key: Key): Value | undefined {
    const entry = this.entries.get(key);
    if (entry === undefined) this.counts.misses++;
    else entry.hit();
    return entry?.value;
  }

  /** `bytes` must cover the key, and all that the value keeps alive. Gives the value back. */
  set(key: Key, value: Value, bytes: number): Value {
    this.delete(key);
    const entry = new CacheEntry(key, value, this.counts, this.owner.clock, this.forget);
    this.entries.set(key, entry);
    this.owner.charge(entry, bytes);
    return value;
  }

  delete(key: Key): void {
    const entry = this.entries.get(key);
    if (entry !== undefined) this.owner.release(entry);
    this.entries.delete(key);
  }

  private readonly forget = (evicted: Reservation): void => {
    this.entries.delete((evicted as CacheEntry<Key, Value>).key);
  };
}

/**
 * The one owner of all that an engine keeps between requests. Every cache draws on one budget.
 * Past it, the entries that were used longest ago are evicted, whichever cache they are in.
 */
export class Caches {
  readonly clock: Clock = { now: 0 };
  private readonly countsByName = new Map<string, CacheCounts>();
  private readonly tables = new Map<string, Cache<unknown, unknown>>();
  private readonly reservations = new Set<Reservation>();
  private bytes = 0;

  constructor(private readonly budget: number = DEFAULT_BUDGET) {}

  /**
   * The cache of this name. Engines that share an owner share it, so a key must name all that its value depends on.
   * Each `scope` has entries of its own. It is never forgotten, so it must not come from a minion.
   */
  shared<Key, Value>(name: string, scope: string = ""): Cache<Key, Value> {
    const id = scope === "" ? name : `${name}\0${scope}`;
    const table = this.tables.get(id) ?? this.create(name);
    this.tables.set(id, table);
    return table as Cache<Key, Value>;
  }

  /** A new cache for the caller alone. Those of one name are counted together. */
  create<Key, Value>(name: string): Cache<Key, Value> {
    return new Cache(this, this.countsOf(name));
  }

  /** For what is kept in a structure of its own, such as a trie. It counts once it is charged for. */
  reserve(name: string, onEviction: () => void): Reservation {
    return new Reservation(this.countsOf(name), this.clock, onEviction);
  }

  /** Adds to a reservation. That may evict any reservation, this one included, before the call returns. */
  charge(reservation: Reservation, bytes: number): void {
    const isNew = !this.reservations.has(reservation);
    if (isNew) {
      this.reservations.add(reservation);
      reservation.counts.entries++;
      reservation.touch();
    }
    this.count(reservation, isNew ? bytes + ENTRY_BYTES : bytes);
    if (this.bytes > this.budget) this.sweep();
  }

  /** Gives a reservation's bytes back. It may be charged again. */
  release(reservation: Reservation): void {
    if (!this.reservations.delete(reservation)) return;
    reservation.counts.entries--;
    this.count(reservation, -reservation.bytes);
  }

  counts(): CacheCounts[] {
    return Array.from(this.countsByName.values(), (counts) => ({ ...counts }));
  }

  private countsOf(name: string): CacheCounts {
    const counts = this.countsByName.get(name) ?? { name, hits: 0, misses: 0, evictions: 0, entries: 0, bytes: 0 };
    this.countsByName.set(name, counts);
    return counts;
  }

  private count(reservation: Reservation, bytes: number): void {
    reservation.bytes += bytes;
    reservation.counts.bytes += bytes;
    this.bytes += bytes;
  }

  /** Frees a sixteenth more than it must, so that a full cache does not sweep for every entry. */
  private sweep(): void {
    const target = this.budget - this.budget / 16;
    // One that grows for ever would otherwise push out everything else, just by being in use.
    const rank = ({ bytes, lastUsed }: Reservation): number => (bytes < this.budget / 4 ? lastUsed : 0);
    for (const reservation of [...this.reservations].sort((one, other) => rank(one) - rank(other))) {
      if (this.bytes <= target) return;
      this.release(reservation);
      reservation.counts.evictions++;
      reservation.onEviction(reservation);
    }
  }
}
