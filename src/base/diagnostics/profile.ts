export type Stage =
  | "finding files"
  | "rendering"
  | "parsing"
  | "Salt calls"
  | "decrypting"
  | "merging"
  | "expanding"
  | "queries"
  | "schemas";

export interface Timing {
  milliseconds: number;
  count: number;
}

function addTo<Key>(timings: Map<Key, Timing>, key: Key, milliseconds: number): void {
  const timing = timings.get(key) ?? { milliseconds: 0, count: 0 };
  timing.milliseconds += milliseconds;
  timing.count++;
  timings.set(key, timing);
}

/** Where a request's time went. Work inside other work counts once, for the inner. */
export class Profile {
  readonly stages: Map<Stage, Timing> = new Map();
  readonly files: Map<string, Timing> = new Map();
  /** By the name of the Salt function. */
  readonly calls: Map<string, Timing> = new Map();
  /** The time that the inner measures of the present one have taken. */
  private inner = 0;

  /** `subject` is the function, for a Salt call, and otherwise the file. */
  measure<T>(stage: Stage, subject: string | undefined, work: () => T): T {
    const outer = this.inner;
    const start = performance.now();
    this.inner = 0;
    try {
      return work();
    } finally {
      const whole = performance.now() - start;
      addTo(this.stages, stage, whole - this.inner);
      if (subject !== undefined) addTo(stage === "Salt calls" ? this.calls : this.files, subject, whole - this.inner);
      this.inner = outer + whole;
    }
  }
}

/** Runs `work`, and times it if there is a profile. */
export function measured<T>(profile: Profile | undefined, stage: Stage, subject: string | undefined, work: () => T): T {
  return profile === undefined ? work() : profile.measure(stage, subject, work);
}
