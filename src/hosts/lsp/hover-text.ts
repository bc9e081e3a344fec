/** Hovers as Markdown. All that comes from a tree stands in code, so that none of it can be a link or an image. */

import { printable } from "../../base/diagnostics/render.js";
import { joinPath } from "../../base/values/path.js";
import { isScalar } from "../../base/values/value.js";
import { areScalars, type FleetView, type PackedGroup, type Setter } from "../../reports/editor/fleet-view.js";
import type { NamedFile } from "../../reports/editor/open-file.js";
import { type Packed, pack, unpack } from "../../reports/editor/packed.js";
import type { KeySubject } from "../../reports/editor/subject.js";
import { scalarYaml, toYaml } from "../../yaml/write.js";
import { count, someOf } from "../cli/formats/words.js";

const MOST_GROUPS = 8;
const MOST_SETTERS = 8;
const MOST_FILES = 12;
const MOST_LINES = 12;
const WIDEST_LINE = 120;

function fenceFor(text: string, shortest: number): string {
  return "`".repeat(Math.max(shortest - 1, ...Array.from(text.matchAll(/`+/g), ([run]) => run.length)) + 1);
}

function cut(line: string): string {
  return printable(line.length > WIDEST_LINE ? `${line.slice(0, WIDEST_LINE - 3)}...` : line);
}

export function code(given: string): string {
  const text = printable(given);
  const [fence, padding] = [fenceFor(text, 1), text.includes("`") ? " " : ""];
  return fence + padding + text + padding + fence;
}

function nodesText(ids: readonly string[]): string {
  return ids.length === 0 ? "no node" : `${count(ids.length, "node")}: ${someOf(ids, code)}`;
}

function firstOf<Item>(items: readonly Item[], most: number, noun: string, text: (item: Item) => string): string[] {
  const rest = items.length > most ? [`and ${count(items.length - most, `more ${noun}`)}`] : [];
  return [...items.slice(0, most).map(text), ...rest];
}

/** A scalar on one line, as YAML would write it. */
export function scalarText(packed: Packed): string | undefined {
  const value = unpack(packed);
  return isScalar(value) ? cut(scalarYaml(value)) : undefined;
}

function groupText({ key, value, nodes }: PackedGroup, asked: string): string {
  const name = key === asked ? "" : `${code(key)} = `;
  const data = unpack(value, 3 * MOST_LINES);
  const lines = isScalar(data) ? [scalarYaml(data)] : toYaml(data).trimEnd().split("\n");
  if (isScalar(data) || [...data.keys()].length === 0)
    return `${name}${code(cut(lines.join()))} on ${nodesText(nodes)}`;
  const more = lines.length > MOST_LINES || pack(data) !== value ? ["# and more"] : [];
  const yaml = [...lines.slice(0, MOST_LINES).map(cut), ...more].join("\n");
  const fence = fenceFor(yaml, 3);
  return `${name === "" ? "On" : `${code(key)} on`} ${nodesText(nodes)}\n${fence}yaml\n${yaml}\n${fence}`;
}

function settersText(heading: string, setters: readonly Setter[]): string[] {
  const line = ({ file, line, nodes }: Setter): string => `${code(`${file}:${line}`)} on ${nodesText(nodes)}`;
  const lines = firstOf(setters, MOST_SETTERS, "line", line);
  return lines.length === 0 ? [] : [`${heading}\n${lines.map((each) => `- ${each}`).join("\n")}`];
}

/** `file` is the path of the file that the key stands in. Gives paragraphs. */
export function keyHover({ path, isSetHere }: KeySubject, file: string, view: FleetView): string[] {
  const key = joinPath(path);
  const values = view.values(path);
  const { groups, lacking, failed } = values;
  const later = areScalars(values) ? "Overridden by" : "Merged with";
  const isUnread = isSetHere && view.size > 0 && view.readersOf([file]).length === 0;
  return [
    `**${code(key)}**`,
    ...firstOf(groups, MOST_GROUPS, "value", (group) => groupText(group, key)),
    ...(lacking.length === 0 ? [] : [groups.length === 0 ? "No node has it." : `Missing on ${nodesText(lacking)}`]),
    ...(failed.length === 0 ? [] : [`Not known, because of errors, on ${nodesText(failed)}`]),
    ...(isUnread ? ["No node reads this file."] : []),
    ...(isSetHere ? settersText(later, view.setters(path, file)) : settersText("Set by", view.setters(path))),
  ];
}

export function classHover(files: readonly NamedFile[], view: FleetView): string[] {
  const text = ({ name, path }: NamedFile): string =>
    `**${code(name)}** in ${code(path)}\n\nOn ${nodesText(view.readersOf([path]))}`;
  return firstOf(files, MOST_FILES, "file", text);
}

export function fileHover(paths: readonly string[]): string[] {
  return firstOf(paths, MOST_FILES, "file", code);
}
