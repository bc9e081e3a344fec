import { type Diagnostic, diagnostic } from "../../diagnostics/diagnostic.js";
import { Findings } from "../../diagnostics/findings.js";
import { startOf } from "../../diagnostics/source.js";
import { diagnosticsOf } from "../../diagnostics/tree-error.js";
import { ambiguousClass, classCycle, classNotFound } from "../../hierarchy/class-faults.js";
import type { ClassFile } from "../../hierarchy/class-index.js";
import type { Tree } from "../../hierarchy/dialect.js";
import { Schemas } from "../../resolve/schemas.js";
import { classesNamed, type LoneClass, type Parent, readAlone } from "../lone-class.js";
import { couldMean, includedBy, isTemplate, namesIn } from "./mentions.js";

/** What the nodes' walks read. */
export interface Reached {
  readonly files: Set<string>;
  /** Those that failed, or that stand in a walk that failed, and so may name more classes than were seen. */
  readonly doubtful: Set<string>;
}

function reportMissing(tree: Tree, name: string, positions: Diagnostic["positions"], findings: Findings): void {
  const { found, faults } = tree.classes.find(name);
  if (found.length > 0 || faults.length > 0) return;
  findings.add(classNotFound(name, positions, tree.classes.suggest(name)), [], tree.missingClassLevel(name));
}

function reportCycles(classes: ReadonlyMap<string, LoneClass>, findings: Findings): void {
  const entered = new Set<string>();
  const trail = new Map<string, Parent[]>();
  const stack: string[] = [];
  const enter = (name: string): void => {
    if (entered.has(name)) return;
    entered.add(name);
    stack.push(name);
    trail.set(name, classes.get(name)?.parents.slice().reverse() ?? []);
  };
  for (const start of classes.keys()) {
    for (enter(start); stack.length > 0; ) {
      const parent = trail.get(stack.at(-1) as string)?.pop();
      if (parent === undefined) trail.delete(stack.pop() as string);
      else if (!trail.has(parent.name)) enter(parent.name);
      else if (!parent.globbed) findings.add(classCycle(stack, parent.name, parent.via.positions()), []);
    }
  }
}

/** The classes that node patterns give, with `*` for a regex's group. Those that do not exist are reported. */
function patternNames(tree: Tree, findings: Findings): string[] {
  return tree.settings.nodePatterns.flatMap((pattern) =>
    pattern.classes.map((written) => {
      const open = written.replace(/\\\d+|\\g<\w+>|\$\{.*\}|\$<.*>/g, "*");
      if (open === written)
        for (const name of classesNamed(tree, written, undefined))
          reportMissing(tree, name, pattern.positions, findings);
      return open;
    }),
  );
}

/** Those that a minion with other grains or with no file may get, or that a mended file would bring in. */
function perhapsUsed(
  tree: Tree,
  reached: Reached,
  given: readonly string[],
  unreached: ReadonlyMap<string, LoneClass>,
): Set<string> {
  const classAt = new Map(tree.classes.all().found.map((file) => [file.path, file]));
  const unsure = [...reached.files].filter((path) => reached.doubtful.has(path) || isTemplate(tree, path));
  const names = new Set([...given, ...unsure.flatMap((path) => namesIn(tree, path, classAt.get(path)))]);
  const used = new Set<string>();
  for (const name of names) {
    for (const meant of couldMean(name, unreached)) {
      const { file } = unreached.get(meant) as LoneClass;
      if (!used.has(meant)) for (const next of namesIn(tree, file.path, file)) names.add(next);
      used.add(meant);
    }
  }
  return used;
}

function unusedNote({ name, path }: ClassFile): Diagnostic {
  return diagnostic("note", "unused-class", `no node includes the class "${name}"`, [startOf(path)]);
}

/** The faults of the class files that no node reaches, as far as they do not depend on a node, and notes on them. */
export function checkUnreached(tree: Tree, reached: Reached): Diagnostic[] {
  const findings = new Findings(tree.settings);
  const { found, faults } = tree.classes.all();
  for (const fault of faults.flatMap(diagnosticsOf)) findings.add(fault, []);
  const given = patternNames(tree, findings);
  const left = found.filter(({ path }) => !reached.files.has(path));
  if (left.length === 0) return findings.all();
  const included = includedBy(tree, [...reached.files, ...left.map(({ path }) => path)]);
  const unreached = new Map<string, LoneClass>();
  for (const file of left.filter(({ path }) => !included.has(path))) {
    const lone = readAlone(tree, file);
    const spellings = tree.classes.find(file.name).found;
    if (spellings.length > 1) findings.add(ambiguousClass(spellings), []);
    if (spellings[0]?.path === file.path) unreached.set(file.name, lone);
    const { schema, diagnostics } = lone.document;
    const suspected = [...diagnostics, ...(schema === undefined ? [] : new Schemas(tree.cache.caches).faults(schema))];
    for (const fault of suspected.filter(lone.isCertain)) findings.add(fault, []);
    for (const { name, via } of lone.parents) reportMissing(tree, name, via.positions(), findings);
  }
  reportCycles(unreached, findings);
  const used = perhapsUsed(tree, reached, given, unreached);
  const unused = [...unreached.values()].filter(({ file }) => !used.has(file.name));
  return [...findings.all(), ...unused.map(({ file }) => unusedNote(file))];
}
