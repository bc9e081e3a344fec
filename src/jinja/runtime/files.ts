import type { Source, SourceFile } from "../../base/diagnostics/source.js";
import { diagnosticsOf, TreeError } from "../../base/diagnostics/tree-error.js";
import { LIMITS } from "../../base/values/limits.js";
import { Opaque, type Value } from "../../base/values/value.js";
import type { Format } from "../library/library.js";
import { currentMeter, exceeded, fail, spend, unsupported } from "../python/fuel.js";
import { missingMember } from "../python/members.js";
import { type PyValue, Tuple } from "../python/objects.js";
import { toList } from "../python/sequences.js";
import { asText } from "../python/text.js";
import { Undefined } from "../python/undefined.js";
import type { ExpressionNode, FromNode, ImportNode, IncludeNode, Template } from "../syntax/ast.js";
import { parse } from "../syntax/parser.js";
import { Blocks } from "./blocks.js";
import { evaluate, toStore } from "./evaluate.js";
import { Module } from "./module.js";
import { Output } from "./output.js";
import { print } from "./printing.js";
import type { Run } from "./run.js";
import { type Page, Scope } from "./scope.js";
import type { NamedValue } from "./suspects.js";
import { UNKNOWN } from "./unknowns.js";

/** Estimates of what a file weighs for each of its characters, with its syntax tree or its parsed data. */
const BYTES_PER_CHARACTER = { template: 30, data: 20 };

interface ParsedData {
  readonly format: Format;
  readonly text: string;
  readonly value: Value;
  /** What is named like a secret in it, once a report has asked. */
  suspects?: readonly NamedValue[];
}

/** Parses a file that a template names. Throws a `TreeError`. */
function compile(run: Run, source: SourceFile): Template {
  if (run.environment.decrypt(source)) fail("an encrypted file cannot be extended");
  const { library, whitespace } = run.environment.language;
  const options = Object.values(whitespace).join();
  // Every library of one environment knows the same names, so only the options can change the syntax tree.
  const cache = run.caches.shared<SourceFile, { options: string; template: Template }>("included templates");
  const known = cache.get(source);
  if (known?.options === options) return known.template;
  const template = parse(source, library, whitespace);
  cache.set(source, { options, template }, BYTES_PER_CHARACTER.template * source.text.length);
  return template;
}

function newPage(inherited: Scope | undefined): Page {
  return { variables: new Scope(inherited), exported: new Set(), blocks: new Map() };
}

/** Writes a file, and then the files that it extends. */
export function renderFile(run: Run, first: Template, inherited: Scope | undefined, output: Output): Page {
  const page = newPage(inherited);
  page.variables.set("self", new Blocks(run, page));
  let template: Template | undefined = first;
  for (let depth = 0; template !== undefined; depth++) {
    if (depth > LIMITS.nesting) exceeded(`templates extend each other more than ${LIMITS.nesting} deep`);
    const { source, body, blocks }: Template = template;
    run.templates.add(template);
    spend(20 + blocks.size * (depth + 4));
    for (const [name, block] of blocks) page.blocks.set(name, [...(page.blocks.get(name) ?? []), block]);
    const scope = new Scope(page.variables, true);
    const parent: SourceFile | undefined = run.within(source, () =>
      run.interpreter.file(run, page, body, scope, output),
    );
    template = parent && compile(run, parent);
  }
  return page;
}

/** Writes a file that a tag names. All the text of an encrypted one is secret. */
function renderNamed(run: Run, source: SourceFile, inherited: Scope, output: Output): Page {
  const encrypted = run.environment.decrypt(source);
  if (encrypted === undefined) return renderFile(run, compile(run, source), inherited, output);
  const { text } = encrypted;
  if (text === undefined) {
    run.unknowns.any = true;
    output.computed(run.unknowns.placeholder(), run.source, run.at, "unknown");
  } else {
    const keepsNewline = run.environment.language.whitespace.keepTrailingNewline;
    output.computed(keepsNewline ? text : text.replace(/\n$/, ""), run.source, run.at, "secret");
  }
  return newPage(undefined);
}

/** The first of `names` that is a file. */
function find(run: Run, names: readonly PyValue[]): SourceFile | undefined {
  for (const name of names) {
    spend(20 + asText(name).length);
    const source = run.environment.find(asText(name), run.source);
    if (source) return source;
  }
  return undefined;
}

function notFound(run: Run, written: ExpressionNode, names: readonly PyValue[]): never {
  const searchAdvice = run.environment.searchAdvice(names.slice(0, 10).map(asText), run.source);
  const quoted = names.slice(0, 10).map((name) => `"${asText(name).slice(0, 200)}"`);
  const parts = "items" in written && written.kind !== "concat" ? written.items : [written];
  if (quoted.length === 0) fail("there is no file to include", searchAdvice);
  if (parts.every(({ kind }) => kind === "constant")) fail(`there is no file ${quoted.join(" or ")}`, searchAdvice);
  // A name that was computed is a value, and may hold a secret.
  fail("there is no file of the name that this gives", `the name is ${quoted.join(" or ")}; ${searchAdvice}`);
}

function evaluateName(run: Run, name: ExpressionNode, scope: Scope): PyValue {
  const value = evaluate(run, name, scope);
  run.unknowns.choseFile ||= run.unknowns.isWithin(value);
  if (name.kind === "constant") run.followedNames.add(name.value);
  return value;
}

