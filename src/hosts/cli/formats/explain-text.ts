import type { Position } from "../../../base/diagnostics/diagnostic.js";
import { printable } from "../../../base/diagnostics/render.js";
import { startOf } from "../../../base/diagnostics/source.js";
import { isList, isMap, isScalar, type Value } from "../../../base/values/value.js";
import type { DroppedEntry, Hop, Naming, Statement } from "../../../model/trace.js";
import type { ExplainedOrigin, ExplanationOf, FullReason } from "../../../reports/explain/explanation.js";
import type { WhyHidden } from "../../../reports/hiding/levels.js";
import { scalarYaml, toYaml } from "../../../yaml/write.js";
import type { Colours } from "../output.js";

const VALUE_WIDTH = 100;
const DEEPEST_INDENT = 4;

const EFFECTS = { replace: "replaces what it inherits", append: "keeps repeats", final: "final" };

type ExplainRow = readonly [label: string, position: Position | null, text: string];
type Block = readonly [heading: string, rows: readonly ExplainRow[], whyHidden?: string | undefined];

function inline(value: Value): string {
  if (isList(value)) return `[${value.slice(0, VALUE_WIDTH).map(brief).join(", ")}]`;
  if (!isMap(value)) return scalarYaml(value);
  const entries = [...value].slice(0, VALUE_WIDTH).map(([key, item]) => `${scalarYaml(key)}: ${brief(item)}`);
  return `{${entries.join(", ")}}`;
}

function brief(value: Value): string {
  const text = inline(value);
  return text.length > VALUE_WIDTH ? `${text.slice(0, VALUE_WIDTH - 3)}...` : text;
}

function row(label: string, { position, written, tag }: Statement<Value>): ExplainRow {
  return [
    label,
    position,
    tag === "remove" ? "!remove" : `${brief(written)}${tag === null ? "" : ` (${EFFECTS[tag]})`}`,
  ];
}

function hopWord({ found, exporter, fromHost }: Hop<Value>): string {
  if (exporter !== undefined) return "export";
  if (fromHost) return "Salt's pillar";
  return { key: "from", default: "default", query: "query", nothing: "missing" }[found];
}

function hopRow(hop: Hop<Value>, named: boolean): ExplainRow {
  const word = hopWord(hop);
  const [label, position, text] = row(" ".repeat(2 * Math.min(hop.depth, DEEPEST_INDENT)) + word, hop);
  const needsName = hop.exporter !== undefined || (named && hop.found === "key");
  return [label, position, needsName ? `${hop.reference} = ${text}` : text];
}

function whyText({ kind, cause }: WhyHidden): string | undefined {
  return {
    marked: "as it is tagged !secret or was decrypted, or is built from such a value",
    setting: `as the setting hide names "${cause}"`,
    name: `as the key "${cause}" suggests a secret`,
    shape: "as its text looks like a secret",
    copy: `as it holds the secret "${cause}"`,
    all: undefined,
  }[kind];
}

function originBlock({ key, kind, value, setBy, hops, overrides, hidden }: ExplainedOrigin<Value>): Block {
  const heading = {
    leaf: `${key} = ${kind === "leaf" ? inline(value) : ""}`,
    container: key,
    removed: `${key} is removed`,
  }[kind];
  // In a plain chain, each line's reference is the value shown just above it.
  const named = hops.some(({ depth }, index) => depth !== index + 1);
  const label = kind === "removed" ? "removed by" : "set by";
  return [
    heading,
    [row(label, setBy), ...hops.map((hop) => hopRow(hop, named)), ...overrides.map((lost) => row("overrides", lost))],
    hidden === null ? undefined : whyText(hidden),
  ];
}

function droppedBlock({ key, reason, entry, because }: DroppedEntry<Value>): Block {
  const heading = `${key} leaves out ${reason === "repeat" ? "a repeat" : "a removed entry"}`;
  return [heading, [row("written at", entry), row(reason === "repeat" ? "repeats" : "removed by", because)]];
}

function reasonHeading({ kind, name, present, chain, isSls }: FullReason): string {
  const subject = `${isSls ? "SLS" : kind} ${name}`;
  if (!present) return `${subject} is taken back`;
  return chain.length === 0 ? `${subject} is the default` : subject;
}

function reasonBlock(reason: FullReason): Block {
  const { kind, present, chain, others, shadows = [], isSls } = reason;
  const labelAt = (index: number): string => {
    if (index > 0) return isSls && index === chain.length - 1 ? "  target" : "  through";
    if (!present) return "removed by";
    return kind === "environment" ? "set by" : "named by";
  };
  const line = (label: string, { position, written }: Naming): ExplainRow => [label, position, written];
  return [
    reasonHeading(reason),
    [
      ...chain.map((naming, index) => line(labelAt(index), naming)),
      ...others.map((naming) => line(kind === "environment" ? "overrides" : "also at", naming)),
      ...shadows.map((file): ExplainRow => ["shadows", startOf(file), "(not read)"]),
    ],
  ];
}

function lineOf(position: Position | null): string {
  return position === null ? "(no file)" : printable(`${position.file}:${position.line}`);
}

function renderBlock([heading, rows, whyHidden]: Block, { bold, dim }: Colours): string {
  const labelWidth = rows.reduce((width, [label]) => Math.max(width, label.length + 1), "overrides  ".length);
  const lineWidth = rows.reduce((width, [, position]) => Math.max(width, lineOf(position).length), 0) + 3;
  const lines = rows.map(
    ([label, position, text]) =>
      `  ${dim(label.padEnd(labelWidth))}${lineOf(position).padEnd(lineWidth)}${printable(text)}\n`,
  );
  if (whyHidden !== undefined) lines.push(`  ${dim("hidden".padEnd(labelWidth))}${printable(whyHidden)}\n`);
  return `${bold(printable(heading))}\n${lines.join("")}`;
}

export function explainText({ key, value, origins, dropped, reasons }: ExplanationOf<Value>, colours: Colours): string {
  const blocks = [...origins.map(originBlock), ...dropped.map(droppedBlock), ...reasons.map(reasonBlock)];
  const texts = blocks.map((block) => renderBlock(block, colours));
  const answered = origins[0]?.kind === "leaf" && origins[0].key === key;
  if (key !== null && !answered && (!isScalar(value) || (origins.length === 0 && value !== null))) {
    texts.unshift(`${colours.bold(`${printable(key)} =`)}\n${toYaml(value).replace(/^(?=.)/gm, "  ")}`);
  }
  return texts.join("\n");
}
