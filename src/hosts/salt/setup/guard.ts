/**
 * Salt only logs an ext_pillar whose module it cannot find, and runs states without their pillar. That happens when the
 * package is removed, when an upgrade of Salt leaves `salt-pip`'s folder behind, and when `salt-call -m` replaces
 * `module_dirs`. So `salt install` leaves two small modules in Salt's configuration folder, which Salt finds through `pillar_dirs` and
 * `top_dirs`. Each runs the package's own module if it is there, and otherwise fails in the way that stops a highstate.
 */
import { dirname, join } from "node:path";
import type { Choices } from "./choices.js";
import { MODULES } from "./salt-python.js";

const GONE = "pillarclass is gone, or Salt's user cannot read it: install it again, and run `pillarclass salt install`";

/** What each kind of module does with no package. Salt only logs a tops module's exception, and runs on. */
const FAILURES = {
  pillar: ["def ext_pillar(minion_id, pillar, *args, **kwargs):", `    raise RuntimeError(${JSON.stringify(GONE)})`],
  tops: ["def top(**kwargs):", `    return {"base": [${JSON.stringify(GONE)}]}`],
};

/** It is not beside the drop-in, since Salt fails on a folder that an include such as `master.d/*` matches. */
export function guardFolder(dropIn: string): string {
  return dirname(dropIn).replace(/\.d$/, ".pillarclass-guard");
}

function guardText(module: string, failure: readonly string[]): string {
  const lines = [
    '"""Written by `pillarclass salt install`. It keeps states from running without their pillar."""',
    "",
    `_MODULE = ${JSON.stringify(module)}`,
    "",
    "try:",
    '    with open(_MODULE, "rb") as _file:',
    '        _code = compile(_file.read(), _MODULE, "exec")',
    "except OSError:",
    ...failure.map((line) => `    ${line}`),
    "else:",
    "    __file__ = _MODULE",
    "    exec(_code)",
  ];
  return `${lines.join("\n")}\n`;
}

/** The text of each guard, by its path. */
export function guardFiles(dropIn: string, choices: Choices): Map<string, string> {
  const modules = [{ name: "pillarclass", folder: MODULES, file: "pillarclass.py" }];
  if (choices.as !== undefined) {
    // Salt's own reclass modules have this file name, and ours must hide them.
    const file = choices.as === "reclass" ? "reclass_adapter.py" : "saltclass.py";
    modules.push({ name: choices.as, folder: join(MODULES, `as_${choices.as}`), file });
  }
  const guards = modules.flatMap(({ name, folder, file }) =>
    Object.entries(FAILURES).map(([kind, failure]): [string, string] => [
      join(guardFolder(dropIn), kind, file),
      guardText(join(folder, kind, file), ["def __virtual__():", `    return "${name}"`, ...failure]),
    ]),
  );
  return new Map(guards);
}
