import type { SourceFile } from "../../base/diagnostics/source.js";
import { didYouMean } from "../../base/diagnostics/suggest.js";
import { fault } from "../../base/diagnostics/tree-error.js";

/** The renderers that a file goes through, in this order. */
export interface Renderers {
  readonly jinja: boolean;
  readonly gpgOnText?: boolean;
  readonly format: "yaml" | "json" | "text";
  readonly gpgOnValues?: boolean;
  /** Set if only Salt can run one of them. It then runs them all. */
  readonly leftToSalt?: ForeignPipe;
}

export interface ForeignPipe {
  readonly names: readonly string[];
  /** The first of them that we lack. */
  readonly lacking: string;
}

/** Salt's options `renderer`, `renderer_blacklist` and `renderer_whitelist`. */
export interface RendererOptions {
  readonly renderer?: string | undefined;
  readonly blacklist?: readonly string[] | undefined;
  readonly whitelist?: readonly string[] | undefined;
}

const OURS = ["jinja", "yaml", "json", "gpg"];

/** Those of Salt's own that are spelt nearly like one of ours. Any other such name is a slip. */
const LOOKALIKES = ["yamlex", "json5", "hjson", "dson", "toml"];

/** The old spelling: `yaml_jinja` is `jinja|yaml`. */
const OLD_STYLE = /^(yaml|json|yamlex)_(jinja|mako|wempy)$/;
const WORKING_ORDER = /^(jinja )?(gpg )?(yaml|json)( gpg)?$/;

/**
 * What a file's first line asks for, or else the option `renderer`. With `mayBeText`, Jinja alone will do.
 * Throws a `TreeError`.
 */
export function renderersOf(source: SourceFile, options: RendererOptions = {}, mayBeText: boolean = false): Renderers {
  const { renderer = "jinja|yaml", blacklist = [], whitelist = [] } = options;
  const line = /^#!(?!\/).*/.exec(source.text)?.[0].trimEnd();
  const refuse = (message: string, help?: string): Error =>
    fault("invalid-document", message, [source.position(0, line?.length)], help);
  const parts = (line?.slice(2) ?? renderer).replace(OLD_STYLE, "$2|$1").split("|");
  // Salt passes over a renderer that its configuration forbids.
  const steps = parts
    .map((part) => part.trim().split(" "))
    .filter(([name = ""]) => !blacklist.includes(name) && (whitelist.length === 0 || whitelist.includes(name)));
  const names = steps.map(([name = ""]) => name);
  for (const name of names.filter((each) => !OURS.includes(each) && !LOOKALIKES.includes(each))) {
    if (!/^\w{1,30}$/.test(name)) throw refuse("this is not the name of a renderer", "write it as in #!jinja|yaml");
    const help = didYouMean(name, OURS);
    if (help !== undefined) throw refuse(`there is no renderer "${name}"`, help);
  }
  // Of ours, only Jinja takes any notice of its options.
  const [lacking] = steps.find(([name = "", option]) => !OURS.includes(name) || (name === "jinja" && option)) ?? [];
  if (lacking !== undefined) return { jinja: false, format: "yaml", leftToSalt: { names, lacking } };
  if (mayBeText && names.join() === "jinja") return { jinja: true, format: "text" };
  const [, jinja, gpgOnText, format, gpgOnValues] = WORKING_ORDER.exec(names.join(" ")) ?? [];
  if (format === "yaml" || format === "json") {
    return { jinja: Boolean(jinja), gpgOnText: Boolean(gpgOnText), format, gpgOnValues: Boolean(gpgOnValues) };
  }
  if (steps.length < parts.length)
    throw refuse("renderer_blacklist or renderer_whitelist forbids a renderer of this file");
  const help = "jinja comes first, then yaml or json; gpg goes just before or after that, as in #!jinja|yaml|gpg";
  throw refuse(`the renderers ${names.join("|")} are not supported in this order`, help);
}
