import type { Diagnostic } from "../base/diagnostics/diagnostic.js";
import type { Source } from "../base/diagnostics/source.js";
import type { Key } from "../base/values/value.js";
import type { TrackedRead } from "../jinja/runtime/read-log.js";
import type { Parsed } from "../yaml/read.js";
import type { ContextChanges, Rendering } from "./context.js";

/** A file that has been rendered, parsed, marked and decrypted, as far as its kind asks for each. */
export interface LoadedFile {
  readonly file: string;
  /** The text that was parsed. It is the file itself if the render failed. */
  readonly source: Source;
  /** Null for a file that is empty, or that has an error among its diagnostics. */
  readonly root: Parsed;
  /** The template's output, if the file is one. */
  readonly rendering: Rendering | undefined;
  readonly diagnostics: readonly Diagnostic[];
  /** Why some of the data is unknown or left out. Only a report gets such a file. */
  readonly unanswered: readonly Diagnostic[];
  /** True where some of the text is unknown, so that keys may be missing. */
  readonly isPartial: boolean;
  /** True where the real answers might lead to a file that this load did not read. */
  readonly mayReadMore: boolean;
  /** True where unknown text stands for keys or whole lines, and not just for a part of one value. */
  readonly hasUnknownLines: boolean;
  /** Keys that the template built from secrets. */
  readonly secretKeys: readonly Key[];
  /** Why the values of a SOPS file are still `encrypted`. It is the error for whoever needs one of them. */
  readonly locked: readonly Diagnostic[] | undefined;
  readonly changes: ContextChanges;
  /** What the template read from `pillar`, if the context has `tracksReads` or the render failed. */
  readonly pillarReads: readonly TrackedRead[];
  /** The read of a missing key that failed the render. */
  readonly failedRead: TrackedRead | undefined;
}

/** A file with no data yet. What `rendering` has to say of it is filled in. */
export function emptyFile(source: Source, rendering?: Rendering): LoadedFile {
  return {
    file: source.file,
    source,
    root: null,
    rendering,
    diagnostics: rendering?.warnings ?? [],
    unanswered: rendering?.unanswered ?? [],
    isPartial: rendering?.opacityAt(0, rendering.text.length) === "unknown",
    mayReadMore: rendering?.mayReadMore ?? false,
    hasUnknownLines: rendering?.hasUnknownLines ?? false,
    secretKeys: [],
    locked: undefined,
    changes: rendering?.changes ?? {},
    pillarReads: rendering?.pillarReads ?? [],
    failedRead: undefined,
  };
}

/** `file` as it is when nothing of its data can be known. */
export function unknownFile(file: LoadedFile, reasons: readonly Diagnostic[]): LoadedFile {
  const unanswered = [...file.unanswered, ...reasons];
  return {
    ...file,
    root: null,
    diagnostics: [],
    unanswered,
    isPartial: true,
    mayReadMore: true,
    hasUnknownLines: true,
  };
}
