/**
 * Renames a class or a key in three steps:
 *
 *     census.ts                       resolves the fleet, and lists the files
 *     class-edits.ts, key-edits.ts    find the name in the files' text, in every branch, and propose edits
 *     verify.ts                       resolves the fleet with those edits, and refuses any other change
 */

import type { Position } from "../../base/diagnostics/diagnostic.js";
import { SourceFile } from "../../base/diagnostics/source.js";
import { fault, TreeError } from "../../base/diagnostics/tree-error.js";
import { isGlob } from "../../base/values/glob.js";
import { splitPath } from "../../base/values/path.js";
import { canonicalName } from "../../classes/walk/class-index.js";
import { OverlayFiles } from "../../sources/overlay-files.js";
import { Fleet } from "../../workspace/fleet.js";
import { hasStates } from "../../workspace/highstate.js";
import type { Request } from "../../workspace/request.js";
import type { Workspace } from "../../workspace/workspace.js";
import { plainScalar } from "../../yaml/scalars.js";
import { namesSecret } from "../hiding/guess.js";
import { Hider, reportOn } from "../hiding/hider.js";
import { unlistedMinions } from "../survey.js";
import { Census } from "./census.js";
import { ClassChange, ClassEditor } from "./class-edits.js";
import { RenameDraft } from "./draft.js";
import { KeyChange, KeyEditor } from "./key-edits.js";
import type { PlanOptions, Rename, RenamePlan } from "./plan.js";
import { type Expected, Verifier } from "./verify.js";
import { WithoutMoved } from "./without-moved.js";

const READ_BY_SALT = /^(?:mine_functions|mine_interval|schedule|beacons|engines|reactor|master|proxy|providers)$/;

/** A new name must need no quotes and no escapes in any of the places where the old one may stand. */
function requirePlain(name: string, shape: RegExp, help: string): void {
  if (!shape.test(name)) throw fault("unsafe-rename", `"${name}" cannot be the new name`, [], help);
  if (plainScalar(name, "salt") === name && plainScalar(name, "pyyaml") === name) return;
  throw fault("unsafe-rename", `"${name}" cannot be the new name`, [], "YAML does not read it as text");
}

function keyChangeOf({ from, to }: Rename): KeyChange {
  const [path, given] = [splitPath(from), splitPath(to)];
  const name = given.pop() ?? "";
  if (given.length > 0 && given.join("\0") !== path.slice(0, -1).join("\0")) {
    throw fault(
      "unsafe-rename",
      "a key cannot move to another dictionary",
      [],
      "change only the last part of its path",
    );
  }
  if (isGlob(path.at(-1) ?? "")) throw fault("unsafe-rename", "the last part of the key cannot be a glob", []);
  if (name === path.at(-1)) throw fault("unsafe-rename", `the key is called "${name}" already`, []);
  requirePlain(name, /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_./@+-]*$/u, "use letters, digits and _ . / @ + -");
  return new KeyChange(path, name);
}

function editKey(request: Request, census: Census, draft: RenameDraft, key: KeyChange): Expected {
  const { tree } = request;
  const { pattern, old, name, depth } = key;
  const editor = new KeyEditor(key, draft);
  let isSet = census.setters.size > 0;
  for (const text of census.texts) {
    const { file, text: content } = text.source;
    if (text.kind !== "settings" && ![old, name, "$", "{{"].some((word) => content.includes(word))) continue;
    const nesting = (census.visits.get(file)?.nesting ?? []).map((key) => ({ text: key }));
    isSet = editor.editData(text, nesting) || isSet;
  }
  if (!isSet) {
    const [absence] = census.search?.absence("error") ?? [];
    throw absence
      ? new TreeError([absence])
      : fault(
          "unsafe-rename",
          `no file sets "${pattern.written}" by that name`,
          [],
          "it may be a copy that a reference makes",
        );
  }
  for (const { file, start = 0, end = start } of [...census.setters.values()].flat()) {
    editor.editSetter({ source: new SourceFile(file, tree.cache.textOf(file)), start, end });
  }
  const rendered = census.readsByFile();
  editor.editTemplates(census.texts, rendered);

  if (depth === 0 && READ_BY_SALT.test(old)) draft.doubt(`Salt itself reads "${old}"`, [], "keep the name");
  if (namesSecret(old) && !namesSecret(name)) {
    draft.warn(
      `reports hide "${old}" for its name, and may show "${name}"`,
      [],
      'list the key under "hide" in pillarclass.yml',
    );
  }
  if (!hasStates(request))
    draft.warn("no states were renamed or checked", [], "if states read the key, set file_roots or give --states");
  const reads = [...rendered.values()].flat().filter(({ path }) => pattern.overlaps(path));
  const placesOf = (some: typeof reads): Position[] => [
    ...new Map(some.map(({ position }) => [`${position.file} ${position.line}`, position])).values(),
  ];
  return {
    key,
    comparesStates: hasStates(request),
    wholeReads: placesOf(
      reads.filter(
        ({ path, use }) => path.length <= depth && (use === "whole" || (use === "loop" && path.length === depth)),
      ),
    ),
    keyReads: placesOf(reads.filter(({ path }) => path.length > depth)),
  };
}

