import type { Caches } from "../../base/caches.js";
import type { SourceFile } from "../../base/diagnostics/source.js";
import type { Value } from "../../base/values/value.js";
import type { Library } from "../library/library.js";
import type { PyValue } from "../python/objects.js";
import type { Whitespace } from "../syntax/whitespace.js";
import type { CopyOnWrite } from "./copy-on-write.js";
import type { ReadLog } from "./read-log.js";
import type { Secrets } from "./secrets.js";
import type { Suspects } from "./suspects.js";
import type { Unknowns } from "./unknowns.js";

/** The options of a Jinja2 environment, which hold for every render of a template. */
export interface Language {
  readonly library: Library;
  readonly whitespace: Whitespace;
  readonly strictUndefined: boolean;
  /** The text of what `{{ }}` prints. */
  print(value: PyValue): string;
  /** Whether what follows this output lies in a comment, where an undefined value does no harm. */
  endsInComment?(output: string): boolean;
}

/** A file whose text as saved is ciphertext. It is never run as a template. */
export interface EncryptedFile {
  /** Its data, with each encrypted value `Opaque`. Undefined for a file that is only text. */
  readonly data: Value | undefined;
  /** Undefined in a report that has no key. */
  readonly text: string | undefined;
}

/** What one render follows, besides the values themselves. */
export interface Tracking {
  readonly copyOnWrite: CopyOnWrite;
  readonly secrets: Secrets;
  readonly unknowns: Unknowns;
  readonly readLog: ReadLog | undefined;
  readonly suspects: Suspects | undefined;
}

/** What the environment gives one render. */
export interface RenderEnvironment {
  readonly language: Language;
  readonly caches: Caches;
  readonly tracking: Tracking;
  /** The candidates for a misspelt name. */
  globalNames(): Iterable<string>;
  global(name: string): PyValue | undefined;
  /** The file that `name` means in a tag of `from`. */
  find(name: string, from: SourceFile): SourceFile | undefined;
  /** Tells the user where `find` has looked for these names. */
  searchAdvice(names: readonly string[], from: SourceFile): string;
  /** Undefined for a file that is not encrypted. Throws a `TreeError`. */
  decrypt(source: SourceFile): EncryptedFile | undefined;
  /** Turns a value of the environment into one that the template may hold. */
  admit(value: Value): PyValue;
  /** What the file that was just found sees in place of the globals of those names, unless it is given a context. */
  moduleVariables(): Iterable<readonly [string, PyValue]>;
  /** Called once the template has run, while its limits still hold. */
  finish?(): void;
}
