import { type Diagnostic, diagnostic, type Position } from "../../base/diagnostics/diagnostic.js";
import { startOf } from "../../base/diagnostics/source.js";
import type { Opaque } from "../../base/values/value.js";
import type { ClassFile } from "../../model/tree.js";

const MAY_BE_MISSING = "if it may be missing, put !optional before it";

export function classNotFound(name: string, positions: readonly Position[], help: string | undefined): Diagnostic {
  const isWritten = positions.length > 0;
  return diagnostic(
    "warning",
    "class-not-found",
    `there is no class "${name}"`,
    positions,
    help ?? (isWritten ? MAY_BE_MISSING : undefined),
  );
}

export function emptyGlob(glob: string, positions: readonly Position[], help: string | undefined): Diagnostic {
  return diagnostic("warning", "empty-glob", `no class matches "${glob}"`, positions, help ?? MAY_BE_MISSING);
}

/** For a report, which cannot tell which class is meant. */
export function unknownClassName({ reason }: Opaque, positions: readonly Position[]): Diagnostic {
  if (reason === "encrypted")
    return diagnostic("error", "decrypt", "a class name is encrypted, and there is no key", positions);
  const message = "a class name needs a Salt call that has no answer";
  return { ...diagnostic("error", "salt-function", message, positions), unanswered: true };
}

/** `trail` is the classes being walked, and `closing` the one among them that is named again. */
export function classCycle(
  trail: readonly string[],
  closing: string,
  positions: readonly Position[],
  help?: string,
): Diagnostic {
  const loop = [...trail.slice(trail.lastIndexOf(closing)), closing].join(" -> ");
  return diagnostic("warning", "class-cycle", `classes include each other: ${loop}`, positions, help);
}

export function ambiguousClass(files: readonly ClassFile[]): Diagnostic {
  const positions = files.map(({ path }, index) => ({
    ...startOf(path),
    label: index === 0 ? "is used" : "is ignored",
  }));
  return diagnostic(
    "warning",
    "ambiguous-class",
    `${files.length} files spell the class "${files[0]?.name}"`,
    positions,
  );
}
