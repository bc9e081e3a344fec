import { type Diagnostic, diagnostic, isError, type Position } from "../../base/diagnostics/diagnostic.js";
import type { Source } from "../../base/diagnostics/source.js";
import { diagnosticsOf } from "../../base/diagnostics/tree-error.js";
import { contentOf, opacityOf, SecretKeys } from "../../base/values/opacity.js";
import { pythonStr } from "../../base/values/python.js";
import { isScalar, type Key, Opaque, revealed, type Scalar, type Value } from "../../base/values/value.js";
import type { Name } from "../../model/hierarchy.js";
import type { Rendering } from "../../template/context.js";
import type { LoadedFile } from "../../template/loaded-file.js";
import { Printed } from "../../template/printed.js";
import { indexOf, placesOf, positionOf, rangeAt } from "../../yaml/places.js";
import { type Parsed, type ParsedMap, Tag } from "../../yaml/read.js";
import { Compiler } from "./compile.js";
import type { DocumentRules } from "./rules.js";
import { hasExports, isEmpty, shapeFaults } from "./shape.js";
import { isUnknown, type Reference, type Unresolved } from "./unresolved.js";

/** The name of a class, a state or an environment, which may hold references. */
export interface UnresolvedName extends Name {
  readonly value: Unresolved;
  /** True where it must not be read as a glob. */
  readonly isLiteral?: boolean;
  /** True for a class or a glob that may be missing. */
  readonly isOptional?: boolean | undefined;
}

/** One file, ready to merge. One with an error among its diagnostics is otherwise empty. */
export interface Document {
  readonly file: string;
  readonly classes: readonly UnresolvedName[];
  readonly states: readonly UnresolvedName[];
  readonly environment: UnresolvedName | undefined;
  readonly pillars: Unresolved | undefined;
  readonly exports: Unresolved | undefined;
  readonly schema: { readonly value: Value; readonly position: Position } | undefined;
  readonly diagnostics: readonly Diagnostic[];
  /** The template's output that it was read from, if the file is one. */
  readonly rendering: Rendering | undefined;
  /** What is wrong with its exports, where that is not a fault of the file. */
  readonly exportFaults: readonly Diagnostic[] | undefined;
  /** References that stand in keys, and so never expand. */
  readonly keyReferences: readonly Reference[] | undefined;
  /** False where no scalar of the file is a query. */
  readonly mayQuery: boolean;
  /** Keys that the template built from secrets. */
  readonly secretKeys: readonly Key[] | undefined;
  /** What could not be read for lack of a key. Only a report gets such a document. */
  readonly gaps: readonly Diagnostic[] | undefined;
  /** True where the template needed an unknown value, so that keys and classes may be missing. */
  readonly isPartial: boolean;
  /** True where that value may have chosen an import or a class. */
  readonly mayReadMore: boolean;
  /** For a SOPS file that there is no key for, the error of a node that needs all its values. */
  readonly locked: readonly Diagnostic[] | undefined;
}

/**
 * Every field is set, here and in all other documents. A field that is added to a copy gives each document a shape of
 * its own in V8, and that slows every read of one.
 */
export function emptyDocument(file: string, diagnostics: readonly Diagnostic[] = []): Document {
  return {
    file,
    classes: [],
    states: [],
    environment: undefined,
    pillars: undefined,
    exports: undefined,
    schema: undefined,
    diagnostics,
    rendering: undefined,
    exportFaults: undefined,
    keyReferences: undefined,
    mayQuery: false,
    secretKeys: undefined,
    gaps: undefined,
    isPartial: false,
    mayReadMore: false,
    locked: undefined,
  };
}

export function secretKeysOf(documents: readonly Document[]): SecretKeys {
  const keys: Key[] = [];
  for (const { secretKeys } of documents) if (secretKeys !== undefined) keys.push(...secretKeys);
  return new SecretKeys(keys);
}

/** It never throws for a fault in the file. */
export function readDocument(loaded: LoadedFile, rules: DocumentRules): Document {
  const { file, source, rendering, secretKeys, unanswered, isPartial, locked } = loaded;
  const faults = [...loaded.diagnostics];
  const root = loaded.root ?? new Map();
  let document = emptyDocument(file);
  try {
    faults.push(...shapeFaults(root, source, rules));
    if (!faults.some(isError)) document = new SectionReader(root as ParsedMap, source, rules, faults).read(file);
  } catch (error) {
    faults.push(...diagnosticsOf(error));
  }
  if (faults.some(isError)) document = emptyDocument(file);
  const hidden = new SecretKeys(secretKeys);
  return {
    ...document,
    diagnostics: faults.map((fault) => hidden.hideInDiagnostic(fault)),
    rendering,
    secretKeys: secretKeys.length === 0 ? undefined : secretKeys,
    gaps: [...unanswered, ...(document.gaps ?? [])],
    isPartial,
    mayReadMore: loaded.mayReadMore || loaded.hasUnknownLines,
    locked,
  };
}

