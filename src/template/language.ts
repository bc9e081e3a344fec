import type { SourceFile } from "../base/diagnostics/source.js";
import { fromPlain } from "../base/values/plain.js";
import { isMap, type Value } from "../base/values/value.js";
import { Library } from "../jinja/library/library.js";
import { str } from "../jinja/python/text.js";
import type { Language } from "../jinja/runtime/environment.js";
import type { Template } from "../jinja/syntax/ast.js";
import { parse } from "../jinja/syntax/parser.js";
import { endsInComment } from "./parse/yaml-lines.js";
import { printLikeSalt } from "./render/salt-printing.js";
import { SALT_EXTENSION, SLS_EXTENSION } from "./salt/extension.js";
import { type TemplateStyle, withOptions } from "./style.js";

const SALTCLASS_LIBRARY = new Library(SALT_EXTENSION);
const PILLAR_LIBRARY = new Library(SLS_EXTENSION);

/** Salt takes options from the first line, or from the second after a shebang. */
const HEADER = /^(#!(?!\/)[^\n]*\n)?#jinja2:([^\n]*)\n?/;

export function hasTemplateSyntax(text: string): boolean {
  return /\{[{%#]/.test(text);
}

export interface Compiled {
  readonly template: Template;
  /** Its options hold for the files that the template loads, too. */
  readonly language: Language;
  /** Added to the output. Salt puts back the last newline, which Jinja2 drops. */
  readonly ending: string;
}

function jsonOrNull(text: string): Value {
  try {
    return fromPlain(JSON.parse(text));
  } catch {
    return null;
  }
}

function compilePillar(source: SourceFile, configured: TemplateStyle): Compiled {
  const [head = "", shebang = "", json] = HEADER.exec(source.text) ?? [];
  // A header that is not a JSON object is only a comment.
  const options = json === undefined ? null : jsonOrNull(json);
  const header = isMap(options) ? { start: shebang.length, end: head.length } : undefined;
  const { whitespace, strictUndefined } = isMap(options)
    ? withOptions(configured, options, source.position(shebang.length, head.length))
    : configured;
  return {
    template: parse(source, PILLAR_LIBRARY, whitespace, header),
    language: { library: PILLAR_LIBRARY, whitespace, strictUndefined, print: printLikeSalt },
    ending: source.text.endsWith("\n") ? "\n" : "",
  };
}

/** Throws a `TreeError` for a fault of syntax. */
export function compile(source: SourceFile, style: TemplateStyle): Compiled {
  if (style.name !== "saltclass") return compilePillar(source, style);
  const { whitespace, strictUndefined } = style;
  return {
    template: parse(source, SALTCLASS_LIBRARY, whitespace),
    language: { library: SALTCLASS_LIBRARY, whitespace, strictUndefined, print: str, endsInComment },
    ending: "",
  };
}