function editClass(request: Request, census: Census, draft: RenameDraft, change: ClassChange, from: string): Expected {
  const { tree, settings } = request;
  const editor = new ClassEditor(change, draft, tree);
  editor.move();
  for (const text of census.texts) editor.edit(text);
  // A template or a target can ask the metadata whether a node has the class.
  const { metadata } = settings;
  const asking = metadata ? census.texts.filter(({ source }) => source.text.includes(metadata.key)) : [];
  const tests = new KeyEditor(new KeyChange([metadata?.key ?? "", "classes", change.old], change.name), draft);
  for (const text of asking) tests.editData(text, []);
  tests.editTemplates(asking, new Map());
  const comparesStates =
    hasStates(request) && asking.some(({ kind }) => kind === "state" || kind === "template" || kind === "settings");
  return {
    names: [from, from.slice(0, -change.old.length) + change.name],
    comparesStates,
    wholeReads: [],
    keyReads: [],
  };
}

/** Writes nothing. Throws a `TreeError` to refuse, whose diagnostics name the lines and hide what reports hide. */
export function planRename(workspace: Workspace, rename: Rename, options: PlanOptions = {}): RenamePlan {
  const { hide, progress } = options;
  const key = rename.kind === "key" ? keyChangeOf(rename) : undefined;
  const to = canonicalName(rename.to);
  if (key === undefined)
    requirePlain(
      to.replace(/^[^:]*:/, ""),
      /^(?!init$)(?:[\p{L}\p{N}_][\p{L}\p{M}\p{N}_@+-]*(?:\.(?!$)|$))+$/u,
      "use letters, digits and _ @ + -, with dots between the folders",
    );
  const [texts, gone] = [new Map<string, string>(), new Set<string>()];
  const renamed = workspace.at({ files: new OverlayFiles(new WithoutMoved(workspace.files, gone), texts) });

  return reportOn(workspace, { hide }, (request, hider) => {
    const { tree } = request;
    const change = key === undefined ? new ClassChange(tree, rename.from, to) : undefined;
    const draft = new RenameDraft(request);
    const fleet = new Fleet(request, { progress }).requireListed();
    if (fleet.ids.length === 0) {
      throw fault("node-not-found", "there is no node to check the rename on", [], unlistedMinions(request)[0]?.help);
    }
    const census = new Census(request, hider, fleet, draft, key);
    const from = tree.classes.find(canonicalName(rename.from)).found[0]?.name ?? "";
    const expected = change
      ? editClass(request, census, draft, change, from)
      : editKey(request, census, draft, key as KeyChange);
    draft.settle();

    texts.clear();
    gone.clear();
    for (const [file, text] of draft.texts()) texts.set(file, text);
    for (const move of draft.moves) {
      texts.set(move.to, texts.get(move.from) ?? tree.cache.textOf(move.from));
      texts.delete(move.from);
      gone.add(move.from);
    }
    const after = renamed.request({ forReport: true });
    const verifier = new Verifier(
      { request, hider },
      { request: after, hider: new Hider(hide, [after]) },
      expected,
      draft,
    );
    for (const id of fleet) verifier.verify(id);
    return { warnings: draft.settle(), edits: draft.edits(), moves: draft.moves, nodes: fleet.ids.length };
  });
}
