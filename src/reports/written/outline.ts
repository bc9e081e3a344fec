/**
 * The scalars of a YAML file as it is written, in every branch of its template. A render shows only the branches that
 * today's minions take, and a name that stayed behind in another would fail the first minion to take it.
 * The file may be broken: the reader that gives values refuses such a file whole, and an editor asks at every key press.
 */

import type { SourceFile } from "../../base/diagnostics/source.js";
import { library } from "../../base/libraries/library.js";
import { endAt } from "../../jinja/syntax/extent.js";
import { analyse } from "../../template/analyse.js";
import type { TemplateStyle } from "../../template/style.js";
import { FILLER, starred, type Word, type WordPath, type WrittenWord } from "./words.js";

/** Its text is as the file has it, less its quotes, and with filler where a template prints. */
export interface OutlineScalar extends WrittenWord {
  /** The keys and indexes that lead to it. A key is the last of its own trail. */
  readonly trail: WordPath;
  readonly isKey: boolean;
  /** Whether it lies under `!unsafe`, where nothing is a reference. */
  readonly isUnsafe: boolean;
}

/** A tag that prints whole lines is no part of the entry before or after it. */
const ONLY_PRINTS = new RegExp(`^[ ${FILLER}]+$`, "gm");

/** What looks like a tag, closed or not, in a template that does not parse. */
const ANY_TAG = /\{\{.*?(?:\}\}|$)|\{%[\s\S]*?(?:%\}|(?![\s\S]))|\{#[\s\S]*?(?:#\}|(?![\s\S]))/gm;

function withoutTags(source: SourceFile, style: TemplateStyle): string {
  const { text } = source;
  const { outline } = analyse(source, style);
  let filledUntil = 0;
  const blank = (mark: string, at: number): string => {
    if (mark === text[at]) return mark;
    if (mark === "*") filledUntil = endAt(source, at);
    return at < filledUntil ? FILLER : text[at] === "\n" ? "\n" : " ";
  };
  const blankTag = (tag: string): string => tag.replace(/./g, tag[1] === "{" ? FILLER : " ");
  const blanked = outline === text ? text.replace(ANY_TAG, blankTag) : outline.replace(/[*\0]/g, blank);
  return blanked.replace(ONLY_PRINTS, (line) => " ".repeat(line.length));
}

/** `style` is undefined for a file that is no template. Where the branches together are bad YAML, it gives what it can. */
export function outlineOf(source: SourceFile, style: TemplateStyle | undefined): OutlineScalar[] {
  const yaml = library("yaml");
  const text = style === undefined ? source.text : withoutTags(source, style);
  const scalars: OutlineScalar[] = [];

  function wordOf(node: unknown): WrittenWord | undefined {
    if (!yaml.isScalar(node) || !node.range) return undefined;
    const [from, to] = node.range;
    const quote = node.type?.startsWith("QUOTE") ? 1 : 0;
    const header = node.type?.startsWith("BLOCK") ? text.indexOf("\n", from) + 1 || to : undefined;
    const [start, end] = [header ?? from + quote, text[to - 1] === text[from] ? to - quote : to];
    return { text: text.slice(start, end), place: { source, start, end } };
  }

  function visit(node: unknown, trail: WordPath, isUnderUnsafe: boolean): void {
    const isUnsafe = isUnderUnsafe || (yaml.isNode(node) && node.tag === "!unsafe");
    const word = wordOf(node);
    if (word !== undefined) scalars.push({ ...word, trail, isKey: false, isUnsafe });
    if (yaml.isSeq(node)) {
      for (const [index, item] of node.items.entries()) visit(item, [...trail, { text: String(index) }], isUnsafe);
    }
    for (const { key, value } of yaml.isMap(node) ? node.items : []) {
      const name = wordOf(key);
      const step: Word[] = name?.text === "<<" ? [] : [name === undefined ? { text: "*" } : starred(name)];
      if (name !== undefined && step.length > 0)
        scalars.push({ ...name, trail: [...trail, ...step], isKey: true, isUnsafe });
      visit(value, [...trail, ...step], isUnsafe);
    }
  }

  const options = { schema: "failsafe", uniqueKeys: false, prettyErrors: false, logLevel: "silent" } as const;
  for (const { contents } of yaml.parseAllDocuments(text, options)) visit(contents, [], false);
  return scalars;
}

/** Whether a scalar's trail is this one, where an undefined key is any. */
export function isAt({ trail }: OutlineScalar, ...keys: readonly (string | undefined)[]): boolean {
  return trail.length === keys.length && keys.every((key, depth) => key === undefined || trail[depth]?.text === key);
}