/** Undefined if the name is unknown. */
export function findTemplate(run: Run, name: ExpressionNode, scope: Scope): SourceFile | undefined {
  const value = evaluateName(run, name, scope);
  run.at = name.at;
  if (value instanceof Opaque) return undefined;
  return find(run, [value]) ?? notFound(run, name, [value]);
}

function runModule(run: Run, source: SourceFile, inherited: Scope): Module {
  const output = new Output(source);
  const page = renderNamed(run, source, inherited, output);
  if (output.hasSecret) run.secrets.add(output.text);
  return new Module(page, output);
}

/** A file that is given no `context` runs once in a render. */
function load(run: Run, source: SourceFile, context: Scope | undefined): Module {
  if (context) return runModule(run, source, context.snapshot());
  const known = run.modules.get(source);
  if (known) return known;
  const variables = new Scope(undefined);
  for (const [name, value] of run.environment.moduleVariables()) variables.set(name, value);
  const module = runModule(run, source, variables);
  // A speculative run has had its faults passed over.
  if (run.speculation === 0) run.modules.set(source, module);
  return module;
}

export function include(
  run: Run,
  { at, file, optional, withContext }: IncludeNode,
  scope: Scope,
  output: Output,
): void {
  const value = evaluateName(run, file, scope);
  run.at = file.at;
  if (run.unknowns.isWithin(value)) {
    print(run, at, output, () => UNKNOWN);
    return;
  }
  const isChoice = Array.isArray(value) || value instanceof Tuple;
  const names = isChoice ? toList(value).filter((name) => !(name instanceof Undefined)) : [value];
  const source = find(run, names) ?? (optional ? undefined : notFound(run, file, names));
  if (source === undefined) return;
  if (withContext) renderNamed(run, source, scope.snapshot(), output);
  else output.append(load(run, source, undefined).output);
}

function formatOf(run: Run, name: string): Format {
  return run.library.formats.get(name) ?? unsupported(`the format "${name}"`);
}

/** Reads text that the template has computed. */
export function parseWith(format: Format, source: Source): Value {
  // Parsing costs far more than a step for each character.
  spend(200 + 4 * source.text.length);
  try {
    return format(source);
  } catch (error) {
    if (!currentMeter().hasSecrets) throw error;
    // A parser's message may name a key, a tag or an anchor, and here any of them could be part of a secret.
    const message = "text that the template made cannot be read as data";
    throw new TreeError(diagnosticsOf(error).map((fault) => ({ ...fault, message, help: fault.message })));
  }
}

export function readData(run: Run, format: string, text: Output): PyValue {
  if (text.hasUnknown) return UNKNOWN;
  run.secrets.touched ||= text.hasSecret;
  const data = run.copyOnWrite.share(parseWith(formatOf(run, format), text));
  run.suspects?.addAll(run.suspects.search(data));
  return data;
}

/** A file that is read as it stands costs no steps, so that a cold render and a warm one meet the same limits. */
function readVerbatim(run: Run, source: SourceFile, format: Format, output: Output): PyValue {
  const { text } = output;
  const cache = run.caches.shared<SourceFile, ParsedData>("imported data");
  let known = cache.get(source);
  if (known?.format !== format || known.text !== text) {
    known = cache.set(source, { format, text, value: format(output) }, BYTES_PER_CHARACTER.data * source.text.length);
  }
  if (run.suspects !== undefined) {
    known.suspects ??= run.suspects.search(known.value as PyValue);
    run.suspects.addAll(known.suspects);
  }
  return run.copyOnWrite.share(known.value);
}

export function importFile(run: Run, { file, withContext, format }: ImportNode, scope: Scope): PyValue {
  const source = findTemplate(run, file, scope);
  if (source === undefined) return UNKNOWN;
  const context = withContext ? scope : undefined;
  if (format === undefined) return load(run, source, context);
  const data = importData(run, source, format, context);
  // The name of `secrets.yml` or `db.password` tells as much as a key would.
  run.suspects?.gotUnder(source.file.slice(source.file.lastIndexOf("/") + 1), data);
  return data;
}

function importData(run: Run, source: SourceFile, format: string, context: Scope | undefined): PyValue {
  const decrypted = format === "text" ? undefined : run.environment.decrypt(source)?.data;
  if (decrypted !== undefined) return run.environment.admit(decrypted);
  const { output } = load(run, source, context);
  spend(output.text.length >> 4);
  const isVerbatim =
    output.pieces <= 1 && !output.hasSecret && !output.hasUnknown && source.text.startsWith(output.text);
  if (isVerbatim) return readVerbatim(run, source, formatOf(run, format), output);
  return toStore(run, () => readData(run, format, output));
}

export function importNames(run: Run, { file, withContext, names }: FromNode, scope: Scope): [string, PyValue][] {
  const source = findTemplate(run, file, scope);
  if (source === undefined) return names.map(([, alias]) => [alias, UNKNOWN]);
  const module = load(run, source, withContext ? scope : undefined);
  return names.map(([name, alias]) => {
    const value = module.attribute(name);
    return [alias, value === undefined ? missingMember(module, name, () => `"${name}" of ${source.file}`) : value];
  });
}
