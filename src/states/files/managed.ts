/** The files that a minion's states would write or fetch, with their text. */

import { posix } from "node:path";
import type { Diagnostic } from "../../base/diagnostics/diagnostic.js";
import { withoutNames } from "../../base/diagnostics/secret-tag.js";
import { SourceFile } from "../../base/diagnostics/source.js";
import { didYouMean } from "../../base/diagnostics/suggest.js";
import { fault, type TreeError } from "../../base/diagnostics/tree-error.js";
import { isUnknowable } from "../../base/values/opacity.js";
import { isTruthy } from "../../base/values/python.js";
import { isList, isMap, type Key, Opaque, revealed, type Scalar, type Value } from "../../base/values/value.js";
import { type LowChunk, realText } from "../chunks.js";
import { LEAVES_TREE, parseSaltUrl, type SaltUrl } from "../file-server.js";
import type { FileContent, ManagedFile, MarkedText } from "../highstate.js";
import type { MinionView } from "../minion-view.js";
import { quoted, textOf } from "../written.js";
import { CONTENT_ARGUMENTS, contentsOf } from "./contents.js";
import { recursedFiles } from "./recurse.js";
import { Variables } from "./variables.js";

const OTHER_TEMPLATES = ["mako", "wempy", "py", "cheetah", "genshi"];

/** For these, the name is the URL when there is no `source`. */
const NAMED_BY_URL = ["cmd.script", "cmd.wait_script", "cron.file"];

function unknown(reason: string): FileContent {
  return { kind: "unknown", reason };
}

/** In a list of sources, an entry may be a map from the URL to its hash. */
function sourcesIn(written: Value): Value[] {
  return (isList(written) ? written : [written]).map((each) => (isMap(each) ? ([...each.keys()][0] ?? null) : each));
}

/** `text`, as secret as the value that it was built from. */
function builtFrom(value: Value, text: string): Scalar {
  return value instanceof Opaque ? new Opaque(value.reason, text) : text;
}

class FileFinder {
  readonly files: ManagedFile[] = [];
  /** What `file.accumulated` has gathered so far, by the file's path. */
  private readonly accumulators = new Map<string, Map<Key, Value[]>>();

  constructor(
    private readonly view: MinionView,
    private readonly onlyPath: string | undefined,
  ) {}

  /** Throws a `TreeError`. */
  add(chunk: LowChunk): void {
    const fun = `${chunk.module}.${chunk.fun}`;
    const name = realText(chunk.name);
    const choosing = [
      ...sourcesIn(chunk.value("source") ?? []),
      chunk.value("template"),
      chunk.value("contents_pillar"),
    ];
    if (chunk.module === "file") choosing.push(chunk.name, chunk.value("context"), chunk.value("defaults"));
    this.view.faults.mayReadMore ||= choosing.some(isUnknowable);
    if (fun === "file.accumulated") this.accumulate(chunk);
    else if (fun === "file.managed") {
      if (name === (this.onlyPath ?? name)) this.addManaged(chunk);
    } else if (fun === "file.recurse") {
      if (this.onlyPath?.startsWith(posix.join(name, "/")) ?? true) this.addRecursed(chunk);
    } else if (this.onlyPath === undefined) this.addFetched(chunk, fun);
  }

  private accumulate(chunk: LowChunk): void {
    const [path, text] = [realText(chunk.value("filename") ?? ""), chunk.value("text") ?? []];
    const byName = this.accumulators.get(path) ?? new Map<Key, Value[]>();
    const texts = [...(byName.get(realText(chunk.name)) ?? []), ...(isList(text) ? text : [text])];
    this.accumulators.set(path, new Map(byName).set(realText(chunk.name), [...new Set(texts)]));
  }

  private addManaged(chunk: LowChunk): void {
    const path = builtFrom(chunk.name, realText(chunk.name));
    const source = chunk.value("source") ?? null;
    const [argument, another] = [
      ...(isTruthy(source) ? ["source"] : []),
      ...CONTENT_ARGUMENTS.filter((name) => chunk.value(name) !== undefined),
    ];
    const isCertain = !chunk.declaration.isPartial && !isUnknowable(source);
    if (another !== undefined && isCertain && !isUnknowable(chunk.value(another))) {
      const message = `the state ${quoted(chunk.id)} has both "${argument}" and "${another}"`;
      throw fault("invalid-state", message, chunk.positions(another), "a file takes its text from only one");
    }
    if (argument === "source") this.addFirstSource(chunk, path, source);
    else if (argument !== undefined) {
      const text = contentsOf(chunk, argument, this.view);
      if (text !== undefined)
        this.files.push({ path, chunk, source: undefined, content: this.inline(chunk, argument, text) });
    }
  }

