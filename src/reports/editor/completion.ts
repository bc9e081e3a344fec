/** What could be typed at an offset. Only the text before it counts, since the rest of the line is often not there yet. */

import { joinPath, splitPath } from "../../base/values/path.js";
import { OPTIONAL_TAG, TAGS } from "../../classes/document/compile.js";
import { scalarYaml } from "../../yaml/write.js";
import type { FleetView } from "./fleet-view.js";
import type { OpenFile } from "./open-file.js";
import { type OutlinedScalar, outlineAt } from "./outline.js";
import type { Packed } from "./packed.js";
import { isPillarArgument, lineAround, nameIn, openReference, PATH_CALL, pillarKeysAbove } from "./subject.js";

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

export interface Choices {
  /** A choice replaces the text from here up to the offset. */
  readonly start: number;
  readonly choices: readonly Choice[];
}

/** `pillar.a['b'].get('`, which takes one key at each step. */
const DICT_READ =
  /(?<![\w.'"])(?:pillar|__pillar__)((?:\.\w+|\[["'][^"']*["']\])*)(?:\.|\[["']|\.get\(\s*["'])([\w.-]*)$/;

/** Stands for what has not been typed yet, so that there is a scalar to outline. */
const NEXT_LETTER = "x";

class Completer {
  constructor(
    private readonly before: string,
    private readonly file: OpenFile,
    private readonly view: FleetView,
  ) {}

  complete(): Choices | undefined {
    const { before, file } = this;
    const line = before.slice(lineAround(before, before.length).start);
    const lastOf = (...marks: readonly string[]): number => Math.max(...marks.map((mark) => before.lastIndexOf(mark)));
    if (file.isTemplate && lastOf("{{", "{%") > lastOf("}}", "%}")) return this.inTemplate(line);
    const reference = openReference(line, file);
    if (reference !== undefined) return this.inPath(reference);
    if (file.kind === "template") return undefined;
    const [, tag] = /(?:^|[:,[{-]\s+|[[{,])\s*(!\w*)$/.exec(line) ?? [];
    const typed = tag === undefined ? before : before.slice(0, -tag.length);
    const scalar = outlineAt(typed + NEXT_LETTER, typed.length, file.isTemplate);
    if (scalar === undefined) return undefined;
    return tag === undefined ? this.inYaml(scalar) : this.tags(scalar, typed.length);
  }

  private inTemplate(line: string): Choices | undefined {
    const [, steps, part = ""] = DICT_READ.exec(line) ?? [];
    if (steps !== undefined) {
      const keys = Array.from(steps.matchAll(/\.(\w+)|["']([^"']*)["']/g), ([, name, quoted]) => name ?? quoted ?? "");
      return this.keys(keys, part.length, String);
    }
    const path = new RegExp(`${PATH_CALL.source}([^"']*)$`).exec(line)?.[1];
    return path === undefined ? undefined : this.inPath(path);
  }

  private inPath(typed: string): Choices {
    const path = splitPath(typed);
    return this.keys(path.slice(0, -1), joinPath(path.slice(-1)).length, (name) => joinPath([name]));
  }

  private keys(path: readonly string[], typedLength: number, spell: (name: string) => string): Choices {
    const keys = this.view.keysBelow(path, this.file.path).filter(({ name }) => name !== "(hidden)");
    const choices = keys.map(({ name, value }): Choice => ({ kind: "key", name, text: spell(name), value }));
    return { start: this.before.length - typedLength, choices };
  }

  private tags(scalar: OutlinedScalar, start: number): Choices | undefined {
    const { file } = this;
    const isName = nameIn(scalar, file)?.of === "class";
    if (file.kind !== "class" && !(file.kind === "settings" && isName)) return undefined;
    const tags = TAGS.filter((tag) => (tag === OPTIONAL_TAG) === isName);
    return { start, choices: tags.map((name) => ({ kind: "tag", name })) };
  }

  private inYaml(scalar: OutlinedScalar): Choices | undefined {
    const { before, file } = this;
    const start = Math.max(scalar.start, before.length - (/[^\s~]*$/.exec(before.slice(-500))?.[0].length ?? 0));
    const name = nameIn(scalar, file);
    if (name !== undefined) {
      return {
        start,
        choices: file.choicesFor(name).map((each) => ({ kind: name.of, name: each.name, path: each.path })),
      };
    }
    if (isPillarArgument(scalar, file)) return this.inPath(before.slice(start));
    if (scalar.part !== "opener") return undefined;
    if (file.kind === "class" && scalar.above.length === 0) {
      const { states = "", pillars = "" } = file.syntax?.sections ?? {};
      const sections = ["classes", states, pillars, "environment", "exports", "schema"];
      return { start, choices: sections.map((each) => ({ kind: "section", name: each, text: `${each}:` })) };
    }
    const above = pillarKeysAbove(scalar, file);
    if (above === undefined || above.some((key) => typeof key === "number")) return undefined;
    return this.keys(above.map(String), before.length - start, (key) => `${scalarYaml(key)}:`);
  }
}

/** `text` has `\n` for each line ending. */
export function completeAt(text: string, offset: number, file: OpenFile, view: FleetView): Choices | undefined {
  return new Completer(text.slice(0, offset), file, view).complete();
}
