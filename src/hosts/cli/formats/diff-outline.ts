/** What the text and the Markdown of a difference both say. */

import { joinPath } from "../../../base/values/path.js";
import { compareText } from "../../../base/values/python.js";
import type { Key, Value } from "../../../base/values/value.js";
import type { Change } from "../../../reports/diff/compare.js";
import type { DifferenceOf, Fate } from "../../../reports/diff/difference.js";
import { linesOf } from "./diff-lines.js";
import { count } from "./words.js";

const WAYS_A_KEY = 8;

const FATES: Readonly<Record<Fate, string>> = {
  changed: "changed",
  added: "added",
  removed: "removed",
  broken: "newly broken",
  mended: "mended",
  notCompared: "not compared",
};

const VERBS = { added: "is added", removed: "is removed", changed: "changes", reordered: "changes its order" };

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
  if (change.ciphertext) return "changes its ciphertext";
  if (change.kind !== "entries") return VERBS[change.kind];
  const { gained, lost } = change;
  const clauses = [
    gained.length > 0 && `gains ${entries(gained.length)}`,
    lost.length > 0 && `loses ${entries(lost.length)}`,
  ];
  return clauses.filter(Boolean).join(" and ");
}

function subjectOf({ section, path }: Change): string {
  const key = joinPath(path as Key[]);
  if (section !== "pillars") return section;
  return ["environment", "classes", "states"].includes(key) ? `pillars:${key}` : key;
}

/** A key that changes differently on each node would fill the page, so its rarer changes are only counted. */
export function paragraphsOf({ changes }: DifferenceOf<Value>): Paragraph[] {
  const bySubject = new Map<string, Change[]>();
  for (const change of changes) {
    const ways = bySubject.get(subjectOf(change)) ?? [];
    ways.push(change);
    bySubject.set(subjectOf(change), ways);
  }
  return [...bySubject].flatMap(([subject, ways]) => {
    const rest = ways.length > WAYS_A_KEY ? ways.splice(WAYS_A_KEY / 2) : [];
    const paragraphs = ways.map((change): Paragraph => {
      const predicate = `${verbOf(change)} on ${count(change.nodes.length, "node")}`;
      return { subject, predicate, nodes: change.nodes, lines: linesOf(change) };
    });
    const nodes = [...new Set(rest.flatMap((change) => change.nodes))].sort(compareText);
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

/** What the reader must know to trust the rest. */
export function notesOf({ caveats, nodes }: DifferenceOf<Value>): string[] {
  if (nodes.notCompared.length === 0) return [...caveats];
  return [...caveats, "a node is not compared when it may read a changed file and cannot be resolved in full"];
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
