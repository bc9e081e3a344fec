import { type Diagnostic, isError } from "../base/diagnostics/diagnostic.js";
import { diagnosticsOf } from "../base/diagnostics/tree-error.js";
import type { Value, ValueMap } from "../base/values/value.js";
import { Fleet } from "../workspace/fleet.js";
import type { Attempt, Request } from "../workspace/request.js";
import type { Workspace } from "../workspace/workspace.js";
import { Hider } from "./hiding/hider.js";
import { findKey, keyNotFound } from "./key-lookup.js";
import {
  keyWithoutDecrypting,
  lacksOnlyKeys,
  type PillarRequest,
  requestOptionsFor,
  type ShownValue,
  showPillar,
} from "./pillars.js";
import { Selector } from "./selection.js";
import { type SurveyOptions, unlistedMinions } from "./survey.js";

/** One node's pillar or key. An entry with no value may still have something to report. */
export interface InventoryEntry extends ShownValue {
  readonly id: string;
}

export interface InventoryTotals {
  readonly total: number;
  readonly failed: readonly string[];
  readonly withoutKey: readonly string[];
  readonly diagnostics: readonly Diagnostic[];
}

/** Every selected node's pillar, one at a time. It cannot run again, so it fails if the tree changes under it. */
export class InventoryReport {
  private readonly request: Request;
  private readonly hider: Hider;
  private readonly selector: Selector;
  /** The same tree as a report sees it, for the key of a node that cannot be decrypted. */
  private readonly spare: Workspace | undefined;
  private spareRequest: Request | undefined;
  private readonly failed: string[] = [];
  private readonly withoutKey: string[] = [];
  private lastWithoutKey: ValueMap | undefined;
  private total = 0;

  /** Throws a `TreeError`. */
  constructor(
    private readonly workspace: Workspace,
    private readonly options: SurveyOptions & PillarRequest,
  ) {
    const mode = requestOptionsFor(options);
    this.spare = options.key === undefined || mode.forReport ? undefined : workspace.at({});
    this.request = workspace.request(mode);
    this.hider = new Hider(options.hide, [this.request]);
    this.selector = new Selector(this.request, options.selection);
  }

  /** Throws a `TreeError` when the glob matches nothing. */
  *entries(): Generator<InventoryEntry> {
    const { request, options } = this;
    const absences = unlistedMinions(request);
    const onAbsent = (absence: Diagnostic): number => absences.push(absence);
    const { progress, selection } = options;
    const fleet = new Fleet(request, { glob: selection?.glob, progress, onAbsent }).requireListed();
    yield { id: "", value: undefined, diagnostics: fleet.faults };
    for (const attempt of fleet.attempts()) if (this.selector.admits(attempt)) yield this.entryOf(attempt);
    yield { id: "", value: undefined, diagnostics: absences };
  }

  /** Throws a `TreeError` if the tree has changed. A key that no node has is misspelt, and so an error. */
  end(): InventoryTotals {
    const { total, failed, withoutKey, lastWithoutKey } = this;
    this.workspace.end();
    if (this.spareRequest !== undefined) this.spare?.end();
    const isMisspelt = lastWithoutKey !== undefined && failed.length + withoutKey.length === total;
    const missing = isMisspelt ? [keyNotFound(lastWithoutKey, this.options.key ?? "", withoutKey.at(-1) ?? "")] : [];
    return {
      total,
      failed,
      withoutKey,
      diagnostics: [...(failed.length > 0 ? [] : this.selector.doubts()), ...missing],
    };
  }

  private entryOf(attempt: Attempt): InventoryEntry {
    const { id } = attempt;
    const { key } = this.options;
    const shown = showPillar(this.request, this.hider, attempt);
    const { pillar, diagnostics } = shown;
    this.total++;
    if (pillar === undefined) {
      const value = key !== undefined && lacksOnlyKeys(shown) ? this.withoutDecrypting(id, key) : undefined;
      if (value !== undefined) return { id, value, diagnostics: diagnostics.filter((each) => !isError(each)) };
      this.failed.push(id);
      return { id, value: undefined, diagnostics };
    }
    const value = key === undefined ? pillar : findKey(pillar, key)?.value;
    if (value === undefined) {
      this.withoutKey.push(id);
      this.lastWithoutKey = pillar;
    }
    return { id, value, diagnostics };
  }

  /** A node that cannot be decrypted cannot be judged by a selection either, so it stays a failure under one. */
  private withoutDecrypting(id: string, key: string): Value | undefined {
    if (this.spare === undefined || this.selector.needsNodes) return undefined;
    this.spareRequest ??= this.spare.request({ merged: this.options.merged, forReport: true });
    try {
      return keyWithoutDecrypting(this.spareRequest, (request) => request.attempt(id), key);
    } catch (error) {
      diagnosticsOf(error);
      return undefined;
    }
  }
}
