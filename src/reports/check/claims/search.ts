/**
 * Looks for secrets that a minion could get by lying about itself.
 *
 * Each line that goes by a grain is an opening, and suggests claims: the values that it names, and those that other
 * minions have. A claim becomes a finding only when a minion, resolved with it, really gets a secret that it lacks today.
 * So a poor guess costs time, and never raises a false alarm. The time is bounded, and what it did not reach is counted.
 */

import { diagnostic, type Position } from "../../../base/diagnostics/diagnostic.js";
import { describePosition } from "../../../base/diagnostics/render.js";
import { joinPath } from "../../../base/values/path.js";
import { pythonStr } from "../../../base/values/python.js";
import { isList, isScalar, type Value } from "../../../base/values/value.js";
import type { Hierarchy } from "../../../model/hierarchy.js";
import type { NodeInputs } from "../../../model/resolution.js";
import type { Attempt, Request } from "../../../workspace/request.js";
import type { Hider } from "../../hiding/hider.js";
import type { NodeSecret } from "../../hiding/node-secrets.js";
import type { Finding } from "../../tally.js";
import { type ClaimSet, describeClaim, isTrue, type Opening, subjectKey, withClaim } from "./claim.js";
import { type Claimant, type Hypothesis, hypothesesOf } from "./hypotheses.js";
import { Openings } from "./openings.js";

/** A trial costs about as much as checking a node. A small fleet may have more trials than nodes, and is still soon done. */
const TRIALS_A_NODE = 0.4;
const LEAST_TRIALS = 240;
/** The share of the trials that is kept for naming more of the minions that can make a proved claim. */
const FOR_NAMING = 0.2;

const SECRETS_SHOWN = 3;

/** What a minion has today. */
interface WhatItHas {
  readonly inputs: NodeInputs;
  readonly identities: ReadonlySet<string>;
  readonly keys: ReadonlySet<string>;
  readonly files: ReadonlySet<string>;
}

interface Proof {
  readonly id: string;
  readonly claim: ClaimSet;
  readonly secrets: readonly NodeSecret[];
  readonly attempt: Attempt;
}

/** All that one opening was shown to give away. */
interface Leak {
  readonly opening: Position;
  readonly first: Pick<Proof, "id" | "claim">;
  readonly secrets: Map<string, NodeSecret>;
  readonly nodes: Set<string>;
}

function visitsOf(hierarchy: Hierarchy | undefined): Hierarchy["visits"] {
  return [...(hierarchy?.hostPillar?.visits ?? []), ...(hierarchy?.visits ?? [])];
}

function textsIn(value: Value): string[] {
  return isScalar(value) ? [pythonStr(value)] : isList(value) ? value.flatMap(textsIn) : [];
}

export class ClaimSearch {
  private readonly openings: Openings;
  private readonly claimants: Claimant[] = [];
  private readonly baselines = new Map<string, WhatItHas>();
  private readonly leaks = new Map<string, Leak>();
  private trialsLeft = 0;

  /** `hider` must be one that guesses, whatever the report is to show. */
  constructor(
    private readonly request: Request,
    private readonly hider: Hider,
  ) {
    this.openings = new Openings(request);
  }

  /** Resolves a node for the rest of the check too, and notes the openings in the files that its walk reads. */
  attempt(id: string): Attempt {
    const { result: started, openings } = this.openings.watch(() => this.request.start(id));
    const attempt = started.finish();
    if (attempt.node !== undefined && openings.length > 0) {
      this.claimants.push({ id, openings, inputs: this.request.givenInputs(id) });
    }
    return attempt;
  }

  /** Only the minions in `ids` make claims. */
  finish(ids: ReadonlySet<string>): Finding[] {
    const hypotheses = hypothesesOf(this.claimants, ids);
    const trials = Math.max(LEAST_TRIALS, TRIALS_A_NODE * ids.size);
    this.trialsLeft = (1 - FOR_NAMING) * trials;
    this.follow(hypotheses, ({ isProved }) => isProved);
    const untried = hypotheses.filter(({ isProved, claimants, tried }) => !isProved && tried < claimants.length);
    this.trialsLeft += FOR_NAMING * trials;
    this.follow(
      hypotheses.filter(({ isProved }) => isProved),
      () => false,
    );
    const findings = Array.from(this.leaks.values(), (leak) => this.findingOf(leak));
    return untried.length === 0 ? findings : [...findings, notTried(untried)];
  }

  /** In rounds, so that every claim meets one minion before any meets a second, and the likelier claims go first. */
  private follow(hypotheses: readonly Hypothesis[], isDone: (hypothesis: Hypothesis) => boolean): void {
    let open = hypotheses;
    for (let round = 0; open.length > 0 && this.trialsLeft > 0; round++) {
      open = open.filter(
        (hypothesis) => hypothesis.firstRound > round || (this.tryNext(hypothesis) && !isDone(hypothesis)),
      );
    }
  }

  /** Gives false if there is no minion, or no time, left for the claim. */
  private tryNext(hypothesis: Hypothesis): boolean {
    while (this.trialsLeft > 0) {
      const claimant = hypothesis.claimants[hypothesis.tried];
      if (claimant === undefined) break;
      hypothesis.tried++;
      const claim = hypothesis.claim.filter((fact) => !isTrue(fact, claimant.inputs));
      if (claim.length === 0) continue;
      const proof = this.prove(claimant.id, claim);
      if (proof !== undefined) this.note(this.shortest(proof), claimant);
      hypothesis.isProved ||= proof !== undefined;
      return true;
    }
    return false;
  }

