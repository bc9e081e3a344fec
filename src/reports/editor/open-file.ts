/** What an open file is to its tree, and where the names in it lead. It lists folders, and renders nothing. */

import { posix } from "node:path";
import { SourceFile } from "../../base/diagnostics/source.js";
import type { FileUse } from "../../jinja/analysis/analysis.js";
import { Environment, TOP_FILE } from "../../pillar/environment.js";
import { includedNames } from "../../pillar/walk.js";
import { isWithin } from "../../sources/files.js";
import { parseSaltUrl } from "../../states/file-server.js";
import { readOptions } from "../../states/options.js";
import { hasStates, stateTreeOf } from "../../workspace/highstate.js";
import type { Request } from "../../workspace/request.js";
import type { WrittenName } from "../written/names.js";
import { type FileKind, type FolderKind, kindOfFile, WrittenFile } from "../written/written-file.js";

export interface NamedFile {
  readonly name: string;
  readonly path: string;
}

/** One folder of the tree, as its settings name it. */
interface TreeFolder {
  readonly folder: string;
  readonly holds: FolderKind;
  readonly environment?: Environment;
}

function stateEnvironments(request: Request): Environment[] {
  const server = hasStates(request) ? stateTreeOf(request).server : undefined;
  return server?.names.flatMap((name) => server.environment(name) ?? []) ?? [];
}

function pillarEnvironments({ tree }: Request): Environment[] {
  if (tree.kind === "plain") return [...tree.roots.environments().byName.values()];
  const { hostPillar } = tree.settings;
  return hostPillar === undefined ? [] : [new Environment("base", [hostPillar], tree.cache)];
}

function foldersOf(request: Request): TreeFolder[] {
  const inEnvironments = (environments: readonly Environment[], holds: FolderKind): TreeFolder[] =>
    environments.flatMap((environment) => environment.folders.map((folder) => ({ folder, holds, environment })));
  return [
    ...(request.tree.kind === "classes" ? request.tree.folders : []).map((folder) => ({
      folder,
      holds: "class" as const,
    })),
    ...inEnvironments(pillarEnvironments(request), "pillar"),
    ...inEnvironments(stateEnvironments(request), "state"),
  ];
}

export class OpenFile {
  private readonly kind: FileKind;
  /** As positions name it. */
  readonly path: string;
  /** The innermost of the tree's folders that it lies in, if there is one. */
  readonly home: TreeFolder | undefined;
  /** From that folder. */
  private readonly inner: string;

  /** `absolute` is the file's path on the disk. Throws a `TreeError`. */
  constructor(
    private readonly request: Request,
    absolute: string,
  ) {
    const { root } = request.tree.cache.files;
    const onDisk = ({ folder }: TreeFolder): string => posix.resolve(root, folder);
    const around = foldersOf(request).filter((folder) => isWithin(absolute, onDisk(folder)));
    [this.home] = around.sort((one, other) => onDisk(other).length - onDisk(one).length);
    this.inner = posix.relative(this.home ? onDisk(this.home) : root, absolute);
    this.path = posix.join(this.home?.folder ?? ".", this.inner);
    this.kind = kindOfFile(request.tree, this.path, this.home?.holds, this.inner === this.topFile());
  }

  /** `text` has `\n` for each line ending. */
  written(text: string): WrittenFile {
    return new WrittenFile(new SourceFile(this.path, text), this.kind, this.request.tree);
  }

  /** The class that a file of the tree is, if it is one. */
  classAt(file: string): string | undefined {
    return this.request.tree.classes.all().found.find(({ path }) => path === file)?.name;
  }

  /** The files that a name stands for, which are several if it is a glob. */
  filesNamed(name: WrittenName): NamedFile[] {
    const { tree } = this.request;
    if (this.namesClasses(name) && tree.kind === "classes") {
      const from = name.text.startsWith(".") ? tree.classes.all().found : [];
      const own = from.find(({ path }) => path === this.path);
      return tree.classesNamed(name.text, own).flatMap((each) => tree.classes.find(each).found.slice(0, 1));
    }
    const files = this.environmentsFor(name).flatMap((environment) =>
      this.slsNames(name, environment).flatMap((each) => environment.find(each) ?? []),
    );
    return [...new Map(files.map(({ name, source }) => [source.file, { name, path: source.file }])).values()];
  }

  /** Every name that could stand where this one does. */
  choicesFor(name: WrittenName): NamedFile[] {
    const files = this.namesClasses(name)
      ? this.request.tree.classes.all().found
      : this.environmentsFor(name).flatMap((environment) =>
          environment.all().found.filter(({ name }) => name !== "top"),
        );
    return [...new Map(files.filter(({ path }) => path !== this.path).map((file) => [file.name, file])).values()];
  }

  /**
   * The file that a template's tag or a `salt://` URL names. Of a computed name only the end is known, and since its
   * start is nearly always `tpldir`, it is looked for from this file's folder upward.
   */
  fileUsed({ name, isComputed }: Pick<FileUse, "name" | "isComputed">): string | undefined {
    const own = posix.dirname(this.path);
    const url = parseSaltUrl(name, "");
    const environments =
      url === undefined
        ? [this.home?.environment ?? []].flat()
        : this.environmentsFor({ of: "state", environment: url.environment || undefined });
    const roots = environments.flatMap(({ folders }) => folders);
    const upward = this.inner.split("/").map((_, up) => posix.join(own, "../".repeat(up)));
    const isBeside = url === undefined && (roots.length === 0 || /^\.\.?\//.test(name));
    const folders = isComputed ? [...upward, ...roots] : isBeside ? [own, "."] : roots;
    const paths = folders.map((folder) => posix.join(folder, url?.path ?? name));
    return paths.find((path) => this.request.tree.cache.file(path).current() !== undefined);
  }

  private topFile(): string {
    const { tree, settings } = this.request;
    if (this.home?.holds === "state") return readOptions(settings.stateOptions).topFile;
    return tree.kind === "plain" ? tree.settings.topFile : TOP_FILE;
  }

  private namesClasses({ of }: WrittenName): boolean {
    return of === "class" && this.home?.holds !== "pillar" && this.request.tree.kind === "classes";
  }

  /** A class does not know its nodes' environment, so its states may be in any. */
  private environmentsFor({ of, environment }: Pick<WrittenName, "of" | "environment">): Environment[] {
    const all = of === "state" ? stateEnvironments(this.request) : pillarEnvironments(this.request);
    const isOwnKind = this.home?.holds === (of === "state" ? "state" : "pillar");
    const wanted = environment ?? (isOwnKind ? this.home?.environment?.name : undefined);
    const named = all.filter(({ name }) => name === wanted);
    return named.length > 0 ? named : all;
  }

  private slsNames({ text }: WrittenName, environment: Environment): readonly string[] {
    const own = this.home?.environment?.at(this.path);
    if (own && this.kind === "pillar") return includedNames(text, own.name, own, environment);
    const [, dots = "", rest = ""] = /^(\.*)(.*)$/s.exec(text) ?? [];
    const levels = dots === "" ? [] : this.inner.split("/").slice(0, -dots.length);
    return environment.matching([...levels, rest].join("."));
  }
}
