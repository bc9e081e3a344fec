/** Where Salt gives something else than a file seems to say. The value stays Salt's, and `check` names the trap. */
import { type Diagnostic, diagnostic, type Position } from "../base/diagnostics/diagnostic.js";
import type { Findings } from "../base/diagnostics/findings.js";
import type { SourceFile } from "../base/diagnostics/source.js";
import { equal } from "../base/values/equality.js";
import { lookupOf } from "../base/values/lookup.js";
import { joinPath } from "../base/values/path.js";
import { pythonStr } from "../base/values/python.js";
import { Float, isList, isScalar, type Key, type Value, type ValueMap } from "../base/values/value.js";
import type { RenderedFile } from "../template/sls/renderer.js";
import { endOf, placesOf, rangeAt } from "../yaml/places.js";
import { type ListReplacement, type MergeHistory, positionOfWrite } from "./history.js";
import type { Shared } from "./minion.js";
import type { FailedRead, PillarWalk } from "./walk.js";

const TEMPLATE_HELP =
  "while Salt compiles a pillar, `pillar` holds no SLS file's data; put the value in a file that both read with import_yaml";
const TARGET_HELP =
  "Salt judges every target before it reads an SLS file; match on the id, or include the file instead";

/** Renderers, as a first line names them. A space after the `#` is one more way for Salt to miss them. */
const RENDERER_LINE = /^[ \t]*# ?! *((?:\w+ *\| *)*(?:yamlex|yaml|json|gpg|nacl|py|pydsl|pyobjects)) *$/gm;
const ONLY_COMMENTS = /^(?:\s|#.*|---)*$/;

/** A zero that ends a fraction or starts a number, and base 60. `1.0`, `0x1F` and `1_000` are meant as they read. */
const LOSES_TEXT = /^[-+]?(?:\d*\.\d+0|0\d[\d.]*|\d+(?::\d+)+(?:\.\d*)?)$/;

/** Salt looks for a file's renderers only at its very start. `usual` is the option `renderer`. */
function misplacedRenderers(source: SourceFile, usual: string): Diagnostic[] {
  const { text } = source;
  const inForce = /^#!(?!\/)(.*)/.exec(text)?.[1] ?? usual;
  for (const { 0: line, 1: pipe = "", index } of text.matchAll(RENDERER_LINE)) {
    if (pipe.split("|").every((name) => inForce.includes(name.trim()))) continue;
    // An indented line below the first data is the text of some value.
    if (/^[ \t]/.test(line) && !ONLY_COMMENTS.test(text.slice(0, index))) continue;
    const names = pipe.replaceAll(" ", "");
    const message = `Salt ignores these renderers, ${names}, since the file does not start with them`;
    const first = index === 0 ? [] : [{ ...source.position(0), label: "Salt looks only at this line" }];
    const outcome = pipe.includes("gpg") ? ", or the minion gets the ciphertext" : "";
    const help = `make #!${names} the very first line${outcome}`;
    const positions = [source.position(index, index + line.length), ...first];
    return [diagnostic("warning", "renderer-line", message, positions, help)];
  }
  return [];
}

/** The unquoted numbers of one file that a minion would print otherwise than they are written, such as `2.10`. */
function numbersThatLoseText(data: Value, seen: Set<Value> = new Set()): Diagnostic[] {
  if (isScalar(data) || seen.has(data)) return [];
  seen.add(data);
  const { source, offsets = [] } = placesOf(data) ?? {};
  const noteFor = (value: Value, offset: number | undefined): Diagnostic[] => {
    const isNumber = typeof value === "number" || typeof value === "bigint" || value instanceof Float;
    if (!isNumber || source === undefined || offset === undefined) return [];
    if (!LOSES_TEXT.test(source.text.slice(offset, endOf(source, offset) ?? offset))) return [];
    const message = "YAML reads this as a number, which does not keep its text";
    return [diagnostic("note", "number-text", message, [rangeAt(source, offset)], "quote it, to keep it as written")];
  };
  return [...data.entries()].flatMap(([key, value], index) => [
    ...(isList(data) ? [] : noteFor(key, offsets[2 * index])),
    ...noteFor(value, offsets[2 * index + 1]),
    ...numbersThatLoseText(value, seen),
  ]);
}

function listReplaced({ earlier, later }: ListReplacement): Diagnostic[] {
  if ((isList(earlier.value) && earlier.value.length === 0) || equal(earlier.value, later.value)) return [];
  const [lost, kept] = [positionOfWrite(earlier), positionOfWrite(later)];
  if (lost === undefined || kept === undefined || lost.file === kept.file) return [];
  const message = `the list "${pythonStr(later.key)}" replaces one that another file set`;
  const help = "Salt joins lists only under pillar_merge_lists; a dictionary's keys always merge";
  return [diagnostic("note", "list-replaced", message, [kept, { ...lost, label: "this is lost" }], help)];
}

/** The line of an SLS file that sets a path of the merged pillar. A file may well read a key that it sets itself. */
function setterOf(path: readonly Key[], reader: string, pillar: ValueMap, history: MergeHistory): Position[] {
  const write = history.writeAt(pillar, path);
  const positions = write === undefined ? [] : [write, ...write.overrides].map(positionOfWrite);
  const position = positions.find((each) => each !== undefined && each.file !== reader);
  return position === undefined ? [] : [{ ...position, label: "it is set here" }];
}

/** The usual help for a missing key is to add a default. For one that another file sets, that only hides the mistake. */
export function explainRead({ error, path, file }: FailedRead, pillar: ValueMap, history: MergeHistory): Diagnostic {
  const setter = setterOf(path, file, pillar, history);
  return setter.length === 0 ? error : { ...error, positions: [...error.positions, ...setter], help: TEMPLATE_HELP };
}

function notVisible(reader: string, path: readonly Key[], positions: readonly Position[], help: string): Diagnostic {
  const message = `this ${reader} cannot see "${joinPath(path)}", which only another SLS file sets`;
  return diagnostic("warning", "pillar-not-visible", message, positions, help);
}

function blindTemplates({ rendered }: PillarWalk, pillar: ValueMap, history: MergeHistory): Diagnostic[] {
  return rendered.flatMap(({ file, pillarReads }) =>
    pillarReads.flatMap(({ path, value, position }) => {
      const setter = value === undefined ? setterOf(path, file, pillar, history) : [];
      return setter.length === 0 ? [] : [notVisible("template", path, [position, ...setter], TEMPLATE_HELP)];
    }),
  );
}

/** Under `ext_pillar_first`, Salt renders the top files before the ext_pillars, though it judges their targets after. */
function earlyTops({ rendered, topFiles, minion }: PillarWalk): Diagnostic[] {
  if (!minion.shared.settings.extPillarFirst) return [];
  const reads = rendered.flatMap(({ file, pillarReads }) => (topFiles.includes(file) ? pillarReads : []));
  return reads.flatMap(({ path, value, position }) => {
    if (value === undefined) return [];
    const message = `Salt renders a top file before the ext_pillars, so there this template cannot see "${joinPath(path)}"`;
    const help = "targets and SLS files do see it: match it with I@, or include the files from an SLS file";
    return [diagnostic("warning", "pillar-not-visible", message, [position], help)];
  });
}

/** The targets that would be judged otherwise, if they saw the pillar that the minion gets. */
function blindTargets(walk: PillarWalk, pillar: ValueMap, history: MergeHistory): Diagnostic[] {
  const { id, grains, opts, pillar: given, shared } = walk.minion;
  const informed = { id, grains, opts, pillar: lookupOf(new Map([...given.all(), ...pillar])) };
  const matched = new Set(walk.matched);
  const candidates = walk.targetsInUse().flatMap(([, entries]) => shared.targets.candidates(entries, informed));
  return [...new Set([...candidates, ...matched])].flatMap((entry) => {
    const tests = shared.targets.testsOf(entry, informed).filter(({ section }) => section === "pillar");
    if (tests.length === 0) return [];
    const { outcome } = shared.targets.judge(entry, informed);
    if (outcome !== (matched.has(entry) ? "differs" : "matches")) return [];
    const paths = tests.map(({ expression, delimiter }) => expression.split(delimiter).slice(0, 1));
    const path = paths.find((each) => setterOf(each, "", pillar, history).length > 0);
    if (path === undefined) return [];
    return [
      notVisible("target", path, [...entry.target.positions(), ...setterOf(path, "", pillar, history)], TARGET_HELP),
    ];
  });
}

function trapsIn(rendered: RenderedFile<unknown>, { traps, cache, settings }: Shared): readonly Diagnostic[] {
  let known = traps.get(rendered);
  if (known === undefined) {
    const source = cache.read(rendered.file);
    const misplaced = source ? misplacedRenderers(source, settings.renderers.renderer ?? "jinja|yaml") : [];
    known = [...misplaced, ...numbersThatLoseText(rendered.data)];
    traps.set(rendered, known);
  }
  return known;
}

/** Looking costs time, so only `check` does, unless `rules` raises one of the notes. */
export function looksForTraps(findings: Findings): boolean {
  return findings.keepsNotes || findings.wants("list-replaced", "note") || findings.wants("number-text", "note");
}

/** `history` has watched the merge that gave `pillar`. Throws a `TreeError`. */
export function trapsOf(walk: PillarWalk, pillar: ValueMap, history: MergeHistory): Diagnostic[] {
  return [
    ...walk.rendered.flatMap((file) => trapsIn(file, walk.minion.shared)),
    ...blindTemplates(walk, pillar, history),
    ...earlyTops(walk),
    ...blindTargets(walk, pillar, history),
    ...history.replacedLists.flatMap(listReplaced),
  ];
}