  private prove(id: string, claim: ClaimSet): Proof | undefined {
    const today = this.baselineOf(id);
    this.trialsLeft--;
    const attempt = this.request.attempt(id, withClaim(this.request.givenInputs(id), claim, today.inputs.pillar));
    const texts = claim.flatMap(({ value }) => textsIn(value));
    const overridden = claim.flatMap(({ about, path }) => (about === "pillar" ? `${joinPath(path)}:` : []));
    // The claim itself may come back under a secret's name, or inside a URL whose password the minion has anyway.
    const isEcho = ({ key, identity }: NodeSecret): boolean =>
      texts.includes(identity) ||
      overridden.some((path) => `${key}:`.startsWith(path)) ||
      (today.keys.has(key) && texts.some((text) => identity.includes(text)));
    const all = this.hider.node(attempt).secrets();
    const secrets = all.filter((secret) => !today.identities.has(secret.identity) && !isEcho(secret));
    return secrets.length === 0 ? undefined : { id, claim, secrets, attempt };
  }

  /** A claim that was copied from another minion holds many facts, of which few matter. */
  private shortest(proof: Proof): Proof {
    return proof.claim.reduce((best: Proof, fact) => {
      const fewer = best.claim.filter((other) => other !== fact);
      return (fewer.length > 0 && this.prove(best.id, fewer)) || best;
    }, proof);
  }

  private baselineOf(id: string): WhatItHas {
    let baseline = this.baselines.get(id);
    if (baseline === undefined) {
      this.trialsLeft--;
      const attempt = this.request.attempt(id);
      const secrets = this.hider.node(attempt).secrets();
      baseline = {
        inputs: attempt.inputs,
        identities: new Set(secrets.map(({ identity }) => identity)),
        keys: new Set(secrets.map(({ key }) => key)),
        files: new Set(visitsOf(attempt.resolution?.hierarchy).map(({ file }) => file)),
      };
      this.baselines.set(id, baseline);
    }
    return baseline;
  }

  private note(proof: Proof, { openings }: Claimant): void {
    const { id, claim } = proof;
    for (const secret of proof.secrets) {
      const opening = this.culprit(proof, secret, openings);
      const leak = this.leaks.get(describePosition(opening)) ?? {
        opening,
        first: { id, claim },
        secrets: new Map(),
        nodes: new Set(),
      };
      this.leaks.set(describePosition(opening), leak);
      leak.nodes.add(id);
      if (!leak.secrets.has(secret.identity)) leak.secrets.set(secret.identity, secret);
    }
  }

  /** Of the openings that the claim touches, the last one before the line that brings the secret in. */
  private culprit({ id, claim, attempt }: Proof, secret: NodeSecret, openings: readonly Opening[]): Position {
    const subjects = new Set(claim.map(subjectKey));
    const touched = openings.filter((opening) => opening.subjects.some((each) => subjects.has(subjectKey(each))));
    const candidates = (touched.length > 0 ? touched : openings).map(({ position }) => position);
    if (candidates.length === 1) return candidates[0] as Position;
    let entry = secret.position();
    let visit = visitsOf(attempt.resolution?.hierarchy).find(({ file }) => file === entry?.file);
    for (
      const { files } = this.baselineOf(id);
      visit !== undefined && !files.has(visit.file);
      visit = visit.includedBy
    ) {
      entry = visit.via?.positions()[0] ?? entry;
    }
    const before = candidates.filter(({ file, line }) => file === entry?.file && line <= entry.line);
    return before.sort((one, other) => one.line - other.line).at(-1) ?? (candidates[0] as Position);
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
    const what = secrets.size === 1 ? "a secret" : `${secrets.size} secrets`;
    const message = `a minion can get ${what} by claiming ${[...kinds].join(" and ")}`;
    const claimed = describeClaim(first.claim, this.request.givenInputs(first.id));
    const cure = opening.file.endsWith("top.sls")
      ? "target the id, as in 'db*' or 'L@db1,db2'"
      : this.request.tree.kind === "plain"
        ? "test grains.id, or give the file to ids in top.sls"
        : "name the class in the node's file or in node_patterns, or test minion_id";
    const help = `${first.id} gets ${secrets.size === 1 ? "it" : "one or more"} with ${claimed}. Salt vouches only for the id: ${cure}`;
    return {
      ...diagnostic("warning", "secret-by-grain", message, [opening, ...lines], help),
      nodes: [...nodes].sort(),
    };
  }
}

const CLAIMED = { grains: "a grain", pillar: "a pillar override", opts: "an environment" } as const;

function notTried(hypotheses: readonly Hypothesis[]): Finding {
  const never = hypotheses.filter(({ tried }) => tried === 0).length;
  const message = `to bound its time, the search for secrets left claims out: ${hypotheses.length - never} on some minions, and ${never} on all`;
  const help = "check a few minions by themselves to try more on each, as in: pillarclass check 'web1*'";
  return { ...diagnostic("note", "not-tried", message, [], help), nodes: [] };
}
