/** Resolves a minion with a claim, and tells what that gives it which it lacks today. */

import type { Code } from "../../../base/diagnostics/codes.js";
import { type Diagnostic, faultKey } from "../../../base/diagnostics/diagnostic.js";
import { equal } from "../../../base/values/equality.js";
import { scalarsIn } from "../../../base/values/opacity.js";
import { joinPath, splitPath, valueAt } from "../../../base/values/path.js";
import { pythonStr } from "../../../base/values/python.js";
import type { Value } from "../../../base/values/value.js";
import type { NodeInputs } from "../../../model/resolution.js";
import type { Attempt, Request } from "../../../workspace/request.js";
import type { Hider } from "../../hiding/hider.js";
import type { NodeSecret } from "../../hiding/node-secrets.js";
import { visitsOf } from "../../visits.js";
import { type ClaimSet, withClaim } from "./claim.js";

/** A minion that lies about one grain can add any other that a template misses. */
const FOR_WANT_OF_A_GRAIN: readonly Code[] = ["template", "undefined-variable"];

/** What a minion has today. */
interface Baseline {
  readonly inputs: NodeInputs;
  readonly identities: ReadonlySet<string>;
  readonly keys: ReadonlySet<string>;
  readonly files: ReadonlySet<string>;
  readonly gaps: ReadonlySet<string>;
}

export interface Trial {
  readonly id: string;
  readonly claim: ClaimSet;
  readonly attempt: Attempt;
  /** The files that the minion reads without the claim. */
  readonly usualFiles: ReadonlySet<string>;
  /** Those that only the claim gives. With any, the trial is a proof. */
  readonly secrets: readonly NodeSecret[];
  /** Why some of what the claim gives could not be seen. */
  readonly doubts: readonly Diagnostic[];
}

/** The claim itself may come back under a secret's name, or inside a URL whose password the minion has anyway. */
function isEcho({ key, identity }: NodeSecret, claim: ClaimSet, today: Baseline): boolean {
  const text = identity.toLowerCase();
  return claim.some(
    ({ about, path, value }) =>
      (about === "pillar" && `${key}:`.startsWith(`${joinPath(path)}:`)) ||
      (value === undefined ? [] : scalarsIn(value))
        .map((scalar) => pythonStr(scalar).toLowerCase())
        .some((claimed) => text === claimed || (today.keys.has(key) && text.includes(claimed))),
  );
}

export class Trials {
  /** How many times a minion has been resolved. */
  spent = 0;
  private readonly baselines = new Map<string, Baseline>();

  /** `isBorrowed` tells whether a claim is true of some minion of the fleet. */
  constructor(
    private readonly request: Request,
    private readonly hider: Hider,
    private readonly isBorrowed: (claim: ClaimSet) => boolean,
  ) {}

  run(id: string, claim: ClaimSet): Trial {
    const today = this.baselineOf(id);
    const attempt = this.resolve(id, withClaim(this.request.givenInputs(id), claim, today.inputs.pillar));
    const trial = { id, claim, attempt, usualFiles: today.files };
    const shown = this.hider.node(attempt);
    const secrets = (attempt.node === undefined ? this.besideErrors(attempt, today) : shown.secrets()).filter(
      (secret) =>
        !today.identities.has(secret.identity) && !isEcho(secret, claim, today) && !this.isMadeUp(secret, claim, today),
    );
    const doubts = [
      ...(attempt.resolution?.hierarchy?.gaps ?? []).filter((gap) => !today.gaps.has(faultKey(gap))),
      ...attempt.diagnostics.filter(
        ({ code, positions: [at] }) => FOR_WANT_OF_A_GRAIN.includes(code) && at && !today.files.has(at.file),
      ),
    ];
    // A grain that must hold a password is a lock, and not an opening. To report the claim would print that password.
    const needsSecret = (): boolean =>
      claim.some(({ value }) => value !== undefined && !equal(shown.data(value), value));
    const isEmpty = secrets.length + doubts.length === 0 || needsSecret();
    return isEmpty ? { ...trial, secrets: [], doubts: [] } : { ...trial, secrets, doubts };
  }

  /** A claim may hold many facts, of which few matter. Each of the proof's secrets is in one of the short proofs. */
  shortened(proof: Trial): Trial[] {
    if (proof.secrets.length === 0) return [];
    const wanted = new Set(proof.secrets.map(({ identity }) => identity));
    const shortest = proof.claim.reduce((best: Trial, fact) => {
      const fewer = best.claim.filter((other) => other !== fact);
      const trial = fewer.length > 0 ? this.run(best.id, fewer) : best;
      return trial.secrets.some(({ identity }) => wanted.has(identity)) ? trial : best;
    }, proof);
    for (const { identity } of shortest.secrets) wanted.delete(identity);
    const secrets = proof.secrets.filter(({ identity }) => wanted.has(identity));
    return [shortest, ...this.shortened({ ...proof, secrets })];
  }

  /** Where one SLS file fails, Salt still sends the minion what the others set, beside the key `_errors`. */
  private besideErrors({ resolution }: Attempt, today: Baseline): NodeSecret[] {
    const hierarchy = resolution?.hierarchy;
    const { visits = [] } = (this.request.tree.kind === "plain" ? hierarchy : hierarchy?.hostPillar) ?? {};
    return visits.flatMap((visit, index) => {
      const isOverridden = ({ key }: NodeSecret): boolean =>
        visits
          .slice(index + 1)
          .some(({ pillars }) => valueAt((pillars ?? null) as Value, splitPath(key)) !== undefined);
      const written = today.files.has(visit.file) ? [] : this.hider.secretsWrittenIn(visit);
      return written.filter((secret) => !isOverridden(secret));
    });
  }

  /** A password that a template derives from a grain guards nothing, unless the grain is a real minion's. */
  private isMadeUp(secret: NodeSecret, claim: ClaimSet, today: Baseline): boolean {
    if (!today.keys.has(secret.key) || secret.keeping() !== "computed" || this.isBorrowed(claim)) return false;
    const { cache } = this.request.tree;
    return !cache.reads.checked.some(({ path }) => cache.textOf(path).includes(secret.identity));
  }

  private resolve(id: string, inputs?: NodeInputs): Attempt {
    this.spent++;
    return this.request.attempt(id, inputs);
  }

  private baselineOf(id: string): Baseline {
    let baseline = this.baselines.get(id);
    if (baseline === undefined) {
      const attempt = this.resolve(id);
      const hierarchy = attempt.resolution?.hierarchy;
      const secrets = this.hider.node(attempt).secrets();
      baseline = {
        inputs: attempt.inputs,
        identities: new Set(secrets.map(({ identity }) => identity)),
        keys: new Set(secrets.map(({ key }) => key)),
        files: new Set(visitsOf(hierarchy).map(({ file }) => file)),
        gaps: new Set(hierarchy?.gaps.map(faultKey)),
      };
      this.baselines.set(id, baseline);
    }
    return baseline;
  }
}
