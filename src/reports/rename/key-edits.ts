/** Turns each place that spells a key into an edit, or into a reason not to rename. */

import { posix } from "node:path";
import { startOf } from "../../base/diagnostics/source.js";
import { diagnosticsOf } from "../../base/diagnostics/tree-error.js";
import { globRegex } from "../../base/values/glob.js";
import { joinPath } from "../../base/values/path.js";
import { pythonStr } from "../../base/values/python.js";
import type { TrackedRead } from "../../jinja/runtime/read-log.js";
import { KeyPattern } from "../key-pattern.js";
import { type DataPath, dataPathsOf, referencesOf } from "../written/data-paths.js";
import { keysAbove, type TemplatePaths, type TemplateRead, type Variable } from "../written/template-paths.js";
import { placeOf, type Word, type WordPath, type WordPlace } from "../written/words.js";
import type { WrittenFile } from "../written/written-file.js";
import type { RenameDraft } from "./draft.js";

/** Jinja takes `db.items` for the dictionary's method, whatever keys it has. */
const DICT_METHOD = /^(?:clear|copy|fromkeys|get|items|keys|pop|popitem|setdefault|update|values)$/;

/** One key's old and new path. The keys above it may be globs. */
export class KeyChange {
  readonly pattern: KeyPattern;
  readonly renamed: KeyPattern;
  readonly old: string;
  /** The index of the key in a path. */
  readonly depth: number;

  constructor(
    path: readonly string[],
    readonly name: string,
  ) {
    this.pattern = new KeyPattern(joinPath(path));
    this.renamed = new KeyPattern(joinPath([...path.slice(0, -1), name]));
    this.old = path.at(-1) ?? "";
    this.depth = path.length - 1;
  }
}

/** Whether a path surely goes through the key, or may do so for some value of what is computed. */
function reach(keys: WordPath, pattern: KeyPattern): "surely" | "maybe" | undefined {
  if (keys.length < pattern.parts.length) return undefined;
  const through = keys.slice(0, pattern.parts.length).map(({ text }) => text);
  if (through.every((key, depth) => pattern.accepts(depth, key))) return "surely";
  const mayBe = (key: string, depth: number): boolean =>
    pattern.accepts(depth, key) || (key.includes("*") && globRegex(key).test(pattern.parts[depth] ?? ""));
  return through.every(mayBe) ? "maybe" : undefined;
}

function nameOf({ file, name }: Variable): string {
  return `${file}\0${name}`;
}

export class KeyEditor {
  constructor(
    private readonly change: KeyChange,
    private readonly draft: RenameDraft,
  ) {}

  /** Whether any of the paths sets the key. */
  editData(text: WrittenFile, nesting: WordPath): boolean {
    const paths = dataPathsOf(text, nesting);
    for (const path of paths) this.edit(path);
    return paths.some(({ kind, keys }) => kind === "sets" && reach(keys, this.change.pattern) === "surely");
  }

  /** `rendered` is what the states of the fleet really read, by file. It tells what a variable stands for. */
  editTemplates(texts: readonly WrittenFile[], rendered: ReadonlyMap<string, Iterable<TrackedRead>>): void {
    const templates = new Map(texts.flatMap((text) => this.parsed(text).map((paths) => [text, paths] as const)));
    const meanings = new Map<string, Map<string, WordPath>>();
    const learn = (variable: Variable, keys: WordPath): void => {
      const known = meanings.get(nameOf(variable)) ?? new Map<string, WordPath>();
      meanings.set(nameOf(variable), known.set(keys.map(({ text }) => text).join("\0"), keys));
    };
    for (const [{ source }, { reads }] of templates) {
      for (const read of reads) {
        if (read.variable === undefined) continue;
        for (const real of rendered.get(source.file) ?? []) {
          const above = keysAbove(read, real.path.map(pythonStr), real.position.start ?? -1);
          if (above !== undefined) learn(read.variable, above);
        }
        if (read.variable.file !== source.file) {
          for (const keys of importedPaths(read.variable, source.file, templates)) learn(read.variable, keys);
        }
      }
    }
    for (const [{ syntax }, { reads, strings }] of templates) {
      this.editReads(reads, (variable) => [...(meanings.get(nameOf(variable))?.values() ?? [])]);
      if (syntax === undefined) continue;
      for (const keys of strings.flatMap((string) => referencesOf(string, syntax))) this.edit({ kind: "reads", keys });
    }
  }

