/** What could be typed at an offset. Only the text before it counts, since the rest of the line is often not there yet. */

import { SourceFile } from "../../base/diagnostics/source.js";
import { joinPath, splitPath } from "../../base/values/path.js";
import { OPTIONAL_TAG, TAGS } from "../../classes/document/compile.js";
import type { DocumentRules } from "../../classes/document/rules.js";
import { WrittenScalar } from "../../classes/document/written-scalar.js";
import { scalarYaml } from "../../yaml/write.js";
import { dataPathsAt } from "../written/data-paths.js";
import { namesAt } from "../written/names.js";
import type { OutlineScalar } from "../written/outline.js";
import type { WrittenFile } from "../written/written-file.js";
import type { FleetView } from "./fleet-view.js";
import type { OpenFile } from "./open-file.js";
import type { Packed } from "./packed.js";
import { LONGEST_TEXT, lineAround, pathOnNodes } from "./subject.js";

export interface Choice {
  readonly kind: "class" | "state" | "section" | "tag" | "key";
  readonly name: string;
  /** What to write, where that is more than the name. */
  readonly text?: string;
  /** The file of a class or a state. */
  readonly path?: string;
  /** The one value that a key has across the nodes, with secrets hidden. */
  readonly value?: Packed | undefined;
}

export interface Completions {
  /** A choice replaces the text from here up to the offset. */
  readonly start: number;
  readonly choices: readonly Choice[];
}