  /** Salt takes the first source that exists, and only the minion can tell whether one outside the file roots does. */
  private addFirstSource(chunk: LowChunk, path: Scalar, written: Value): void {
    const sources = sourcesIn(written);
    for (const source of sources) {
      const url = parseSaltUrl(textOf(source) ?? "", chunk.environment);
      if (url === undefined) {
        this.files.push({
          path,
          chunk,
          source: undefined,
          content: unknown("its source is not known to be in the file roots"),
        });
        return;
      }
      if (this.addFile(chunk, path, source, url)) return;
    }
    this.reportMissing(chunk, sources);
  }

  private addRecursed(chunk: LowChunk): void {
    const written = chunk.value("source") ?? [];
    const sources = sourcesIn(written);
    if (sources.some(isUnknowable) || isUnknowable(chunk.name)) return;
    const refuse = (argument: string, problem: string, help?: string): TreeError =>
      fault("invalid-state", `the state ${quoted(chunk.id)} ${problem}`, chunk.positions(argument), help);
    if (chunk.given.has("mode")) throw refuse("mode", 'gives file.recurse a "mode"', "write file_mode or dir_mode");
    const urls = sources.flatMap(
      (source) => parseSaltUrl(realText(source).replace(/\/+$/, ""), chunk.environment) ?? [],
    );
    if (urls.length < sources.length || sources.length === 0) {
      if (chunk.declaration.isPartial) return;
      throw refuse("source", "must give file.recurse a salt:// source");
    }
    const folders = urls.filter((url) => this.view.server.list(url).folders.length > 0);
    if (folders.length === 0) this.reportMissing(chunk, sources);
    for (const [relative, url] of recursedFiles(chunk, folders, this.view.server)) {
      const path = posix.join(realText(chunk.name), relative);
      const source = `salt://${url.path}?saltenv=${url.environment}`;
      if (path === (this.onlyPath ?? path)) this.addFile(chunk, builtFrom(chunk.name, path), source, url);
    }
  }

  /** A source of any other state must exist too, and a change to it is a change to what the state does. */
  private addFetched(chunk: LowChunk, fun: string): void {
    const written = chunk.value("source") ?? (NAMED_BY_URL.includes(fun) ? chunk.name : []);
    const sources = sourcesIn(written);
    for (const source of sources) {
      const url = parseSaltUrl(textOf(source) ?? "", chunk.environment);
      if (url === undefined || this.addFile(chunk, builtFrom(source, realText(source)), source, url)) return;
      if (this.view.server.list(url).folders.length > 0) return;
    }
    if (sources.length > 0) this.reportMissing(chunk, sources);
  }

  /** Gives false if there is no such file. */
  private addFile(chunk: LowChunk, path: Scalar, written: Value, url: SaltUrl): boolean {
    const { server } = this.view;
    const source = server.locate(url);
    if (source === undefined) return false;
    const state = server.cache.file(source).current();
    // Salt writes a file that is not text as it is, whatever `template` says.
    if (!isTruthy(chunk.value("template") ?? false) || !(state instanceof SourceFile)) {
      this.files.push({
        path,
        chunk,
        source,
        // `check` needs only to know that the file is there.
        get content(): FileContent {
          return server.contentOf(source, url.environment);
        },
      });
      return true;
    }
    const content = this.unrendered(chunk) ?? (server.leavesTree(source, url.environment) ? LEAVES_TREE : undefined);
    this.files.push({ path, chunk, source, content: content ?? this.renderSource(chunk, state, path, written) });
    return true;
  }

  private renderSource(chunk: LowChunk, source: SourceFile, path: Scalar, url: Value): FileContent {
    const isWritten = chunk.module === "file" && (chunk.fun === "managed" || chunk.fun === "recurse");
    const variables = new Variables(chunk, this.view).addArguments(isWritten ? path : chunk.name, url).addContext();
    const accumulated = this.accumulators.get(realText(path));
    if (accumulated !== undefined) variables.variables.set("accumulator", accumulated);
    // Other states give their templates variables of their own.
    variables.isComplete &&= isWritten;
    return this.render(chunk, source, variables, (diagnostic) => diagnostic);
  }

