/** The variables of a file template. Unlike an SLS file, it has no `sls` and no `tpldir`. */

import { fault } from "../../base/diagnostics/tree-error.js";
import { isUnknowable } from "../../base/values/opacity.js";
import { isTruthy } from "../../base/values/python.js";
import { isMap, isScalar, type Key, revealed, type Value } from "../../base/values/value.js";
import { type LowChunk, realText } from "../chunks.js";
import { REQUISITES } from "../high-data.js";
import type { MinionView, TemplateVariables } from "../minion-view.js";
import { quoted, textOf } from "../written.js";

/** The arguments that the state system or `file.managed` takes for itself. Any other becomes a variable. */
export const MANAGED_ARGUMENTS: ReadonlySet<Key> = new Set([
  ...REQUISITES,
  ...`require_in watch_in prereq_in onchanges_in onfail_in listen_in use use_in fun check_cmd cmd_opts_exclude failhard
    onlyif unless creates retry order parallel reload_modules reload_grains reload_pillar runas runas_password no_log
    fire_event saltenv umask env __env__ __sls__ __id__
    source source_hash source_hash_name keep_source user group mode attrs template makedirs dir_mode context replace
    defaults backup show_changes create contents tmp_dir tmp_ext contents_pillar contents_grains contents_newline
    contents_delimiter encoding encoding_errors allow_empty follow_symlinks skip_verify selinux win_owner win_perms
    win_deny_perms win_inheritance win_perms_reset verify_ssl use_etag signature source_hash_sig signed_by_any
    signed_by_all keyring gnupghome ignore_ordering ignore_whitespace ignore_comment_characters new_file_diff
    sig_backend`.split(/\s+/),
]);

const RECURSE_ARGUMENTS: ReadonlySet<Key> = new Set(
  "clean file_mode sym_mode include_empty include_pat exclude_pat maxdepth keep_symlinks force_symlinks merge".split(
    " ",
  ),
);

/** Salt's `normalize_mode`: `644` becomes "0644". */
function modeText(mode: Value | undefined): Value {
  if (mode === undefined || textOf(mode)?.toLowerCase() === "keep") return null;
  return isUnknowable(mode)
    ? mode
    : realText(mode)
        .replace("0o", "0")
        .replace(/^["']*0*|["']+$/g, "")
        .padStart(4, "0");
}

/** Builds the variables of one file. Each later call wins over the earlier ones. */
export class Variables implements TemplateVariables {
  readonly variables: Map<Key, Value> = new Map();
  readonly variablePaths: Map<string, (readonly Key[])[]> = new Map();
  /** False where something unknown may have given more variables. */
  isComplete: boolean;

  constructor(
    private readonly chunk: LowChunk,
    private readonly view: MinionView,
  ) {
    this.variables.set("saltenv", chunk.environment);
    this.isComplete = !chunk.declaration.isPartial;
  }

  /** What a `source` sees, and `contents` does not: where it is written, how, and the state's other arguments. */
  addArguments(name: Value, source: Value): this {
    const { chunk, variables } = this;
    const isRecursive = chunk.fun === "recurse";
    variables
      .set("name", name)
      .set("source", source)
      .set("mode", modeText(chunk.value(isRecursive ? "file_mode" : "mode")));
    for (const key of ["user", "group", "attrs"]) variables.set(key, chunk.value(key) ?? null);
    for (const [key, { value, holder }] of chunk.given) {
      if (MANAGED_ARGUMENTS.has(key) || (isRecursive && RECURSE_ARGUMENTS.has(key))) continue;
      this.set(key, value, holder && !isScalar(value) ? this.view.reads.handOn(holder, key) : []);
    }
    return this;
  }

  /** `context` replaces what `defaults` gives, key by key, and merges nothing deeper. Throws a `TreeError`. */
  addContext(): this {
    const { chunk } = this;
    for (const argument of ["defaults", "context"]) {
      const map = chunk.value(argument) ?? null;
      if (isUnknowable(map)) this.isComplete = false;
      else if (isMap(map)) {
        for (const [key, value] of map)
          this.set(revealed(key), value, isScalar(value) ? [] : this.view.reads.handOn(map, key));
      } else if (argument === "context" ? map !== null : isTruthy(map)) {
        const message = `"${argument}" of the state ${quoted(chunk.id)} must be a map`;
        throw fault("invalid-state", message, chunk.positions(argument), 'write "name: value", with no "- "');
      }
    }
    const slspath = textOf(this.variables.get("sls"))?.replaceAll(".", "/");
    for (const [name, separator] of Object.entries({
      slspath: "/",
      slsdotpath: ".",
      slscolonpath: ":",
      sls_path: "_",
    })) {
      if (slspath !== undefined && !this.variables.has(name))
        this.variables.set(name, slspath.replaceAll("/", separator));
    }
    return this;
  }

  private set(key: Key, value: Value, paths: (readonly Key[])[]): void {
    this.variables.set(key, value);
    if (paths.length > 0) this.variablePaths.set(String(key), paths);
    else this.variablePaths.delete(String(key));
  }
}
