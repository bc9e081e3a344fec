/**
 * What a template may do on any minion, as its syntax tree tells. A render shows only the branches that one minion takes.
 *
 *     {% import_yaml tpldir ~ '/ports.yml' as ports %}      a file whose name ends in "/ports.yml"
 *     {% set db = pillar.db %}                              a read of the pillar at db
 *     {% if grains.os == 'Debian' %}                        a read of the grains at os, compared with "Debian"
 *     port: {{ db.port }}                                   a read of the pillar at db:port
 *     {% endif %}
 *
 * It errs only by saying too much. Where it loses track of a value, the read that gave that value is still listed.
 */

import type { Key, Scalar } from "../../base/values/value.js";
import type { Span } from "../syntax/lexer.js";

export type InputSection = "pillar" | "grains" | "opts";

/** A file that a template includes, imports, extends or has Salt look at. */
export interface FileUse extends Span {
  /** Of a name that is computed, only the literal text that it ends with. */
  readonly name: string;
  readonly isComputed: boolean;
}

export interface PossibleRead extends Span {
  readonly section: InputSection;
  /** The keys from the top, as far as they are literal. */
  readonly path: readonly Key[];
  /** True if a computed key follows the path. */
  readonly isOpen: boolean;
  /** The constants that the value is tested against. */
  readonly comparedWith: readonly Scalar[];
}

/** A literal target that is given to one of Salt's matchers. */
export interface TargetUse extends Span {
  readonly matcher: string;
  readonly target: string;
}

export interface Analysis {
  readonly files: readonly FileUse[];
  readonly reads: readonly PossibleRead[];
  readonly targets: readonly TargetUse[];
  /** Each literal in an expression, once. */
  readonly constants: readonly Scalar[];
  /**
   * The text of all the branches, at the offsets that it has in the file. Each `{{ }}` is a `*`, and the rest of a tag
   * or a comment is `\0`.
   */
  readonly outline: string;
}

/** An argument of a function, by its position and by its name. */
export type Parameter = readonly [index: number, name: string];

/** What a function of the environment does with its arguments, where that matters to the analysis. */
export type CallMeaning =
  /** It gives the value at a path such as `a:b`, from the first of the sections that has one. */
  | { readonly kind: "get"; readonly sections: readonly InputSection[]; readonly path: Parameter }
  /** It reads each argument as a path, or the whole section if there is none. */
  | { readonly kind: "items"; readonly section: InputSection }
  /** It chooses among the keys of its first argument, by the value at a path. */
  | { readonly kind: "choose"; readonly section: InputSection; readonly path: Parameter; readonly usual?: string }
  /** Its first argument is a target, or a dict of targets. */
  | { readonly kind: "match"; readonly matcher: string }
  | { readonly kind: "file"; readonly path: Parameter };

/** The global names that an environment gives its templates. */
export interface Globals {
  readonly sections: ReadonlyMap<string, InputSection>;
  /** The names of the object that holds the environment's functions. */
  readonly functionTables: readonly string[];
  meaningOf(functionName: string): CallMeaning | undefined;
}
