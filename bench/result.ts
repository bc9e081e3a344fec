/** One line of the table. */
export interface Result {
  readonly work: string;
  readonly tree: string;
  readonly ours: string;
  readonly against?: string;
  readonly outcome?: string;
  /** Only against a peer. These are what the chart shows. */
  readonly speedup?: { readonly peer: string; readonly times: number };
  /** A wrong answer, or a disagreement with a peer. It makes the run fail. */
  readonly isFault?: boolean;
}

/** What was timed, on which tree. */
export type RowName = Pick<Result, "work" | "tree">;

export type Timed = readonly [name: string, milliseconds: number];

export function figure(value: number): string {
  return value.toLocaleString("en-US", { maximumSignificantDigits: 3 });
}

export function count(value: number): string {
  return value.toLocaleString("en-US");
}

export function duration(milliseconds: number): string {
  return milliseconds < 1000 ? `${figure(milliseconds)} ms` : `${figure(milliseconds / 1000)} s`;
}

export function megabytes(bytes: number): string {
  return `${Math.round(bytes / 1e6)} MB`;
}

export function againstPeer(row: RowName, ours: number, [peer, theirs]: Timed): Result {
  const times = theirs / ours;
  return {
    ...row,
    ours: duration(ours),
    against: `${peer}: ${duration(theirs)}`,
    outcome: `${figure(times)} times as fast`,
    speedup: { peer, times },
  };
}

export function againstOurselves(row: RowName, ours: number, [other, itsTime]: Timed): Result {
  const outcome = `${figure(ours / itsTime)} times as long`;
  return { ...row, ours: duration(ours), against: `${other}: ${duration(itsTime)}`, outcome };
}

export function disagreement(row: RowName, ours: number, peer: string, place: string): Result {
  return {
    ...row,
    ours: duration(ours),
    against: peer,
    outcome: `**the answers differ** at ${place}`,
    isFault: true,
  };
}

export const TABLE_HEAD = "| work | tree | pillarclass | against | result |\n|---|---|---|---|---|";

export function tableRow({ work, tree, ours, against = "", outcome = "" }: Result): string {
  return `| ${[work, tree, ours, against, outcome].join(" | ")} |`;
}
