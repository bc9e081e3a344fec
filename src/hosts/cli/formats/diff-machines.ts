/** The paragraphs on what changes on the machines. */

import { printable } from "../../../base/diagnostics/render.js";
import { equal } from "../../../base/values/equality.js";
import { joinPath } from "../../../base/values/path.js";
import { pythonStr } from "../../../base/values/python.js";
import { isMap, type Key, type Value } from "../../../base/values/value.js";
import type { FileChangeOf, MachinesOf, StateChangeOf, StateName } from "../../../reports/diff/difference.js";
import { linesOf, shortened, verbOf } from "./diff-lines.js";
import type { Paragraph } from "./diff-outline.js";

const FILE_VERBS = { added: "is newly managed", removed: "is no longer managed", changed: "changes" };

/** A command can be a whole script. */
const LONGEST_NAME = 60;

function brief(value: Value): string {
  const text = pythonStr(value);
  return text.length > LONGEST_NAME ? `${text.slice(0, LONGEST_NAME)}...` : text;
}

function describeState({ id, name, function: fun }: StateName<Value>): string {
  return `${fun} ${pythonStr(id)}${equal(id, name) ? "" : ` (${brief(name)})`}`;
}

function stateParagraph(change: StateChangeOf<Value>): Paragraph {
  const { state, path, nodes } = change;
  const subject = describeState(state) + (path.length === 0 ? "" : `: ${joinPath(path as Key[])}`);
  const whole =
    path.length === 0 ? ("after" in change ? change.after : "before" in change ? change.before : null) : null;
  const hasNoArguments = isMap(whole) && whole.size === 0;
  return { subject, verb: verbOf(change), nodes, lines: hasNoArguments ? [] : linesOf(change) };
}

function fileParagraph({ path, kind, lines, nodes }: FileChangeOf<Value>): Paragraph {
  const subject = pythonStr(path);
  const remark = kind === "removed" ? [] : ["  its text cannot be shown"];
  const shown = lines?.map((line) => printable(line.replaceAll("\t", "    "))) ?? remark;
  return { subject, verb: FILE_VERBS[kind], nodes, lines: shortened(shown, kind === "added" ? undefined : 200) };
}

export function machineParagraphs({ states, files, triggered }: MachinesOf<Value>): Paragraph[] {
  const setOff = triggered.map(({ state, causes, nodes }): Paragraph => {
    const lines = causes.map(({ requisite, state }) => printable(`  ${requisite}: ${describeState(state)}`));
    return { subject: describeState(state), verb: "is set off", nodes, lines: shortened(lines) };
  });
  return [...states.map(stateParagraph), ...files.map(fileParagraph), ...setOff];
}
