/** What the text and the Markdown of a difference both say. */
import { printable } from "../../diagnostics/render.js";
import { type Change, trimAlike } from "../../inspect/diff/compare.js";
import type { DifferenceOf, Fate } from "../../inspect/diff/difference.js";
import { HIDDEN } from "../../inspect/diff/secrets.js";
import { joinPath } from "../../values/path.js";
import { isList, type Key, type Value } from "../../values/value.js";
import { toYaml } from "../../yaml/write.js";
import { count } from "./words.js";

const WAYS_A_KEY = 8;
const LINES_A_VALUE = 30;

export const FATES: Readonly<Record<Fate, string>> = {
  changed: "changed",
  added: "added",
  removed: "removed",
  broken: "newly broken",
  mended: "mended",
  stillBroken: "still broken",
};

export interface Paragraph {
  /** A key, or the name of a section. */
  readonly subject: string;
  /** The rest of the sentence, such as "gains one entry on 412 nodes". */
  readonly predicate: string;
  readonly nodes: readonly string[];
  /** Printable, and each opened by `-`, `+` or a space. */
  readonly lines: readonly string[];
}

function entries(number: number): string {
  return number === 1 ? "one entry" : `${number} entries`;
}

function verbOf(change: Change): string {
  if (change.kind !== "entries")
    return { added: "is added", removed: "is removed", changed: "changes", reordered: "changes its order" }[
      change.kind
    ];
  const { gained, lost } = change;
  const clauses = [
    gained.length > 0 && `gains ${entries(gained.length)}`,
    lost.length > 0 && `loses ${entries(lost.length)}`,
  ];
  return clauses.filter(Boolean).join(" and ");
}

function signed(sign: string, lines: readonly string[]): string[] {
  const shown = lines.slice(0, LINES_A_VALUE).map((line) => `${sign} ${printable(line)}`);
  return lines.length > shown.length ? [...shown, `  and ${count(lines.length - shown.length, "more line")}`] : shown;
}

function yamlLines(value: Value): string[] {
  return toYaml(value).trimEnd().split("\n");
}

function linesOf(change: Change): string[] {
  if (change.kind === "entries")
    return [...signed("-", change.lost.flatMap(entryLines)), ...signed("+", change.gained.flatMap(entryLines))];
  if (change.kind === "added") return signed("+", yamlLines(change.after));
  if (change.kind === "removed") return signed("-", yamlLines(change.before));
  const { before, after } = change;
  if (change.kind === "reordered" && isList(before) && isList(after))
    return [...signed("-", before.flatMap(entryLines)), ...signed("+", after.flatMap(entryLines))];
  if (before === HIDDEN && after === HIDDEN) return [`  ${HIDDEN}`];
  const isProse = typeof before === "string" && typeof after === "string" && /\n./s.test(before) && /\n./s.test(after);
  const [from, to] = isProse ? trimAlike(before.split("\n"), after.split("\n")) : [yamlLines(before), yamlLines(after)];
  return [...signed("-", from), ...signed("+", to)];
}

/** The later lines of an entry are indented, so that two maps do not read as one. */
function entryLines(entry: Value): string[] {
  const lines = yamlLines(entry);
  return lines.length === 1 ? lines : yamlLines([entry]);
}

function subjectOf({ section, path }: Change): string {
  const key = joinPath(path as Key[]);
  if (section !== "pillars") return section;
  return ["environment", "classes", "states"].includes(key) ? `pillars:${key}` : key;
}

/** A key that changes differently on each node would fill the page, so its rarer changes are only counted. */
export function paragraphsOf({ changes }: DifferenceOf<Value>): Paragraph[] {
  const bySubject = new Map<string, Change[]>();
  for (const change of changes)
    if (bySubject.get(subjectOf(change))?.push(change) === undefined) bySubject.set(subjectOf(change), [change]);
  return [...bySubject].flatMap(([subject, ways]) => {
    const rest = ways.length > WAYS_A_KEY ? ways.splice(WAYS_A_KEY / 2) : [];
    const paragraphs = ways.map((change): Paragraph => {
      const predicate = `${verbOf(change)} on ${count(change.nodes.length, "node")}`;
      return { subject, predicate, nodes: change.nodes, lines: linesOf(change) };
    });
    const nodes = [...new Set(rest.flatMap((change) => change.nodes))];
    const predicate = `changes in ${rest.length} more ways on ${count(nodes.length, "node")}`;
    return rest.length === 0
      ? paragraphs
      : [...paragraphs, { subject, predicate, nodes, lines: ["  --output json lists them all"] }];
  });
}

/** The nodes that no paragraph accounts for. */
export function fatesOf({ nodes }: DifferenceOf<Value>): [heading: string, ids: readonly string[]][] {
  return (Object.keys(FATES) as Fate[])
    .filter((fate) => fate !== "changed" && nodes[fate].length > 0)
    .map((fate) => [`${count(nodes[fate].length, "node")} ${FATES[fate]}`, nodes[fate]]);
}

export function totalsOf({ nodes, unchanged }: DifferenceOf<Value>): string {
  const fates = (Object.keys(FATES) as Fate[]).filter((fate) => nodes[fate].length > 0);
  if (fates.length === 0) return `no change on ${count(unchanged, "node")}`;
  const counts = fates.map((fate, index) => {
    const { length } = nodes[fate];
    return `${index === 0 ? count(length, "node") : length} ${FATES[fate]}`;
  });
  return [...counts, `${unchanged} unchanged`].join(", ");
}
