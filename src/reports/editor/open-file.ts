/** What an open file is to its tree, and where the names in it lead. It lists folders, and renders nothing. */

import { posix } from "node:path";
import type { DocumentRules } from "../../classes/document/rules.js";
import type { FileUse } from "../../jinja/analysis/analysis.js";
import { SETTINGS_FILE } from "../../model/settings.js";
import { Environment, TOP_FILE } from "../../pillar/environment.js";
import { includedNames } from "../../pillar/walk.js";
import { isWithin } from "../../sources/files.js";
import { parseSaltUrl } from "../../states/file-server.js";
import { readOptions } from "../../states/options.js";
import type { TemplateStyle } from "../../template/style.js";
import { hasStates, stateTreeOf } from "../../workspace/highstate.js";
import type { Request } from "../../workspace/request.js";

/** A `class` is a node's file too, since the two are written alike. A `template` is any other file. */
export type FileKind = "settings" | "class" | "pillar" | "pillar top" | "state" | "state top" | "template";

/** In a plain pillar, an SLS file plays the part of a class. */
export interface WrittenName {
  readonly of: "class" | "state";
  readonly written: string;
  /** The environment that the line gives, where it is not the file's own. */
  readonly environment?: string | undefined;
}

export interface NamedFile {
  readonly name: string;
  readonly path: string;
}

/** One folder of the tree, as its settings name it. */
interface TreeFolder {
  readonly folder: string;
  readonly holds: "class" | "pillar" | "state";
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
  const inEnvironments = (environments: readonly Environment[], holds: TreeFolder["holds"]): TreeFolder[] =>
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
  readonly kind: FileKind;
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
    this.kind = this.findKind();
  }

  /** How classes are written, in a tree that has them. */
  get syntax(): DocumentRules | undefined {
    const { tree } = this.request;
    return tree.kind === "classes" ? tree.syntax : undefined;
  }

  get isTemplate(): boolean {
    const { tree } = this.request;
    return this.kind === "class" && tree.kind === "classes" ? tree.settings.jinja : this.kind !== "settings";
  }

  /** How its Jinja is read. It is undefined for a class, whose style is the usual one. */
  get style(): TemplateStyle | undefined {
    const { tree, settings } = this.request;
    if (this.home?.holds === "pillar" && tree.kind === "plain") return tree.settings.slsStyle;
    return this.home?.environment && readOptions(settings.stateOptions).slsStyle;
  }

  /** The class that a file of the tree is, if it is one. */
  classAt(file: string): string | undefined {
    return this.request.tree.classes.all().found.find(({ path }) => path === file)?.name;
  }

  /** The files that a name stands for, which are several if it is a glob. */
  filesNamed(name: WrittenName): NamedFile[] {
    const { tree } = this.request;
    if (this.namesClasses(name) && tree.kind === "classes") {
      const from = name.written.startsWith(".") ? tree.classes.all().found : [];
      const own = from.find(({ path }) => path === this.path);
      return tree.classesNamed(name.written, own).flatMap((each) => tree.classes.find(each).found.slice(0, 1));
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
        : this.environmentsFor({ of: "state", written: "", environment: url.environment || undefined });
    const roots = environments.flatMap(({ folders }) => folders);
    const upward = this.inner.split("/").map((_, up) => posix.join(own, "../".repeat(up)));
    const isBeside = url === undefined && (roots.length === 0 || /^\.\.?\//.test(name));
    const folders = isComputed ? [...upward, ...roots] : isBeside ? [own, "."] : roots;
    const paths = folders.map((folder) => posix.join(folder, url?.path ?? name));
    return paths.find((path) => this.request.tree.cache.file(path).current() !== undefined);
  }

  private findKind(): FileKind {
    const { home, inner, request } = this;
    if (posix.basename(inner) === SETTINGS_FILE) return "settings";
    if (home?.holds === "class") return /\.ya?ml$/.test(inner) ? "class" : "template";
    if (home === undefined || !inner.endsWith(".sls")) return "template";
    if (home.holds === "state")
      return inner === readOptions(request.settings.stateOptions).topFile ? "state top" : "state";
    return inner === (request.tree.kind === "plain" ? request.tree.settings.topFile : TOP_FILE)
      ? "pillar top"
      : "pillar";
  }

  private namesClasses({ of }: WrittenName): boolean {
    return of === "class" && this.home?.holds !== "pillar" && this.request.tree.kind === "classes";
  }

  /** A class does not know its nodes' environment, so its states may be in any. */
  private environmentsFor({ of, environment }: WrittenName): Environment[] {
    const all = of === "state" ? stateEnvironments(this.request) : pillarEnvironments(this.request);
    const isOwnKind = this.home?.holds === (of === "state" ? "state" : "pillar");
    const wanted = environment ?? (isOwnKind ? this.home?.environment?.name : undefined);
    const named = all.filter(({ name }) => name === wanted);
    return named.length > 0 ? named : all;
  }

  private slsNames({ written }: WrittenName, environment: Environment): readonly string[] {
    const own = this.home?.environment?.at(this.path);
    if (own && this.kind === "pillar") return includedNames(written, own.name, own, environment);
    const [, dots = "", rest = ""] = /^(\.*)(.*)$/s.exec(written) ?? [];
    const levels = dots === "" ? [] : this.inner.split("/").slice(0, -dots.length);
    return environment.matching([...levels, rest].join("."));
  }
}
