import { type Diagnostic, diagnostic, isError, type Position } from "../diagnostics/diagnostic.js";
import type { Source } from "../diagnostics/source.js";
import { didYouMean } from "../diagnostics/suggest.js";
import { diagnosticsOf } from "../diagnostics/tree-error.js";
import type { Rendering } from "../template/context.js";
import { pointerSegments } from "../values/path.js";
import { pythonStr } from "../values/python.js";
import { describeType, Float, isScalar, type Value } from "../values/value.js";
import { type Container, indexOf, placesOf, positionOf } from "../yaml/places.js";
import { type Parsed, type ParsedMap, readYaml, Tag } from "../yaml/read.js";
import { Compiler, TAGS } from "./compile.js";
import type { DocumentRules } from "./rules.js";
import type { Unresolved } from "./unresolved.js";

/** A class, a state or an environment, as a file names it. */
export interface Name {
  readonly written: string;
  readonly value: Unresolved;
  /** True where it must not be read as a glob. */
  readonly isLiteral?: boolean;
  /** Empty for a name that comes from no file. */
  positions(): readonly Position[];
}

/** One file, ready to merge. One with an error among its diagnostics is otherwise empty. */
export interface Document {
  readonly file: string;
  readonly classes: readonly Name[];
  readonly states: readonly Name[];
  readonly environment?: Name | undefined;
  readonly pillars?: Unresolved | undefined;
  readonly exports?: Unresolved | undefined;
  readonly schema?: { readonly value: Value; readonly position: Position } | undefined;
  readonly diagnostics: readonly Diagnostic[];
  /** The template's output that it was read from, if the file is one. */
  readonly rendering?: Rendering | undefined;
}

export function emptyDocument(file: string, diagnostics: readonly Diagnostic[] = []): Document {
  return { file, classes: [], states: [], diagnostics };
}

export interface ReadingOptions {
  /** The source again, where it is a template's output. */
  readonly rendering?: Rendering;
  /** Replaces the encrypted values of a SOPS file. */
  readonly decrypt?: (parsed: Parsed) => Parsed;
}

/** Never throws for a fault in the file. */
export function readDocument(
  file: string,
  source: Source,
  rules: DocumentRules,
  options: ReadingOptions = {},
): Document {
  const { rendering, decrypt } = options;
  const found = [...(rendering?.warnings ?? [])];
  try {
    const parsed = readYaml(source, { flavour: rules.yaml, tags: TAGS }, found) ?? new Map();
    const root = decrypt?.(parsed) ?? parsed;
    checkShape(root, source, rules, found);
    const document = found.some(isError) ? undefined : readSections(file, root as ParsedMap, source, rules, found);
    return { ...(document === undefined || found.some(isError) ? emptyDocument(file, found) : document), rendering };
  } catch (error) {
    return { ...emptyDocument(file, [...found, ...diagnosticsOf(error)]), rendering };
  }
}

function isEmpty(section: Parsed | undefined): boolean {
  return section instanceof Map ? section.size === 0 : Array.isArray(section) ? section.length === 0 : section == null;
}

/** As much of a file as its schema looks at. To ajv, any `Map` would pass as an empty object. */
function outline(parsed: Parsed, depth: number): unknown {
  if (parsed instanceof Tag) return Symbol.for(parsed.name);
  if (parsed instanceof Map) {
    const sections = depth > 0 ? [] : [...(parsed as ParsedMap)].filter(([, section]) => !isEmpty(section));
    return Object.fromEntries(sections.map(([key, section]) => [pythonStr(key), outline(section, 1)]));
  }
  if (Array.isArray(parsed)) return depth === 1 ? parsed.map((entry) => outline(entry, 2)) : [];
  return parsed instanceof Float || typeof parsed === "bigint" ? 0 : parsed;
}

function sectionNames({ sections }: DocumentRules): string[] {
  return ["classes", ...Object.values(sections), "environment", "schema"];
}

