import type { ValueMap } from "../base/values/value.js";
import type { RenderedFile } from "../template/sls/renderer.js";
import type { MergeHistory } from "./history.js";
import { SaltMerger } from "./merge.js";
import type { PillarSettings } from "./settings.js";
import type { IncludeOptions, SlsFile } from "./sls-file.js";

/** One rendering of a file, with what it includes. */
export interface MergeStep {
  readonly file: RenderedFile<SlsFile>;
  readonly includes: readonly IncludedStep[];
}

export interface IncludedStep {
  readonly step: MergeStep;
  /** The file was rendered before, and now gives only its own keys. */
  readonly isRepeat: boolean;
  readonly options: IncludeOptions | undefined;
}

/** Merges a minion's files in Salt's order. Throws a `TreeError`. */
export function mergeSteps(steps: readonly MergeStep[], settings: PillarSettings, history?: MergeHistory): ValueMap {
  const merger = new SaltMerger(settings.merging, history);
  const ownKeys = new Map<MergeStep, ValueMap>();

  function nested(data: ValueMap, options: IncludeOptions | undefined): ValueMap {
    if (options === undefined) return data;
    return options.key.reduceRight(
      (inner, key) => merger.nest(key, inner, { holder: options.written, key: "key" }),
      data,
    );
  }

  function withIncludes(step: MergeStep): ValueMap {
    const own = merger.adopt(step.file.data, step.file.content.linked);
    own.delete("include");
    ownKeys.set(step, own);
    let merged: ValueMap = own;
    const beneath: ValueMap[] = [];
    for (const { step: included, isRepeat, options } of step.includes) {
      const data = isRepeat ? ownKeys.get(included) : withIncludes(included);
      if (data === undefined || data.size === 0) continue;
      if (settings.includesOverride) merged = merger.merge(merged, nested(data, options));
      else beneath.push(nested(data, options));
    }
    return [...beneath, merged].reduce((earlier, later) => merger.merge(earlier, later));
  }

  return steps.reduce<ValueMap>((pillar, step) => merger.merge(pillar, withIncludes(step)), new Map());
}
