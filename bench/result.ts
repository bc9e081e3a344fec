import type { MapSkeleton } from "./fleet/write.js";

/** One line of the table. */
export interface Result {
  readonly measure: string;
  readonly form: MapSkeleton;
  readonly ours: string;
  readonly against: string;
  readonly outcome: string;
  readonly target: string;
  readonly met: boolean;
  /** Only against a peer. These are what the chart shows. */
  readonly speedup?: { readonly peer: string; readonly times: number; readonly target: number };
}

export type Timed = readonly [name: string, milliseconds: number];

export function figure(value: number): string {
  return value.toLocaleString("en-US", { maximumSignificantDigits: 3 });
}

export function count(value: number): string {
  return value.toLocaleString("en-US");
}

function duration(milliseconds: number): string {
  return milliseconds < 1000 ? `${figure(milliseconds)} ms` : `${figure(milliseconds / 1000)} s`;
}

export function faster(
  measure: string,
  form: MapSkeleton,
  ours: number,
  [peer, theirs]: Timed,
  target: number,
): Result {
  const times = theirs / ours;
  return {
    measure,
    form,
    ours: duration(ours),
    against: `${peer}: ${duration(theirs)}`,
    outcome: `${figure(times)} times as fast`,
    target: `at least ${target}`,
    met: times >= target,
    speedup: { peer, times, target },
  };
}

export function atMost(
  measure: string,
  form: MapSkeleton,
  ours: number,
  [base, theirs]: Timed,
  target: number,
): Result {
  const times = ours / theirs;
  return {
    measure,
    form,
    ours: duration(ours),
    against: `${base}: ${duration(theirs)}`,
    outcome: `${figure(times)} times as long`,
    target: `at most ${target}`,
    met: times > 0 && times <= target,
  };
}