function checkShape(root: Parsed, source: Source, rules: DocumentRules, found: Diagnostic[]): void {
  const known = sectionNames(rules);
  const { validate, foreignSections } = rules;
  for (const error of validate(outline(root, 0)) ? [] : (validate.errors ?? [])) {
    if (error.keyword === "additionalProperties") continue;
    const [section, index] = pointerSegments(error.instancePath);
    const holder = (index === undefined ? root : (root as ParsedMap).get(section ?? "")) as Container;
    const culprit =
      section === undefined ? root : holder instanceof Map ? holder.get(section) : (holder as Parsed[])[Number(index)];
    const subject =
      section === undefined ? "the file" : index === undefined ? `"${section}"` : `each entry of "${section}"`;
    const actual = culprit instanceof Tag ? `tagged ${culprit.name}` : describeType(culprit);
    const first = source.position(Math.max(0, source.text.search(/^ *[^\s#-]|^ *- /m)));
    const position = section === undefined ? first : (positionOf(holder, index ?? section) ?? first);
    const message = `${subject} must be ${error.parentSchema?.title}, not ${actual}`;
    found.push(diagnostic("error", "invalid-document", message, [position], shapeHelp(section, index, culprit)));
  }
  for (const key of root instanceof Map ? root.keys() : []) {
    const name = pythonStr(key);
    if (known.includes(name) || /^(?:[_.]|x-)/.test(name)) continue;
    const other = foreignSections.names.includes(name) && foreignSections.dialect;
    const help = other
      ? `that is a ${other} section: try --dialect ${other}, or set "dialect: ${other}" in pillarclass.yml`
      : (didYouMean(name, known) ?? `the sections are ${known.join(", ")}`);
    const position = positionOf(root as ParsedMap, key) ?? source.position(0);
    found.push(diagnostic("warning", "unknown-key", `"${name}" is not a section, and is ignored`, [position], help));
  }
}

const MISSING_SPACE = 'a key needs a space after its ":"';

function shapeHelp(section: string | undefined, index: string | undefined, culprit: Parsed): string | undefined {
  if (culprit instanceof Tag) return "tags go on the keys inside the pillars";
  if (section === undefined) return typeof culprit === "string" ? MISSING_SPACE : undefined;
  if (index !== undefined) return culprit === null ? 'delete the empty "-"' : "quote it if it is a name";
  const listed = ["classes", "states", "applications"].includes(section);
  if (typeof culprit !== "string") return undefined;
  return listed ? `write it as a list: ${section}: [${culprit}]` : MISSING_SPACE;
}

function holdsTag(parsed: Parsed): boolean {
  return parsed instanceof Tag || (!isScalar(parsed) && [...parsed.values()].some(holdsTag));
}

function readSections(
  file: string,
  root: ParsedMap,
  source: Source,
  rules: DocumentRules,
  found: Diagnostic[],
): Document {
  const { sections, expandsNames } = rules;
  const compiler = new Compiler(source, rules, found);
  const section = (key: string | undefined): Parsed | undefined =>
    key === undefined || isEmpty(root.get(key)) ? undefined : root.get(key);
  const name = (parsed: Parsed, offset: number, expands: boolean): Name => {
    const written = typeof parsed === "string" ? parsed : numberAsWritten(parsed as Value, source, offset);
    return {
      written,
      value: expands ? compiler.text(written, offset) : written,
      positions: () => [source.position(offset)],
    };
  };
  const names = (key: string, expands: boolean): Name[] => {
    const list = (section(key) ?? []) as readonly Parsed[];
    const offsets = placesOf(list)?.offsets;
    return list.map((entry, index) => name(entry, offsets?.[2 * index + 1] ?? 0, expands));
  };
  const values = (key: string | undefined): Unresolved | undefined => {
    const parsed = section(key);
    return parsed && compiler.value(parsed, 0);
  };
  const environment = section("environment") ?? "";
  const environmentOffset = (): number => placesOf(root)?.offsets[2 * indexOf(root, "environment") + 1] ?? 0;
  const schema = section("schema");
  const schemaPosition = schema === undefined ? undefined : positionOf(root, "schema");
  if (schema !== undefined && schemaPosition !== undefined && holdsTag(schema)) {
    found.push(diagnostic("error", "invalid-document", '"schema" cannot hold tags', [schemaPosition]));
  }
  return {
    file,
    classes: names("classes", true),
    states: names(sections.states, expandsNames),
    environment: environment === "" ? undefined : name(environment, environmentOffset(), expandsNames),
    pillars: values(sections.pillars),
    exports: values(sections.exports),
    schema: schemaPosition && { value: schema as Value, position: schemaPosition },
    diagnostics: found,
  };
}

/** The class `1.10` is not the class `1.1`. */
function numberAsWritten(number: Value, source: Source, offset: number): string {
  return /^[-+.\d][^\s,\]}]*/.exec(source.text.slice(offset, offset + 256))?.[0] ?? pythonStr(number);
}
