/** What `resolve` and `inventory` print: real values or a failure, unless they are asked to hide. Their errors hide. */

import { type Diagnostic, isError } from "../base/diagnostics/diagnostic.js";
import { contentOf, isReadable } from "../base/values/opacity.js";
import { joinPath } from "../base/values/path.js";
import { isList, type Value, type ValueMap } from "../base/values/value.js";
import type { Attempt, Request, RequestOptions } from "../workspace/request.js";
import type { Workspace } from "../workspace/workspace.js";
import { gapsIn } from "./gaps.js";
import { Hider } from "./hiding/hider.js";
import type { Hiding } from "./hiding/levels.js";
import { findKey, requireKey } from "./key-lookup.js";

export interface PillarRequest {
  /** Without it, values are real and errors hide secrets. `none` shows everything in errors too. */
  readonly hide?: Hiding | undefined;
  readonly merged?: boolean | undefined;
  readonly key?: string | undefined;
}

/** Makes the attempt on whatever is asked about: a node, or some classes alone. */
export type Attempter = (request: Request) => Attempt;

export interface ShownPillar {
  /** It is undefined when there is an error. */
  readonly pillar: ValueMap | undefined;
  readonly diagnostics: readonly Diagnostic[];
}

export interface ShownValue {
  /** It is undefined when there is an error. */
  readonly value: Value | undefined;
  readonly diagnostics: readonly Diagnostic[];
}

export function requestOptionsFor({ hide, merged }: PillarRequest): RequestOptions {
  return { merged, forReport: hide !== undefined && hide !== "none" };
}

export function showPillar(request: Request, hider: Hider, attempt: Attempt): ShownPillar {
  const { node, resolution } = attempt;
  const { forReport } = request.mode;
  const gaps = forReport ? gapsIn(resolution?.hierarchy, request) : [];
  const diagnostics = [...attempt.diagnostics, ...gaps].map((each) => hider.diagnostic(each));
  if (node === undefined || diagnostics.some(isError)) return { pillar: undefined, diagnostics };
  if (!forReport) return { pillar: node.extPillar(), diagnostics };
  // The metadata holds only names, so it stays as it is.
  const metadata = [...node.extPillar()].filter(([key]) => !node.pillars.has(key));
  return { pillar: new Map([...metadata, ...(hider.node(attempt).pillar(node.pillars) as ValueMap)]), diagnostics };
}

/** Whether a node failed only because something in it could not be decrypted. */
export function lacksOnlyKeys({ pillar, diagnostics }: ShownPillar): boolean {
  return pillar === undefined && diagnostics.filter(isError).every(({ code }) => code === "decrypt");
}

/**
 * The real value of one key of a node that cannot be decrypted, where nothing encrypted can have had a say in it.
 * `request` must be for a report, which leaves encrypted values in their places. Throws a `TreeError` for a wrong key.
 */
export function keyWithoutDecrypting(request: Request, attempter: Attempter, key: string): Value | undefined {
  const { id, node, resolution } = attempter(request);
  if (node === undefined || resolution?.hierarchy?.gaps.length !== 0) return undefined;
  const pillar = node.extPillar();
  const { keys, value } = requireKey(pillar, key, id);
  // An encrypted entry may be a repeat, which would move the others.
  const above = keys.map((_, length) => findKey(pillar, joinPath(keys.slice(0, length)))?.value);
  return [value, ...above.filter(isList)].every(isReadable) ? contentOf(value) : undefined;
}

/** One node's pillar, or one key of it. Throws a `TreeError` for a wrong key. */
export function resolvePillar(workspace: Workspace, attempter: Attempter, options: PillarRequest): ShownValue {
  const { hide, merged, key } = options;
  const { id, ...shown } = workspace.read(requestOptionsFor(options), (request) => {
    const hider = new Hider(hide, [request]);
    const attempt = hider.errors(() => attempter(request));
    return { id: attempt.id, ...showPillar(request, hider, attempt) };
  });
  const { pillar, diagnostics } = shown;
  if (key === undefined) return { value: pillar, diagnostics };
  if (pillar !== undefined) return { value: requireKey(pillar, key, id).value, diagnostics };
  if (requestOptionsFor(options).forReport || !lacksOnlyKeys(shown)) return { value: undefined, diagnostics };
  const value = workspace.read({ merged, forReport: true }, (request) => keyWithoutDecrypting(request, attempter, key));
  return { value, diagnostics: value === undefined ? diagnostics : diagnostics.filter((each) => !isError(each)) };
}
