import type { Diagnostic } from "../../../diagnostics/diagnostic.js";
import { fault } from "../../../diagnostics/tree-error.js";
import type { Request } from "../../../engine/request.js";
import type { InputsOf } from "../../../inspect/select.js";
import { equal, fingerprint } from "../../../values/equality.js";
import { keyIn } from "../../../values/keys.js";
import { joinPath } from "../../../values/path.js";
import { EMPTY_MAP, isMap, type Key, type Value } from "../../../values/value.js";
import { parseMessage, unpack, WireWriter } from "../wire.js";
import { runTool } from "./salt-python.js";

/** One change, with every node that it hits. A side that lacks the key is undefined. */
export interface Difference {
  readonly key: string;
  readonly salt: Value | undefined;
  readonly pillarclass: Value | undefined;
  readonly nodes: string[];
}

/** A node that one side, or both, cannot resolve. */
export interface Failure {
  readonly node: string;
  readonly salt: string | undefined;
  readonly pillarclass: readonly Diagnostic[] | undefined;
}

export interface Comparison {
  readonly saltVersion: string;
  readonly same: number;
  readonly total: number;
  readonly differences: readonly Difference[];
  readonly failures: readonly Failure[];
}

export interface ComparisonTask {
  readonly python: string;
  readonly root: string;
  readonly request: Request;
  readonly ids: readonly string[];
  readonly inputsOf: InputsOf;
  readonly onProgress: (done: number) => void;
}

type Change = Omit<Difference, "nodes">;

function* changes(salt: Value | undefined, ours: Value | undefined, path: readonly Key[]): Generator<Change> {
  if (isMap(salt) && isMap(ours)) {
    for (const [key, value] of salt) yield* changes(value, ours.get(keyIn(ours, key)), [...path, key]);
    for (const [key, value] of ours) if (!salt.has(keyIn(salt, key))) yield* changes(undefined, value, [...path, key]);
  } else if (salt === undefined || ours === undefined || !equal(salt, ours)) {
    yield { key: joinPath(path), salt, pillarclass: ours };
  }
}

function toolInput({ root, ids, inputsOf }: ComparisonTask): string {
  const nodes = ids.map((id) => {
    const { grains, pillar } = inputsOf(id);
    return new Map<Key, Value>(
      Object.entries({ id, grains: grains?.all() ?? EMPTY_MAP, pillar: pillar?.all() ?? EMPTY_MAP }),
    );
  });
  return new WireWriter().write(new Map<Key, Value>(Object.entries({ root, nodes })));
}

/** Resolves each node with the installed Salt's SaltClass, and here. Throws a `TreeError` if Salt cannot be run. */
export async function compareWithSalt(task: ComparisonTask): Promise<Comparison> {
  const { request, ids } = task;
  const { dialect, classesDirs, nodesDir } = request.settings;
  if (dialect !== "saltclass" || classesDirs.join() !== "classes" || nodesDir !== "nodes") {
    throw fault("invalid-config", "SaltClass reads only the saltclass dialect, from classes/ and nodes/", []);
  }
  const differences = new Map<string, Difference>();
  const failures: Failure[] = [];
  let [saltVersion, done, same] = ["", 0, 0];
  for await (const line of runTool(task.python, "compare", toolInput(task))) {
    const { salt: version, value, error } = parseMessage(line);
    if (typeof version === "string") {
      saltVersion = version;
      continue;
    }
    const id = ids[done++] ?? "";
    task.onProgress(done);
    const { node, diagnostics } = request.attempt(id, task.inputsOf(id));
    if (node === undefined || typeof error === "string") {
      const salt = typeof error === "string" ? error : undefined;
      failures.push({ node: id, salt, pillarclass: node === undefined ? diagnostics : undefined });
      continue;
    }
    const found = [...changes(unpack(value), node.extPillar(), [])];
    if (found.length === 0) same++;
    for (const change of found) {
      const sides = [change.salt, change.pillarclass].map((side) => (side === undefined ? [] : [side]));
      const identity = fingerprint([change.key, ...sides]);
      const difference = differences.get(identity) ?? { ...change, nodes: [] };
      difference.nodes.push(id);
      differences.set(identity, difference);
    }
  }
  const widestFirst = [...differences.values()].sort((left, right) => right.nodes.length - left.nodes.length);
  return { saltVersion, same, total: ids.length, differences: widestFirst, failures };
}