  /** `contents` is a template too, if the state says so. Its faults are laid to the argument's line. */
  private inline(chunk: LowChunk, argument: string, { text, spans }: MarkedText): FileContent {
    const isTemplate = isTruthy(chunk.value("template") ?? false);
    const unrendered = isTemplate ? this.unrendered(chunk) : undefined;
    if (unrendered !== undefined || !isTemplate || !/\{[{%#]/.test(text))
      return unrendered ?? { kind: "text", text, spans };
    if (spans.some(({ opacity }) => opacity === "unknown")) return unknown("a part of its template is unknown");
    const source = this.view.loaders.inlineSource(text);
    const isSecret = spans.length > 0;
    const place = ({ help, ...diagnostic }: Diagnostic): Diagnostic => ({
      ...diagnostic,
      ...(isSecret ? { message: withoutNames(diagnostic.message) } : help === undefined ? {} : { help }),
      positions: diagnostic.positions.flatMap((each) => (each.file === source.file ? chunk.positions(argument) : each)),
    });
    const content = this.render(chunk, source, new Variables(chunk, this.view).addContext(), place);
    if (!isSecret || content.kind !== "text") return content;
    return { ...content, spans: [{ start: 0, end: content.text.length, opacity: "secret" }] };
  }

  private render(
    chunk: LowChunk,
    source: SourceFile,
    variables: Variables,
    place: (each: Diagnostic) => Diagnostic,
  ): FileContent {
    const { server, faults } = this.view;
    const environment = server.environment(chunk.environment);
    if (environment === undefined) return unknown("its environment is not in file_roots");
    const loaded = this.view.renderText(source, environment, variables);
    for (const gap of loaded.unanswered) faults.addGap(place(gap));
    for (const diagnostic of loaded.diagnostics) {
      if (variables.isComplete || diagnostic.code === "pillar-key-not-found") faults.add(place(diagnostic));
    }
    return loaded.content ?? unknown("its template does not render");
  }

  /** What stands for a file whose template is not Jinja. Throws a `TreeError` if Salt has no such language either. */
  private unrendered(chunk: LowChunk): FileContent | undefined {
    const language = revealed(chunk.value("template") ?? null);
    if (language === "jinja") return undefined;
    if (isUnknowable(language)) return unknown("its template language is unknown");
    const positions = chunk.positions("template");
    if (typeof language !== "string" || !OTHER_TEMPLATES.includes(language)) {
      const message = `the state ${quoted(chunk.id)} names a template language that Salt does not have`;
      throw fault("invalid-state", message, positions, 'write "template: jinja"');
    }
    const refusal = fault("unsupported", `the template language "${language}" is not supported`, positions);
    if (!this.view.isForReport) throw refusal;
    for (const gap of refusal.diagnostics) this.view.faults.addGap(gap);
    return unknown(`its template is in ${language}`);
  }

  private reportMissing(chunk: LowChunk, sources: readonly Value[]): void {
    const { server, faults, minion } = this.view;
    // A default may have stood in for a key that we could not know.
    if (minion.isPillarPartial && chunk.declaration.isPartial) return;
    const [last = null] = sources.slice(-1);
    const url = typeof last === "string" ? parseSaltUrl(last, chunk.environment) : undefined;
    const served = url && server.list({ ...url, path: url.path.includes("/") ? (url.path.split("/")[0] ?? "") : "" });
    const near = url && served && didYouMean(url.path, chunk.fun === "recurse" ? served.folders : served.files);
    const subject =
      sources.length === 1 ? `the source ${quoted(last)} is not` : `none of the ${sources.length} sources is`;
    const argument = chunk.given.has("source") ? "source" : undefined;
    faults.error("source-not-found", `${subject} in the file roots`, chunk.positions(argument), near);
  }
}

/** In running order. With `onlyPath`, only the files that are written there. */
export function managedFiles(
  chunks: readonly LowChunk[],
  view: MinionView,
  onlyPath: string | undefined,
): ManagedFile[] {
  const finder = new FileFinder(view, onlyPath);
  for (const chunk of chunks) view.faults.guard(() => finder.add(chunk));
  return finder.files;
}
