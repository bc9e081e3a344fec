import type { Code } from "../diagnostics/codes.js";
import type { Flavour } from "../yaml/scalars.js";

export const DIALECT_NAMES = ["saltclass", "reclass"] as const;
export type DialectName = (typeof DIALECT_NAMES)[number];

export type Level = "error" | "warning" | "off";

/** Every choice that differs between the two languages. The engine reads these, and never the dialect's name. */
export interface Dialect {
  readonly name: DialectName;
  readonly sections: { readonly states: string; readonly pillars: string; readonly exports?: string };
  readonly metadataKey: string;
  /** The order of the metadata's keys. */
  readonly metadata: readonly ("states" | "classes" | "environment" | "nodename")[];
  /** `merged`: in merge order. `written`: each file's names, after those that they bring in. */
  readonly classList: "merged" | "written";
  readonly environmentFrom: "last" | "node";
  /** Whether states and the environment may hold references. */
  readonly expandsNames: boolean;
  /** Whether a class may be named by a glob, as `a/b`, as `a.init` or as `.`. */
  readonly looseClassNames: boolean;
  /** `name` starts one folder higher than `folder` in an init file. */
  readonly relativeTo: "folder" | "name";
  /** Whose value a reference in a class name takes, where both set one. */
  readonly classNameWinner: "node" | "classes";
  /** Jinja drops a file's last newline, and Salt renders every file. */
  readonly dropsLastNewline: boolean;
  readonly yaml: Flavour;
  /** A leading `^` in a list, or `~` and `=` before a key, which also makes keys text. */
  readonly markers: "caret" | "prefixes";
  readonly references: "saltclass" | "reclass";
  readonly containersInText: boolean;
  /** `keys`: a path cannot end in a list index, and a default stands in only for a key that a map lacks. */
  readonly paths: "any" | "keys";
  /** Warnings that count as something else here. */
  readonly levels: Readonly<Partial<Record<Code, Level>>>;
  readonly defaults: { readonly jinja: boolean; readonly lists: "unique" | "append" };
}

export const DIALECTS: Readonly<Record<DialectName, Dialect>> = {
  saltclass: {
    name: "saltclass",
    sections: { states: "states", pillars: "pillars" },
    metadataKey: "__saltclass__",
    metadata: ["states", "classes", "environment", "nodename"],
    classList: "merged",
    environmentFrom: "last",
    expandsNames: true,
    looseClassNames: true,
    relativeTo: "folder",
    classNameWinner: "node",
    dropsLastNewline: true,
    yaml: "salt",
    markers: "caret",
    references: "saltclass",
    containersInText: false,
    paths: "any",
    levels: {},
    defaults: { jinja: true, lists: "unique" },
  },
  reclass: {
    name: "reclass",
    sections: { states: "applications", pillars: "parameters", exports: "exports" },
    metadataKey: "__reclass__",
    metadata: ["nodename", "states", "classes", "environment"],
    classList: "written",
    environmentFrom: "node",
    expandsNames: false,
    looseClassNames: false,
    relativeTo: "name",
    classNameWinner: "classes",
    dropsLastNewline: false,
    yaml: "pyyaml",
    markers: "prefixes",
    references: "reclass",
    containersInText: true,
    paths: "keys",
    levels: {
      "class-not-found": "error",
      "unresolved-reference": "error",
      "ambiguous-class": "error",
      "class-cycle": "error",
    },
    defaults: { jinja: false, lists: "append" },
  },
};
