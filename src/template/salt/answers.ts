import { type Diagnostic, diagnostic, type Position } from "../../base/diagnostics/diagnostic.js";
import { type Source, startOf } from "../../base/diagnostics/source.js";
import { didYouMean } from "../../base/diagnostics/suggest.js";
import { fault, TreeError } from "../../base/diagnostics/tree-error.js";
import { fingerprint } from "../../base/values/equality.js";
import {
  EMPTY_MAP,
  isList,
  isMap,
  type Key,
  type Value,
  type ValueList,
  type ValueMap,
} from "../../base/values/value.js";
import { parseData } from "../../yaml/data.js";
import { type Container, positionOf } from "../../yaml/places.js";
import { scalarYaml } from "../../yaml/write.js";
import { RENDER_CALL, type SaltCaller } from "./caller.js";
import { nodeCrypto } from "./hashes.js";
import { globTest, type TextTest } from "./matchers/patterns.js";

/** What a call must be for an answer to fit it. What is undefined fits any call. */
interface AnswerEntry {
  /** Fingerprints. */
  readonly args: string | undefined;
  readonly kwargs: string | undefined;
  readonly node: TextTest | undefined;
  readonly returns: Value;
}

const FIELDS: Readonly<Record<string, { readonly shape: string; fits(value: Value): boolean }>> = {
  args: { shape: "a list", fits: isList },
  kwargs: { shape: "a map", fits: isMap },
  node: { shape: "a glob in a string", fits: (value) => typeof value === "string" },
  returns: { shape: "any value", fits: () => true },
};

export function isFunctionName(name: Key): name is string {
  return typeof name === "string" && /^[\w-]{1,100}\.\w{1,100}$/.test(name);
}

/** A call's keywords as an answers file has them. A digest stands for a file's text, so that an edit ends its answer. */
export function writtenKeywords(name: string, kwargs: ValueMap): ValueMap {
  const text = name === RENDER_CALL ? kwargs.get("text") : undefined;
  if (typeof text !== "string") return kwargs;
  const digest = nodeCrypto().createHash("sha256").update(text).digest("hex");
  return new Map([...kwargs].filter(([key]) => key !== "text")).set("sha256", digest);
}

/** An answers file: what Salt would return, for a run that has no Salt. The first entry that fits a call wins. */
export class Answers {
  private readonly byFunction = new Map<string, AnswerEntry[]>();
  private readonly faults: Diagnostic[] = [];

  /** Throws a `TreeError` that lists every fault in the file. */
  constructor(private readonly source: Source) {
    const functions = parseData(source) ?? EMPTY_MAP;
    if (!isMap(functions)) {
      throw fault("invalid-config", "the answers must be a map of Salt functions", [startOf(source.file)]);
    }
    for (const [name, entries] of functions) {
      if (!isFunctionName(name)) {
        this.report(functions, name, "a key of the answers must name a module and a function, such as mine.get");
      } else if (!isList(entries)) {
        this.report(functions, name, `the answers for "${name}" must be a list`, 'start each entry with "- "');
      } else {
        this.byFunction.set(
          name,
          entries.flatMap((_, index) => this.readEntry(name, entries, index) ?? []),
        );
      }
    }
    if (this.faults.length > 0) throw new TreeError(this.faults);
  }

  callerFor(id: string): SaltCaller {
    return (name, args, kwargs) => {
      const asked = { args: fingerprint(args), kwargs: fingerprint(writtenKeywords(name, kwargs)) };
      const fits = (answer: AnswerEntry): boolean =>
        (answer.args === undefined || answer.args === asked.args) &&
        (answer.kwargs === undefined || answer.kwargs === asked.kwargs) &&
        (answer.node === undefined || answer.node(id));
      return this.byFunction.get(name)?.find(fits)?.returns;
    };
  }

  private readEntry(name: string, entries: ValueList, index: number): AnswerEntry | undefined {
    const entry = entries[index];
    if (isMap(entry)) this.checkFields(name, entry);
    const returns = isMap(entry) ? entry.get("returns") : undefined;
    if (!isMap(entry) || returns === undefined) {
      this.report(entries, index, `an answer for "${name}" must be a map that has "returns"`);
      return undefined;
    }
    const [args, kwargs, node] = [entry.get("args"), entry.get("kwargs"), entry.get("node")];
    return {
      args: args === undefined ? undefined : fingerprint(args),
      kwargs: kwargs === undefined ? undefined : fingerprint(kwargs),
      node: typeof node === "string" ? globTest(node) : undefined,
      returns,
    };
  }

  private checkFields(name: string, entry: ValueMap): void {
    for (const [key, value] of entry) {
      const field = Object.hasOwn(FIELDS, String(key)) ? FIELDS[String(key)] : undefined;
      if (field === undefined) {
        const help = didYouMean(String(key), Object.keys(FIELDS)) ?? `the keys are ${Object.keys(FIELDS).join(", ")}`;
        this.report(entry, key, `an answer for "${name}" has the unknown key "${key}"`, help);
      } else if (!field.fits(value)) {
        this.report(entry, key, `"${key}" in an answer for "${name}" must be ${field.shape}`);
      }
    }
  }

  private report(holder: Container, key: Key, message: string, help?: string): void {
    const position: Position = positionOf(holder, key) ?? startOf(this.source.file);
    this.faults.push(diagnostic("error", "invalid-config", message, [position], help));
  }
}

function flowYaml(value: Value): string {
  if (isList(value)) return `[${value.map(flowYaml).join(", ")}]`;
  if (isMap(value)) return `{${Array.from(value, (pair) => pair.map(flowYaml).join(": ")).join(", ")}}`;
  const text = scalarYaml(value);
  // Between brackets, these characters end a string that has no quotes.
  return typeof value === "string" && /^[^'"].*[,:?[\]{}]/.test(text) ? `'${text.replaceAll("'", "''")}'` : text;
}

/** The entry that would answer a call, on one line, with `...` for its result. */
export function answerTemplate(name: string, args: ValueList, kwargs: ValueMap): string {
  const keywords = kwargs.size === 0 ? "" : `kwargs: ${flowYaml(kwargs)}, `;
  return `${name}: [{args: ${flowYaml(args)}, ${keywords}returns: ...}]`;
}
