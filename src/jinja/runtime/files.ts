import type { Source, SourceFile } from "../../diagnostics/source.js";
import { LIMITS } from "../../values/limits.js";
import type { Value } from "../../values/value.js";
import type { Format, Library } from "../library/library.js";
import { exceeded, fail, spend, unsupported } from "../python/fuel.js";
import { missingMember } from "../python/members.js";
import { type PyValue, Tuple } from "../python/objects.js";
import { toList } from "../python/sequences.js";
import { asText } from "../python/text.js";
import { Undefined } from "../python/undefined.js";
import type { Expression, From, Import, Include, Template } from "../syntax/ast.js";
import { parse } from "../syntax/parser.js";
import { Blocks } from "./blocks.js";
import { evaluate } from "./evaluate.js";
import { Executor } from "./executor.js";
import { Module } from "./module.js";
import { Output } from "./output.js";
import type { Run } from "./run.js";
import { type Page, Scope } from "./scope.js";

const templates = new WeakMap<SourceFile, { readonly library: Library; readonly template: Template }>();
const importedData = new WeakMap<
  SourceFile,
  { readonly format: Format; readonly text: string; readonly value: Value }
>();

/** Parses a file once. Throws a `TreeError`. */
export function compile(source: SourceFile, library: Library): Template {
  const known = templates.get(source);
  if (known?.library === library) return known.template;
  const template = parse(source, library);
  templates.set(source, { library, template });
  return template;
}

/** Writes a file, and then the files that it extends. */
export function renderFile(run: Run, first: SourceFile, inherited: Scope | undefined, output: Output): Page {
  const page: Page = { variables: new Scope(inherited), exported: new Set(), blocks: new Map() };
  page.variables.set("self", new Blocks(run, page));
  for (let source: SourceFile | undefined = first, depth = 0; source; depth++) {
    if (depth > LIMITS.nesting) exceeded(`templates extend each other more than ${LIMITS.nesting} deep`);
    const { body, blocks } = compile(source, run.environment.library);
    spend(20 + blocks.size * (depth + 4));
    for (const [name, block] of blocks) page.blocks.set(name, [...(page.blocks.get(name) ?? []), block]);
    const scope = new Scope(page.variables, true);
    const executor: Executor = new Executor(run, page, { scope, output });
    run.within(source, () => executor.body(body, scope, output));
    source = executor.parent;
  }
  return page;
}

/** The first of `names` that is a file, or `otherwise`. */
function find<Otherwise>(
  run: Run,
  names: readonly PyValue[],
  otherwise: (names: string) => Otherwise,
): SourceFile | Otherwise {
  for (const name of names) {
    spend(20 + asText(name).length);
    const source = run.environment.find(asText(name), run.source);
    if (source) return source;
  }
  return otherwise(
    names
      .map((name) => `"${asText(name).slice(0, 200)}"`)
      .slice(0, 10)
      .join(" or "),
  );
}

function notFound(names: string): never {
  fail(
    `there is no file ${names || "to include"}`,
    "a file is looked for beside this one, then from the tree's root, and never outside the tree",
  );
}

export function findTemplate(run: Run, name: Expression, scope: Scope): SourceFile {
  const value = evaluate(run, name, scope);
  run.at = name.at;
  return find(run, [value], notFound);
}

function load(run: Run, source: SourceFile, inherited: Scope | undefined): Module {
  let module = inherited ? undefined : run.modules.get(source);
  if (module === undefined) {
    const output = new Output(source);
    module = new Module(renderFile(run, source, inherited, output), output);
    if (!inherited) run.modules.set(source, module);
  }
  return module;
}

export function include(run: Run, { file, optional, withContext }: Include, scope: Scope, output: Output): void {
  const value = evaluate(run, file, scope);
  run.at = file.at;
  const choices = Array.isArray(value) || value instanceof Tuple;
  const names = choices ? toList(value).filter((name) => !(name instanceof Undefined)) : [value];
  const source = find(run, names, optional ? () => undefined : notFound);
  if (source === undefined) return;
  if (withContext) renderFile(run, source, scope.snapshot(), output);
  else output.append(load(run, source, undefined).output);
}

function formatOf(run: Run, name: string): Format {
  return run.environment.library.formats.get(name) ?? unsupported(`the format "${name}"`);
}

/** Parsing costs far more than a step for each character. */
export function parseWith(format: Format, source: Source): Value {
  spend(200 + 4 * source.text.length);
  return format(source);
}

export function readData(run: Run, format: string, source: Source): PyValue {
  return run.environment.copyOnWrite.lend(parseWith(formatOf(run, format), source));
}

export function importFile(run: Run, { file, withContext, format: formatName }: Import, scope: Scope): PyValue {
  const source = findTemplate(run, file, scope);
  const module = load(run, source, withContext ? scope.snapshot() : undefined);
  if (formatName === undefined) return module;
  const [format, { text }] = [formatOf(run, formatName), module.output];
  let known = importedData.get(source);
  spend(text.length >> 4);
  if (known?.format !== format || known.text !== text) {
    // A file that is read as it stands costs no steps, so that a cold render and a warm one meet the same limits.
    const verbatim = module.output.pieces <= 1 && source.text.startsWith(text);
    known = { format, text, value: verbatim ? format(module.output) : parseWith(format, module.output) };
    if (verbatim) importedData.set(source, known);
  }
  return run.environment.copyOnWrite.lend(known.value);
}

export function importNames(run: Run, { file, withContext, names }: From, scope: Scope): [string, PyValue][] {
  const module = load(run, findTemplate(run, file, scope), withContext ? scope.snapshot() : undefined);
  return names.map(([name, alias]) => {
    const value = module.attribute(name);
    return [
      alias,
      value === undefined ? missingMember(module, name, () => `"${name}" of ${module.output.file}`) : value,
    ];
  });
}