/** `pillar.a['b'].get('`, which takes one key at each step. */
const DICT_READ =
  /(?<![\w.'"])(?:pillar|__pillar__)((?:\.\w+|\[["'][^"']*["']\])*)(?:\.|\[["']|\.get\(\s*["'])([\w.-]*)$/;

/** A call that takes a key path, with as much of the path as there is. */
const PATH_CALL =
  /(?:\[\s*["'](?:pillar|config)\.\w+["']\s*\]|\b(?:pillar|config)\.(?:get|fetch|items?|keys))\(\s*["']([^"']*)$/;

/** Stands for what has not been typed yet, so that there is a scalar to outline. */
const NEXT_LETTER = "x";

/** Whether `$<a>` is a reference depends on the dialect and on a setting, so the parser is asked. */
function readsAngles({ parseText }: DocumentRules): boolean {
  const source = new SourceFile("", "$<a>");
  const scalar = new WrittenScalar(source, 0, source.text);
  return typeof parseText(source.text, { scalar, readDefault: String }) !== "string";
}

/** The key path of the innermost reference that is open at the end of `line`. A reference inside it is a `*`. */
function openReference(line: string, syntax: DocumentRules): string | undefined {
  const hasAngles = readsAngles(syntax);
  const open: { readonly closer: string; path: string }[] = [];
  for (const [token] of line.matchAll(/\\\$|\$[{<]|\{\{.*?\}\}|./g)) {
    if (token === "${" || (token === "$<" && hasAngles)) open.push({ closer: token === "${" ? "}" : ">", path: "" });
    else {
      const isComputed = token.startsWith("{{") || (token === open.at(-1)?.closer && open.pop() !== undefined);
      const inner = open.at(-1);
      if (inner !== undefined) inner.path += isComputed ? "*" : token;
    }
  }
  const path = open.at(-1)?.path;
  return path?.includes("??") ? undefined : path;
}

/** A word that begins a line and has no colon yet is a value to YAML, but may become a key. */
function asKey(scalar: OutlineScalar): OutlineScalar {
  const { source, start } = scalar.place;
  const opensLine = source.text.slice(lineAround(source.text, start).start, start).trim() === "";
  const mayBeKey = !scalar.isKey && opensLine && !/\s/.test(scalar.text);
  return mayBeKey ? { ...scalar, isKey: true, trail: [...scalar.trail, scalar] } : scalar;
}

class ChoiceFinder {
  constructor(
    private readonly before: string,
    private readonly file: OpenFile,
    private readonly view: FleetView,
  ) {}

  complete(): Completions | undefined {
    const { before } = this;
    const line = before.slice(lineAround(before, before.length).start);
    const [, tag = ""] = /(?:^|[:,[{-]\s+|[[{,])\s*(!\w*)$/.exec(line) ?? [];
    const end = before.length - tag.length;
    const written = this.file.written(before.slice(0, end) + NEXT_LETTER);
    const lastOf = (...marks: readonly string[]): number => Math.max(...marks.map((mark) => before.lastIndexOf(mark)));
    if (written.style && lastOf("{{", "{%") > lastOf("}}", "%}")) return this.inTemplate(line);
    const reference = written.syntax && openReference(line, written.syntax);
    if (reference !== undefined) return this.inPath(reference);
    const scalar = written.outline().findLast(({ place }) => place.start <= end && end < place.end);
    if (scalar === undefined) return undefined;
    return tag === "" ? this.inYaml(asKey(scalar), written) : this.tags(scalar, written, end);
  }

  private inTemplate(line: string): Completions | undefined {
    const [, steps, part = ""] = DICT_READ.exec(line) ?? [];
    if (steps !== undefined) {
      const keys = Array.from(steps.matchAll(/\.(\w+)|["']([^"']*)["']/g), ([, name, quoted]) => name ?? quoted ?? "");
      return this.keys(keys, part.length, String);
    }
    const path = PATH_CALL.exec(line)?.[1];
    return path === undefined ? undefined : this.inPath(path);
  }

  private inPath(typed: string): Completions {
    const path = splitPath(typed);
    return this.keys(path.slice(0, -1), joinPath(path.slice(-1)).length, (name) => joinPath([name]));
  }

  private keys(path: readonly string[], typedLength: number, spell: (name: string) => string): Completions {
    const keys = this.view.keysBelow(path, this.file.path).filter(({ name }) => name !== "(hidden)");
    const choices = keys.map(({ name, value }): Choice => ({ kind: "key", name, text: spell(name), value }));
    return { start: this.before.length - typedLength, choices };
  }

  private tags(scalar: OutlineScalar, written: WrittenFile, start: number): Completions | undefined {
    const isName = namesAt(scalar, written).some(({ of }) => of === "class");
    if (written.kind !== "class" && !(written.kind === "settings" && isName)) return undefined;
    const tags = TAGS.filter((tag) => (tag === OPTIONAL_TAG) === isName);
    return { start, choices: tags.map((name) => ({ kind: "tag", name })) };
  }

  private inYaml(scalar: OutlineScalar, written: WrittenFile): Completions | undefined {
    const name = namesAt(scalar, written).at(-1);
    if (name !== undefined) {
      const choices = this.file.choicesFor(name).map((each) => ({ kind: name.of, name: each.name, path: each.path }));
      return { start: name.place.start, choices };
    }
    if (written.kind === "class" && scalar.isKey && scalar.trail.length === 1) {
      const { states = "", pillars = "" } = written.syntax?.sections ?? {};
      const sections = ["classes", states, pillars, "environment", "exports", "schema"];
      const choices = sections.map((each): Choice => ({ kind: "section", name: each, text: `${each}:` }));
      return { start: scalar.place.start, choices };
    }
    const path = dataPathsAt(scalar, written, this.view.nestingOf(this.file.path)).at(-1);
    const place = path?.keys.at(-1)?.place;
    if (path === undefined || place === undefined || place.end <= this.before.length) return undefined;
    const spell = (key: string): string => (scalar.isKey ? `${scalarYaml(key)}:` : joinPath([key]));
    return this.keys(pathOnNodes(path).slice(0, -1), this.before.length - place.start, spell);
  }
}

/** `text` has `\n` for each line ending. */
export function completeAt(text: string, offset: number, file: OpenFile, view: FleetView): Completions | undefined {
  return text.length > LONGEST_TEXT ? undefined : new ChoiceFinder(text.slice(0, offset), file, view).complete();
}
