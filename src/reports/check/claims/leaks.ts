/** Gathers what the trials show, by the line that lets the claim in, and words it. */

import { posix } from "node:path";
import { diagnostic, type Position } from "../../../base/diagnostics/diagnostic.js";
import { describePosition } from "../../../base/diagnostics/render.js";
import { SourceFile } from "../../../base/diagnostics/source.js";
import type { FileData } from "../../../model/hierarchy.js";
import type { Request } from "../../../workspace/request.js";
import type { NodeSecret } from "../../hiding/node-secrets.js";
import type { Finding } from "../../tally.js";
import { visitsOf } from "../../visits.js";
import { type ClaimedKey, describeClaim, type Opening } from "./claim.js";
import type { Trial } from "./trials.js";

const SECRETS_SHOWN = 3;

const CLAIMED = { grains: "a grain", pillar: "a pillar override", opts: "an environment" } as const;

/** All that one opening was shown to give away. */
interface Leak {
  readonly opening: Position;
  readonly first: Pick<Trial, "id" | "claim">;
  /** By their lines. */
  readonly secrets: Map<string, NodeSecret>;
  readonly nodes: Set<string>;
}

export class Leaks {
  private readonly byOpening = new Map<string, Leak>();
  private readonly doubts = new Map<string, Finding>();

  constructor(private readonly request: Request) {}

  /** `openings` are those that the trial's minion reads. */
  add(trial: Trial, openings: readonly Opening[]): void {
    const { id, claim } = trial;
    for (const secret of trial.secrets) {
      const opening = this.culprit(trial, secret, openings);
      const key = describePosition(opening);
      const leak = this.byOpening.get(key) ?? { opening, first: { id, claim }, secrets: new Map(), nodes: new Set() };
      this.byOpening.set(key, leak);
      leak.nodes.add(id);
      const line = secret.position();
      leak.secrets.set(line === undefined ? secret.key : describePosition(line), secret);
    }
    for (const { code, positions } of trial.secrets.length === 0 ? trial.doubts : []) {
      const [position] = positions;
      if (position === undefined || this.doubts.has(position.file)) continue;
      const message = "a minion can reach this line by a claim, and what it would get is not known";
      const help = `${id} reaches it ${this.describe(trial)}, and meets the error ${code} there`;
      this.doubts.set(position.file, { ...diagnostic("note", "not-tried", message, [position], help), nodes: [id] });
    }
  }

  findings(): Finding[] {
    return [...Array.from(this.byOpening.values(), (leak) => this.findingOf(leak)), ...this.doubts.values()];
  }

  /** Of the openings that the claim touches, the last one before the line that brings the secret in. */
  private culprit({ claim, attempt, usualFiles }: Trial, secret: NodeSecret, openings: readonly Opening[]): Position {
    // The entry `salt:master` of the grain `roles` passes a target that reads `roles:salt`, so only the first key counts.
    const isClaimed = ({ about, path }: ClaimedKey): boolean =>
      claim.some((fact) => fact.about === about && fact.path[0] === path[0]);
    const touched = openings.filter(({ subjects }) => subjects.some(isClaimed));
    const candidates = (touched.length > 0 ? touched : openings).map(({ position }) => position);
    const visits = visitsOf(attempt.resolution?.hierarchy);
    const written = secret.position();
    let entry = visits.some(({ file }) => file === written?.file) ? written : this.importOf(written, visits);
    let visit = visits.find(({ file }) => file === entry?.file);
    while (visit !== undefined && !usualFiles.has(visit.file)) {
      entry = visit.via?.positions()[0] ?? entry;
      visit = visit.includedBy;
    }
    const before = candidates.filter(({ file, line }) => file === entry?.file && line <= entry.line);
    return before.sort((one, other) => one.line - other.line).at(-1) ?? (candidates[0] as Position);
  }

  /** The first line that names the file of a secret which a template imported. */
  private importOf(secret: Position | undefined, visits: readonly FileData[]): Position | undefined {
    if (secret === undefined) return undefined;
    for (const { file } of visits) {
      const text = this.request.tree.cache.textOf(file);
      const offset = text.indexOf(posix.basename(secret.file));
      if (offset >= 0) return new SourceFile(file, text).position(offset);
    }
    return secret;
  }

  private describe({ id, claim }: Leak["first"]): string {
    return describeClaim(claim, this.request.givenInputs(id));
  }

  private findingOf({ opening, first, secrets, nodes }: Leak): Finding {
    // What the tree itself calls a secret is surer than what we guess to be one.
    const surestFirst = [...secrets.values()].sort(
      (one, other) => Number(one.kind === "guessed") - Number(other.kind === "guessed"),
    );
    const lines = surestFirst.slice(0, SECRETS_SHOWN).flatMap(({ key, position }) => {
      const line = position();
      return line === undefined ? [] : [{ ...line, label: `the secret "${key}"` }];
    });
    const kinds = new Set(first.claim.map(({ about }) => CLAIMED[about]));
    const [what, it] = secrets.size === 1 ? ["a secret", "it"] : [`${secrets.size} secrets`, "one or more"];
    const message = `a minion can get ${what} by claiming ${[...kinds].join(" and ")}`;
    const help = `${first.id} gets ${it} ${this.describe(first)}. Salt vouches only for the id: ${this.cure(opening)}`;
    const nodesInOrder = [...nodes].sort();
    return { ...diagnostic("warning", "secret-by-grain", message, [opening, ...lines], help), nodes: nodesInOrder };
  }

  private cure({ file }: Position): string {
    if (file.endsWith("top.sls") || file.endsWith("pillarclass.yml"))
      return "target the id, as in 'db*' or 'L@db1,db2'";
    return this.request.tree.kind === "plain" || file.endsWith(".sls")
      ? "test grains.id, or give the file to ids in top.sls"
      : "name the class in the node's file or in node_patterns, or test minion_id";
  }
}
