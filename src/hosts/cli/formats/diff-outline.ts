/** What the text and the Markdown of a difference both say. */

import { joinPath } from "../../../base/values/path.js";
import { compareText } from "../../../base/values/python.js";
import type { Key, Value } from "../../../base/values/value.js";
import type { Change } from "../../../reports/diff/compare.js";
import type { DifferenceOf, Fate, NewSecret } from "../../../reports/diff/difference.js";
import type { Finding } from "../../../reports/tally.js";
import { linesOf, verbOf } from "./diff-lines.js";
import { machineParagraphs } from "./diff-machines.js";
import { count } from "./words.js";

const WAYS_A_SUBJECT = 8;

const FATES: Readonly<Record<Fate, string>> = {
  changed: "changed",
  added: "added",
  removed: "removed",
  broken: "newly broken",
  mended: "mended",
  notCompared: "not compared",
};

export interface Paragraph {
  /** A key, a section, a state or a file. */
  readonly subject: string;
  /** Such as "gains one entry". */
  readonly verb: string;
  /** It is empty where two nodes are compared. */
  readonly nodes: readonly string[];
  /** They are printable, and each opens as a line of a unified diff does. */
  readonly lines: readonly string[];
}

/** One secret, and the nodes that did not get it before. */
export interface NewSecretLine {
  readonly key: string;
  readonly place: string | undefined;
  readonly nodes: readonly string[];
}

export interface Outline {
  readonly old: string;
  readonly new: string;
  readonly totals: string;
  /** The heading over `secrets`. */
  readonly secretsHeading: string;
  readonly secrets: readonly NewSecretLine[];
  readonly pillar: readonly Paragraph[];
  readonly machines: readonly Paragraph[];
  /** The nodes that no paragraph accounts for. */
  readonly fates: readonly (readonly [heading: string, ids: readonly string[]])[];
  readonly findings: readonly Finding[];
  /** What the reader must know to trust the rest. */
  readonly notes: readonly string[];
  readonly hidesValues: boolean;
}

function pillarParagraph(change: Change): Paragraph {
  const { section, path, nodes, ciphertext } = change;
  const key = joinPath(path as Key[]);
  const isAmbiguous = ["environment", "classes", "states", "highstate"].includes(key);
  const subject = section !== "pillars" ? section : isAmbiguous ? `pillars:${key}` : key;
  return { subject, verb: ciphertext ? "changes its ciphertext" : verbOf(change), nodes, lines: linesOf(change) };
}

/** What changes differently on each node would fill the page, so its rarer changes are only counted. */
function folded(paragraphs: readonly Paragraph[]): Paragraph[] {
  const bySubject = new Map<string, Paragraph[]>();
  for (const paragraph of paragraphs) {
    const ways = bySubject.get(paragraph.subject) ?? [];
    ways.push(paragraph);
    bySubject.set(paragraph.subject, ways);
  }
  const left = new Map<Paragraph, Paragraph[]>();
  for (const [subject, ways] of bySubject) {
    const rest = ways.length > WAYS_A_SUBJECT ? ways.slice(WAYS_A_SUBJECT / 2) : [];
    const nodes = [...new Set(rest.flatMap((way) => way.nodes))].sort(compareText);
    const total = {
      subject,
      verb: `changes in ${rest.length} more ways`,
      nodes,
      lines: ["  --output json lists them all"],
    };
    for (const [index, way] of rest.entries()) left.set(way, index === 0 ? [total] : []);
  }
  return paragraphs.flatMap((paragraph) => left.get(paragraph) ?? paragraph);
}

function secretLine({ key, position, nodes }: NewSecret): NewSecretLine {
  return { key, place: position === null ? undefined : `${position.file}:${position.line}`, nodes };
}

function fleetTotals({ nodes, unchanged }: DifferenceOf<Value>): string {
  const fates = (Object.keys(FATES) as Fate[]).filter((fate) => nodes[fate].length > 0);
  if (fates.length === 0) return `no change on ${count(unchanged, "node")}`;
  const counts = fates.map((fate, index) => {
    const { length } = nodes[fate];
    return `${index === 0 ? count(length, "node") : length} ${FATES[fate]}`;
  });
  return [...counts, `${unchanged} unchanged`].join(", ");
}

/** With `ofTwoNodes`, the difference is that of one node from another, so that there is no fleet to speak of. */
export function outlineOf(difference: DifferenceOf<Value>, ofTwoNodes: boolean): Outline {
  const { nodes, changes, secrets, findings, caveats } = difference;
  const { states, files } = difference.machines;
  const prepared = (paragraphs: readonly Paragraph[]): Paragraph[] =>
    ofTwoNodes ? paragraphs.map((paragraph) => ({ ...paragraph, nodes: [] })) : folded(paragraphs);
  const [pillar, machines] = [prepared(changes.map(pillarParagraph)), prepared(machineParagraphs(difference.machines))];
  const getters = new Set(secrets.flatMap((secret) => secret.nodes)).size;
  const fates = (Object.keys(FATES) as Fate[]).filter((fate) => fate !== "changed" && nodes[fate].length > 0);
  const isPartial = nodes.notCompared.length > 0;
  const whyPartial = "a node is not compared when it may read a changed file and cannot be resolved in full";
  const differences = count(pillar.length + machines.length, "difference") + (isPartial ? " in what is known" : "");
  return {
    ...{ old: difference.old, new: difference.new, pillar, machines, findings },
    totals: ofTwoNodes ? differences : fleetTotals(difference),
    secretsHeading: `${count(getters, "node")} newly ${getters === 1 ? "gets" : "get"} a secret`,
    secrets: secrets.map(secretLine),
    fates: ofTwoNodes ? [] : fates.map((fate) => [`${count(nodes[fate].length, "node")} ${FATES[fate]}`, nodes[fate]]),
    notes: isPartial && !ofTwoNodes ? [...caveats, whyPartial] : caveats,
    hidesValues: [...changes, ...states, ...files].some(({ hidden }) => hidden),
  };
}
