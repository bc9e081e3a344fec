/** What a query sees of the other nodes. */

import type { Diagnostic, Position } from "../base/diagnostics/diagnostic.js";
import type { Value } from "../base/values/value.js";

/** A value, or the errors that stand in its way. It has neither where there is nothing at the path. */
export interface Exported {
  readonly value?: Value;
  /** Warnings are among them, and leave the value standing. */
  readonly errors: readonly Diagnostic[];
  /** In a report, why some of the value is unknown. */
  readonly gaps?: readonly Diagnostic[];
  /** An export of a near spelling, where there is nothing at the path. */
  readonly near?: string;
  /** The line that exports it. */
  readonly position?: Position | undefined;
}

export interface Exporter {
  readonly id: string;
  /** It is undefined when the node's file is too broken to tell. */
  readonly environment: string | undefined;
  /** What is wrong with the node as a whole. */
  readonly errors: readonly Diagnostic[];
  at(path: string): Exported;
}

/** Where the answers to queries are kept. It may forget any of them. */
export interface AnswerStore {
  get(key: string): Exported | undefined;
  set(key: string, answer: Exported, bytes: number): unknown;
}

export interface Peers {
  /** Every node, sorted by id. */
  readonly exporters: readonly Exporter[];
  readonly answers: AnswerStore;
}