  /** For a key that a node's render was seen to set. An alias or an included file may have put it there. */
  editSetter(place: WordPlace): void {
    const { old, pattern } = this.change;
    const written = place.source.text.slice(place.start, place.end);
    const at = written.indexOf(old);
    if (at >= 0 && /^["']?[~=]?["']?$/.test(written.replace(old, ""))) {
      this.draft.replace({ ...place, start: place.start + at, end: place.start + at + old.length }, this.change.name);
    } else
      this.draft.refuse(
        `"${pattern.written}" is set under a name that is computed`,
        [placeOf(place)],
        "write the key out",
      );
  }

  private parsed(file: WrittenFile): TemplatePaths[] {
    const { source } = file;
    try {
      return [file.templatePaths() ?? []].flat();
    } catch (error) {
      const [fault] = diagnosticsOf(error);
      if (source.text.includes(this.change.old) && source.text.includes("pillar")) {
        const message = `a file that may read "${this.change.pattern.written}" is not valid Jinja`;
        this.draft.doubt(message, fault?.positions ?? [startOf(source.file)], "mend it");
      }
      return [];
    }
  }

  private editReads(reads: readonly TemplateRead[], meaningsOf: (variable: Variable) => WordPath[]): void {
    const { pattern, depth, old } = this.change;
    const paths = reads.flatMap(({ variable, keys }) =>
      variable === undefined ? [keys] : meaningsOf(variable).map((above) => [...above, ...keys]),
    );
    const spellings = new Set(
      paths.flatMap((keys) => (reach(keys, pattern) === "surely" ? keys[depth]?.place?.start : [])),
    );
    for (const keys of paths) {
      this.edit({ kind: "reads", keys });
      const { place } = keys.at(-1) ?? {};
      const isOtherKey = keys.length !== depth + 1 || reach(keys, pattern) === undefined;
      if (place === undefined || !isOtherKey || !spellings.has(place.start) || keys.at(-1)?.text !== old) continue;
      const other = joinPath(keys.map(({ text }) => text));
      this.draft.doubt(
        `this reads both "${pattern.written}" and "${other}"`,
        [placeOf(place)],
        "rename both, with a *",
      );
    }
    for (const { variable, keys } of reads) {
      const place = keys.at(-1)?.place;
      if (variable === undefined || place === undefined || keys.at(-1)?.text !== old) continue;

      const fitsPath =
        keys.length <= depth + 1 &&
        keys.every(({ text }, index) => text === "*" || pattern.accepts(depth + 1 - keys.length + index, text));
      if (meaningsOf(variable).length > 0 || !fitsPath) continue;
      this.draft.warn(`this may read "${pattern.written}" through a variable, and stays as it is`, [placeOf(place)]);
    }
  }

  private edit({ kind, keys }: DataPath): void {
    const { draft } = this;
    const { pattern, renamed, depth } = this.change;
    const key = keys[depth];
    const [reached, reachedLater] = [reach(keys, pattern), reach(keys, renamed)];
    const through = keys.slice(0, depth + 1);
    const place = through.findLast((each) => each.place)?.place;
    if (key === undefined || place === undefined) return;
    const positions = [placeOf(place)];
    if (reached === "surely") this.replace(key);
    else if (kind === "sets") {
      // Which keys a template computes is known from the renders.
      if (reachedLater === "surely" && keys.length === depth + 1)
        draft.refuse(`"${renamed.written}" is set already`, positions);
    } else if (kind === "pattern") {
      if (reached === reachedLater) return;
      const message = `this setting covers only one of "${pattern.written}" and "${renamed.written}"`;
      draft.doubt(message, positions, "name the key without a *");
    } else if (reached === "maybe") {
      const message = `a path that is computed may lead to "${pattern.written}"`;
      // One that is computed as a whole could be any key of the tree, and would stop every rename.
      if (through.every(({ text }) => text === "*")) draft.warn(message, positions);
      else draft.doubt(message, positions, "write the path out");
    }
  }

  private replace({ place, isAttribute }: Word): void {
    const { name } = this.change;
    if (place === undefined) return;
    if (!isAttribute || (/^[a-z_]\w*$/i.test(name) && !DICT_METHOD.test(name))) this.draft.replace(place, name);
    else this.draft.replace({ ...place, start: place.source.text.lastIndexOf(".", place.start) }, `['${name}']`);
  }
}

/** The paths in the pillar that another template gives to a name which `from` imports. */
function importedPaths(
  { file, name }: Variable,
  from: string,
  templates: ReadonlyMap<WrittenFile, TemplatePaths>,
): WordPath[] {
  const ending = file.startsWith(".") ? posix.join(posix.dirname(from), file) : file;
  const exporters = [...templates].filter(([{ source }]) => `/${source.file}`.endsWith(`/${ending}`));
  const meanings = exporters.flatMap(([, { names }]) => names.get(name) ?? []);
  return meanings.flatMap(({ variable, keys }) => (variable === undefined ? [keys.map(({ text }) => ({ text }))] : []));
}
