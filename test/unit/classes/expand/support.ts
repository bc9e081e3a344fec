import { Caches } from "../../../../src/base/caches.js";
import { faultKey } from "../../../../src/base/diagnostics/diagnostic.js";
import { SourceFile } from "../../../../src/base/diagnostics/source.js";
import { toPlain } from "../../../../src/base/values/plain.js";
import { Expander } from "../../../../src/classes/expand/expander.js";
import { mapsAmong, SharedMerges } from "../../../../src/classes/expand/shared-merges.js";
import { Unsealer } from "../../../../src/classes/expand/unsealer.js";
import { RECLASS_SYNTAX, reclassMerging } from "../../../../src/classes/reclass/rules.js";
import { saltclassMerging, saltclassSyntax } from "../../../../src/classes/saltclass/rules.js";
import { documentFormat } from "../../../../src/classes/walk/loader.js";
import { FileLoader } from "../../../../src/template/file-loader.js";

/** Merges and expands some files' pillars, each written as the inside of a `{ }`. The files are named 1, 2 and so on. */
export function fold(layers: string[], { lists, listKeys = {}, reclass, ...access } = {}) {
  const keys = Object.entries(listKeys).map(([path, field]) => ({ path: path.split(":"), field }));
  const settings = { lists, listKeys: keys, references: "both" };
  const syntax = reclass ? RECLASS_SYNTAX : saltclassSyntax(settings);
  const rules = reclass ? reclassMerging(settings, reclass) : saltclassMerging(settings);
  const documents = layers.map((text, index) => {
    const source = new SourceFile(`${index + 1}`, `${syntax.sections.pillars}: {${text} }`);
    return new FileLoader(documentFormat(syntax, false), new Caches()).load(source, undefined, access);
  });
  const found = documents.flatMap(({ diagnostics }) => diagnostics);
  const { merger, values } = new SharedMerges(rules, new Caches()).stores;
  const expander = new Expander(merger.mergeSection(mapsAmong(documents.map(({ pillars }) => pillars))), {
    merger,
    shared: values,
    unsealer: new Unsealer(access, "result"),
    report: (diagnostic) => found.some((known) => faultKey(known) === faultKey(diagnostic)) || found.push(diagnostic),
    answer: ({ written }) => written,
  });
  const value = expander.expand(expander.root);
  const faults = found.map(({ code, positions }) => `${code} in ${positions.map(({ file }) => file).join(", ")}`);
  return { value, plain: toPlain(value), found, faults, outcomes: [...expander.outcomes()] };
}
