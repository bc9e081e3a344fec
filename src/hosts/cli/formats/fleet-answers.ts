/** The answers of `values`, `find` and `secrets`, for a terminal. */

import type { Position } from "../../../base/diagnostics/diagnostic.js";
import { printable } from "../../../base/diagnostics/render.js";
import { isScalar, type Value } from "../../../base/values/value.js";
import type { Use } from "../../../reports/find/uses.js";
import type { SecretLine } from "../../../reports/secrets.js";
import type { FleetValuesOf } from "../../../reports/values.js";
import { scalarYaml, toYaml } from "../../../yaml/write.js";
import type { Colours } from "../output.js";
import { count, nodesText } from "./words.js";

const EXCERPT_WIDTH = 100;

/** A cell past this width does not widen its whole column. */
const WIDEST_COLUMN = 60;

function lineOf(position: Position | null): string {
  return position === null ? "(no file)" : printable(`${position.file}:${position.line}`);
}

/** Pads each cell but the last of its row to the width of its column. */
function aligned(rows: readonly (readonly string[])[]): string[] {
  const widths: number[] = [];
  for (const row of rows) {
    for (const [index, { length }] of row.entries()) {
      if (length <= WIDEST_COLUMN) widths[index] = Math.max(widths[index] ?? 0, length);
    }
  }
  return rows.map((row) =>
    row.map((cell, index) => (index < row.length - 1 ? cell.padEnd(widths[index] ?? 0) : cell)).join("   "),
  );
}

function isInline(value: Value): boolean {
  return isScalar(value) || [...value.keys()].length === 0;
}

export function valuesText({ key, groups, lacking }: FleetValuesOf<Value>, { bold }: Colours): string {
  const inline = (value: Value): string => printable(isScalar(value) ? scalarYaml(value) : toYaml(value).trim());
  const blocks = groups.map(({ key: path, value, nodes }) => {
    const heading = `${bold(`${printable(path)}${isInline(value) ? ` = ${inline(value)}` : ""}`)} on ${nodesText(nodes, printable)}\n`;
    return isInline(value) ? heading : heading + toYaml(value).replace(/^(?=.)/gm, "    ");
  });
  if (lacking.length > 0 && groups.length > 0)
    blocks.push(`${bold(`${printable(key)} is missing`)} on ${nodesText(lacking, printable)}\n`);
  return blocks.join("");
}

export function usesText(uses: readonly Use[], { dim }: Colours): string {
  const rows = aligned(
    uses.map(({ kind, name, position, nodes }) => [
      kind,
      printable(name),
      lineOf(position),
      nodesText(nodes, printable),
    ]),
  );
  return uses
    .map(({ kind, position: { excerpt } }, index) => {
      const text = printable(excerpt?.trim() ?? "");
      const quote = text.length > EXCERPT_WIDTH ? `${text.slice(0, EXCERPT_WIDTH - 3)}...` : text;
      return `${rows[index]}\n${quote === "" || kind === "includes" ? "" : `    ${dim(quote)}\n`}`;
    })
    .join("");
}

export function secretsText(secrets: readonly SecretLine[]): string {
  const keeping = {
    encrypted: "encrypted",
    marked: "plain text",
    guessed: "plain text, guessed",
    computed: "from a template",
  };
  const rows = secrets.map(({ key, position, kind, nodes }) => [
    lineOf(position),
    printable(key),
    keeping[kind],
    nodesText(nodes, printable),
  ]);
  const many = (...kinds: readonly string[]): number => secrets.filter(({ kind }) => kinds.includes(kind)).length;
  const computed = many("computed") === 0 ? "" : `, ${many("computed")} from templates`;
  const summary = `${count(secrets.length, "secret")}: ${many("encrypted")} encrypted, ${many("marked", "guessed")} in plain text${computed}.\n`;
  return secrets.length === 0 ? "No secret was found.\n" : `${aligned(rows).join("\n")}\n\n${summary}`;
}