function holdsTag(parsed: Parsed): boolean {
  return parsed instanceof Tag || (!isScalar(parsed) && [...parsed.values()].some(holdsTag));
}

/** Reads the sections of a file whose shape is sound. */
class SectionReader {
  private readonly compiler: Compiler;
  private readonly gaps: Diagnostic[] = [];

  constructor(
    private readonly root: ParsedMap,
    private readonly source: Source,
    private readonly rules: DocumentRules,
    private readonly findings: Diagnostic[],
  ) {
    this.compiler = new Compiler(source, rules, findings);
  }

  read(file: string): Document {
    const { sections, expandsNames } = this.rules;
    return {
      ...emptyDocument(file),
      classes: this.names("classes", true),
      states: this.names(sections.states, expandsNames),
      environment: this.environment(),
      pillars: this.values(sections.pillars),
      ...this.exports(),
      schema: this.schema(),
      keyReferences: this.compiler.keyReferences,
      mayQuery: this.compiler.mayQuery,
      gaps: this.gaps,
    };
  }

  private section(key: string): Parsed | undefined {
    const section = this.root.get(key);
    return isEmpty(section) ? undefined : section;
  }

  private offsetOf(key: string): number {
    return placesOf(this.root)?.offsets[2 * indexOf(this.root, key) + 1] ?? 0;
  }

  private names(key: string, expands: boolean): UnresolvedName[] {
    const section = this.section(key) ?? [];
    if (section instanceof Opaque) return [this.name(section, this.offsetOf(key), expands)];
    const list = section as readonly (Scalar | Tag)[];
    const offsets = placesOf(list)?.offsets;
    return list.map((entry, index) => {
      const offset = offsets?.[2 * index + 1] ?? 0;
      // The shape lets only one tag through.
      if (entry instanceof Tag) return { ...this.name(entry.value as Scalar, offset, expands), isOptional: true };
      return this.name(entry, offset, expands);
    });
  }

  private environment(): UnresolvedName | undefined {
    const section = (this.section("environment") ?? "") as Scalar;
    if (revealed(section) === "") return undefined;
    return this.name(section, this.offsetOf("environment"), this.rules.expandsNames);
  }

  /** Names are never hidden, since every report is made of them. */
  private name(given: Scalar, offset: number, expands: boolean): UnresolvedName {
    const { source } = this;
    const positions = (): Position[] => [rangeAt(source, offset)];
    const scalar = revealed(given);
    if (scalar instanceof Opaque) {
      return { written: String(scalar), value: this.compiler.value(scalar, offset), positions };
    }
    const written = typeof scalar === "string" ? scalar : numberAsWritten(scalar, source, offset);
    const isDecrypted = given instanceof Opaque && !(given instanceof Printed);
    return { written, value: expands && !isDecrypted ? this.compiler.name(written, offset) : written, positions };
  }

  private values(key: string): Unresolved | undefined {
    const section = this.section(key);
    const values = section === undefined ? null : this.compiler.value(section, this.offsetOf(key));
    return values === null || isUnknown(values) ? undefined : values;
  }

  private exports(): Pick<Document, "exports" | "exportFaults"> {
    if (!hasExports(this.root, this.rules)) return { exports: undefined, exportFaults: undefined };
    const before = this.findings.length;
    const exports = this.values("exports");
    return { exports, exportFaults: this.rules.exportsFail === "the file" ? undefined : this.findings.splice(before) };
  }

  private schema(): Document["schema"] {
    const section = this.section("schema");
    const position = section === undefined ? undefined : positionOf(this.root, "schema");
    if (section === undefined || position === undefined) return undefined;
    if (holdsTag(section)) {
      this.findings.push(diagnostic("error", "invalid-schema", '"schema" cannot hold tags', [position]));
      return undefined;
    }
    const opacity = opacityOf(section as Value);
    if (opacity === "clear" || opacity === "secret") return { value: contentOf(section as Value), position };
    if (opacity === "encrypted") {
      this.gaps.push(diagnostic("error", "decrypt", "a schema is encrypted, and there is no key", [position]));
    }
    return undefined;
  }
}

/** The class `1.10` is not the class `1.1`. */
function numberAsWritten(number: Value, source: Source, offset: number): string {
  return /^[-+.\d][^\s,\]}]*/.exec(source.text.slice(offset, offset + 256))?.[0] ?? pythonStr(number);
}
