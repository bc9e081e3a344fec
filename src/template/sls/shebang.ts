import type { SourceFile } from "../../base/diagnostics/source.js";
import { didYouMean } from "../../base/diagnostics/suggest.js";
import { fault } from "../../base/diagnostics/tree-error.js";

/** The renderers that a file goes through, in this order. */
export interface Renderers {
  readonly jinja: boolean;
  readonly gpgOnText: boolean;
  readonly format: "yaml" | "json";
  readonly gpgOnValues: boolean;
}

const SUPPORTED = ["jinja", "yaml", "json", "gpg"];
const DEFAULT: Renderers = { jinja: true, gpgOnText: false, format: "yaml", gpgOnValues: false };

/** The old spelling: `yaml_jinja` is `jinja|yaml`. */
const OLD_STYLE = /^(yaml|json|yamlex)_(jinja|mako|wempy)$/;
const WORKING_ORDER = /^(jinja )?(gpg )?(yaml|json)( gpg)?$/;

/** What a file's first line asks for. Throws a `TreeError` for a renderer that only Salt can run. */
export function renderersOf(source: SourceFile): Renderers {
  const line = /^#!(?!\/).*/.exec(source.text)?.[0].trimEnd();
  if (line === undefined) return DEFAULT;
  const positions = [source.position(0, line.length)];
  const parts = line.slice(2).replace(OLD_STYLE, "$2|$1").split("|");
  const names = parts.map((part) => {
    const [name = "", ...options] = part.trim().split(" ");
    if (!SUPPORTED.includes(name)) {
      const help = didYouMean(name, SUPPORTED) ?? `the supported renderers are ${SUPPORTED.join(", ")}`;
      const named = /^\w{1,30}$/.test(name) ? `the renderer "${name}"` : "this renderer";
      throw fault("invalid-document", `${named} is not supported`, positions, help);
    }
    // The other renderers ignore their options.
    if (name === "jinja" && options.length > 0) {
      throw fault("invalid-document", 'options of the renderer "jinja" are not supported', positions);
    }
    return name;
  });
  const [, jinja, gpgOnText, format, gpgOnValues] = WORKING_ORDER.exec(names.join(" ")) ?? [];
  if (format !== "yaml" && format !== "json") {
    const help = "jinja comes first, then yaml or json; gpg goes just before or after that, as in #!jinja|yaml|gpg";
    throw fault(
      "invalid-document",
      `the renderers ${names.join("|")} are not supported in this order`,
      positions,
      help,
    );
  }
  return {
    jinja: jinja !== undefined,
    gpgOnText: gpgOnText !== undefined,
    format,
    gpgOnValues: gpgOnValues !== undefined,
  };
}
