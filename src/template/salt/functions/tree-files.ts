/**
 * The functions that only look at the tree. They see it through the render's inputs, so they work on a revision, and
 * what they look at counts as read. A path outside the tree is Salt's to answer for.
 */

import { SourceFile } from "../../../base/diagnostics/source.js";
import { EMPTY_MAP, isMap, type ValueMap } from "../../../base/values/value.js";
import type { Definitions } from "../../../jinja/python/builtins.js";
import { currentMeter, Fault, fail } from "../../../jinja/python/fuel.js";
import { type Named, type PyValue, truthy } from "../../../jinja/python/objects.js";
import { asText } from "../../../jinja/python/text.js";
import { copyData } from "../../../jinja/runtime/copy-on-write.js";
import type { PathKind } from "../../context.js";
import { templateVariables } from "../../sls/variables.js";
import { dirname, join, normpath } from "./paths.js";
import { type CallScope, needsSalt } from "./scope.js";

type InsideKind = Exclude<PathKind, "outside">;

/** What is at a path of the machine that compiles the pillar. */
function kindOnMaster({ style, inputs }: CallScope, path: string): InsideKind {
  if (style === "state") needsSalt("a minion's own files");
  const kind = path.startsWith("/") && !path.includes("\0") ? inputs.kindAt(path) : "outside";
  if (kind === "outside") needsSalt("a path outside the tree and its master_paths");
  return kind === "file" && /\/\.?$/.test(path) ? "missing" : kind;
}

/** The folders of one environment, or of all, in the option `pillar_roots` or `file_roots`. */
function rootsIn(scope: CallScope, option: string, environment: PyValue): string[] {
  const roots = scope.section("opts").get(option);
  if (!(roots instanceof Map) || roots.size === 0) needsSalt(`a tree that has no ${option}`);
  const lists = truthy(environment) ? [roots.get(asText(environment)) ?? []] : [...roots.values()];
  return lists.flatMap((folders) => (Array.isArray(folders) ? folders.map(asText) : []));
}

/** One environment of the state tree, as Salt's file server shows it. */
interface ServedFiles {
  kindOf(path: string): InsideKind;
  file(path: string): SourceFile | undefined;
}

function fileServer(scope: CallScope, environment: PyValue): ServedFiles {
  const { style, inputs } = scope;
  const name = truthy(environment) ? asText(environment) : "base";
  if (style === "state") {
    if (name !== (inputs.variable("saltenv") ?? "base")) needsSalt("another environment");
    const kindOf = (path: string): InsideKind => {
      const kind = inputs.kindOf(path);
      return kind === "outside" ? needsSalt("a link that leaves the tree") : kind;
    };
    return { kindOf, file: (path) => inputs.file(path) };
  }
  const backends = scope.section("opts").get("fileserver_backend") ?? [];
  if (!Array.isArray(backends) || backends.some((backend) => backend !== "roots"))
    needsSalt("a file server other than roots");
  const roots = rootsIn(scope, "file_roots", name);
  if (roots.length === 0 || roots.some((root) => kindOnMaster(scope, root) !== "folder"))
    needsSalt("file_roots that are not there");
  const kindOf = (path: string): InsideKind => {
    const kinds = roots.map((root) => kindOnMaster(scope, join(root, path)));
    return kinds.includes("file") ? "file" : kinds.includes("folder") ? "folder" : "missing";
  };
  const file = (path: string): SourceFile | undefined => {
    const root = roots.find((each) => kindOnMaster(scope, join(each, path)) === "file");
    return root === undefined ? undefined : inputs.fileAt(join(root, path));
  };
  return { kindOf, file };
}

/** Salt looks for the very text in its listing, so no other spelling of a path is there. */
function listedKind(server: ServedFiles, path: string): InsideKind {
  return normpath(path) === path && !/^(?:\.\.?(?:\/|$)|\/)|\0/.test(path) ? server.kindOf(path) : "missing";
}

