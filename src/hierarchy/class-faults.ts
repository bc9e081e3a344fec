import { type Diagnostic, diagnostic, type Position } from "../diagnostics/diagnostic.js";
import { startOf } from "../diagnostics/source.js";
import type { Level } from "../dialects/dialects.js";
import type { Settings } from "../engine/settings.js";
import type { ClassFile } from "./class-index.js";

export function classNotFound(name: string, positions: readonly Position[], help: string | undefined): Diagnostic {
  return diagnostic("warning", "class-not-found", `there is no class "${name}"`, positions, help);
}

/** The level that `ignore_class_notfound` gives a missing class, if it covers that name. */
export function ignoredLevel(name: string, { ignoredClasses, ignoredClassLevel }: Settings): Level | undefined {
  return ignoredClasses.some((pattern) => pattern.test(name)) ? ignoredClassLevel : undefined;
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
