/**
 * Looks for secrets that a minion could get by lying about itself.
 *
 * Each line that goes by a grain is an opening, and suggests claims: the values that it names, and those that other
 * minions have. A claim becomes a finding only when a minion, resolved with it, really gets a secret that it lacks today.
 * So a poor guess costs time, and never raises a false alarm. The time is bounded, and what it did not reach is counted.
 */

import { diagnostic } from "../../../base/diagnostics/diagnostic.js";
import type { Attempt, Request } from "../../../workspace/request.js";
import type { Hider } from "../../hiding/hider.js";
import type { Finding } from "../../tally.js";
import { type ClaimSet, isTrue } from "./claim.js";
import { type Claimant, type Hypothesis, hypothesesOf } from "./hypotheses.js";
import { Leaks } from "./leaks.js";
import { Openings } from "./openings.js";
import { Trials } from "./trials.js";

/** A trial costs about as much as checking a node. A small fleet may have more trials than nodes, and is still soon done. */
const TRIALS_A_NODE = 0.4;
const LEAST_TRIALS = 240;
/** The rest of the trials are kept for naming more of the minions that can make a proved claim. */
const FOR_PROVING = 0.8;

function notTried(hypotheses: readonly Hypothesis[]): Finding {
  const never = hypotheses.filter(({ tried }) => tried === 0).length;
  const counts = `${hypotheses.length - never} claims on only some minions, and ${never} on none`;
  const message = `to bound its time, the search for secrets tried ${counts}`;
  const help = "check a few minions by themselves to try more on each, as in: pillarclass check 'web1*'";
  return { ...diagnostic("note", "not-tried", message, [], help), nodes: [] };
}

export class ClaimSearch {
  private readonly claimants: Claimant[] = [];
  private readonly openings: Openings;
  private readonly trials: Trials;
  private readonly leaks: Leaks;

  /** `hider` must be one that guesses, whatever the report is to show. */
  constructor(
    private readonly request: Request,
    hider: Hider,
  ) {
    const isBorrowed = (claim: ClaimSet): boolean =>
      this.claimants.some(({ inputs }) => claim.every((fact) => isTrue(fact, inputs)));
    this.openings = new Openings(request);
    this.trials = new Trials(request, hider, isBorrowed);
    this.leaks = new Leaks(request);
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
    const budget = Math.max(LEAST_TRIALS, TRIALS_A_NODE * ids.size);
    this.follow(hypotheses, FOR_PROVING * budget, ({ isProved }) => isProved);
    const proved = hypotheses.filter(({ isProved }) => isProved);
    const untried = hypotheses.filter(({ isProved, claimants, tried }) => !isProved && tried < claimants.length);
    this.follow(proved, budget, () => false);
    return [...this.leaks.findings(), ...(untried.length === 0 ? [] : [notTried(untried)])];
  }

  /** In rounds, so that every claim meets one minion before any meets a second, and the likelier claims go first. */
  private follow(hypotheses: readonly Hypothesis[], budget: number, isDone: (each: Hypothesis) => boolean): void {
    const hasTime = (): boolean => this.trials.spent < budget;
    let open = hypotheses;
    for (let round = 0; open.length > 0 && hasTime(); round++) {
      open = open.filter((each) => each.firstRound > round || (hasTime() && this.tryNext(each) && !isDone(each)));
    }
  }

  /** Gives false if there is no minion left of which the claim is a lie. */
  private tryNext(hypothesis: Hypothesis): boolean {
    while (hypothesis.tried < hypothesis.claimants.length) {
      const { id, inputs, openings } = hypothesis.claimants[hypothesis.tried++] as Claimant;
      const lies = hypothesis.claim.filter((fact) => !isTrue(fact, inputs));
      if (lies.length === 0) continue;
      const trial = this.trials.run(id, lies);
      const isProof = trial.secrets.length > 0;
      for (const each of isProof ? this.trials.shortened(trial) : [trial]) this.leaks.add(each, openings);
      hypothesis.isProved ||= isProof;
      return true;
    }
    return false;
  }
}