function findUp(scope: CallScope, start: PyValue, names: PyValue, environment: PyValue = "base"): string {
  const server = fileServer(scope, environment);
  let folder = truthy(start) ? normpath(asText(start)) : "";
  if (folder !== "" && listedKind(server, folder) === "missing") {
    throw new Fault(
      "salt-function",
      '"slsutil.findup" starts at a path that the state tree lacks',
      `the path is ${folder}`,
    );
  }
  for (; ; folder = dirname(folder)) {
    const paths = (Array.isArray(names) ? names : [names]).map((name) => normpath(`${folder || "."}/${asText(name)}`));
    const path = paths.find((each) => listedKind(server, each) !== "missing");
    if (path !== undefined) return path;
    if (folder === "") throw new Fault("salt-function", '"slsutil.findup" found none of its names');
  }
}

function renderer(scope: CallScope, args: readonly PyValue[], named: Named): PyValue {
  const keywords = new Map(named);
  const [path = null, text = null, pipe = "jinja|yaml"] = ["path", "string", "default_renderer"].map((name, index) => {
    keywords.delete(name);
    return args[index] ?? named.get(name);
  });
  if (truthy(path) === truthy(text) || args.length > 3) fail('"slsutil.renderer" takes either a path or a string');
  const { context, saltenv = "base", sls = "", ...given } = Object.fromEntries(keywords);
  const written = truthy(path) ? asText(path) : ":string:";
  let source: SourceFile | undefined;
  if (truthy(text)) source = new ComputedSource(asText(text));
  else if (written.startsWith("salt://") && !written.includes("?")) source = servedFile(scope, saltenv, written);
  else if (kindOnMaster(scope, written) === "file") source = scope.inputs.fileAt(written);
  // Salt only logs that the file is missing.
  if (source === undefined) return new Map();
  const extra = copyData(context ?? null);
  const defaults: ValueMap = new Map([
    ...(copyData(new Map(Object.entries(given))) as ValueMap),
    ...(isMap(extra) ? extra : EMPTY_MAP),
  ]);
  return scope.renderFile(source, {
    renderer: asText(pipe),
    variables: templateVariables(asText(sls), asText(saltenv), written.replace("salt://", "/"), defaults),
    // Such a file imports from the state tree, even when a pillar renders it.
    include: (name) => fileServer(scope, saltenv).file(name),
  });
}

function servedFile(scope: CallScope, environment: PyValue, url: string): SourceFile | undefined {
  const server = fileServer(scope, environment);
  const path = normpath(url.slice("salt://".length));
  return listedKind(server, path) === "file" ? server.file(path) : undefined;
}

/** Text that the template has computed. Its faults are laid to the call, and no line of it is quoted. */
class ComputedSource extends SourceFile {
  private readonly call = currentMeter().spot();

  constructor(text: string) {
    super(currentMeter().spot().source.file, text);
  }

  override position(): ReturnType<SourceFile["position"]> {
    return this.call.source.position(this.call.at);
  }
}

export const TREE_FILES: Definitions<CallScope> = {
  "file.directory_exists(path)": (scope, path) => kindOnMaster(scope, asText(path)) === "folder",
  "file.file_exists(path)": (scope, path) => kindOnMaster(scope, asText(path)) === "file",
  "pillar.file_exists(path, saltenv?)": (scope, path, environment = null) =>
    rootsIn(scope, "pillar_roots", environment).some(
      (root) => kindOnMaster(scope, join(root, asText(path))) === "file",
    ),
  "slsutil.dir_exists(path, saltenv?)": (scope, path, environment = "base") =>
    listedKind(fileServer(scope, environment), asText(path)) === "folder",
  "slsutil.file_exists(path, saltenv?)": (scope, path, environment = "base") =>
    listedKind(fileServer(scope, environment), asText(path)) === "file",
  "slsutil.findup(startpath, filenames, saltenv?)": findUp,
  "slsutil.path_exists(path, saltenv?)": (scope, path, environment = "base") =>
    listedKind(fileServer(scope, environment), asText(path)) !== "missing",
  "slsutil.renderer": { variadic: renderer },
};
