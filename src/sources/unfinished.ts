/** A program's run that never reached an exit status. It stands apart, since the library's types must not need Node's. */
export type Unfinished =
  { readonly outcome: "not-started"; readonly reason: string } | { readonly outcome: "timed-out" };
