/*
 * What the templates of other nodes see, when a query needs their exports.
 *
 * The workspace keeps every node's exports until `version` changes. Salt rewrites a minion's cached grains on each of
 * its requests, so a newer cache entry is no reason to walk the fleet again. We keep each question that an exporter
 * asked, with its answer. When the entry's stamp moves we ask those again, and only another answer is a new version.
 */
import type { Caches, Reservation } from "../../base/caches.js";
import { lookupOf } from "../../base/values/lookup.js";
import { EMPTY_MAP } from "../../base/values/value.js";
import type { NodeInputs } from "../../model/resolution.js";
import type { AnyTree } from "../../workspace/dialects.js";
import { type Ask, hostFunctions, hostSection } from "./host-inputs.js";
import { parseMessage } from "./wire.js";

const BYTES_OF_AN_ANSWER = 200;

/** No minion has this id. The master's options are the same for every exporter, and are kept under it. */
const NOBODY = "";

interface Asked {
  /** Undefined when only asking again can tell whether the answers still hold. */
  stamp: string | undefined;
  readonly answers: Map<string, string>;
}

/** What failed is asked for again by each request, whatever the stamp says. */
function isFailure(answer: string): boolean {
  return parseMessage(answer).error !== undefined;
}

export class PeerInputs {
  private readonly asked = new Map<string, Asked>();
  private readonly reservation: Reservation;
  private count = 0;
  /** Set when the exports rest on something that cannot be checked, such as what a Salt function returned. */
  private isSpoilt = false;
  private requester: string | undefined;
  private isChecked = false;

  constructor(
    private readonly ask: Ask,
    private readonly caches: Caches,
  ) {
    this.reservation = caches.reserve("exporters' inputs", () => {
      this.asked.clear();
      this.isSpoilt = true;
    });
  }

  /** The requester's own grains are newer than the cache's, so those are the ones that it exports from. */
  begin(requester: string): void {
    this.requester = requester;
    this.isChecked = false;
  }

  version(): string {
    this.checkOnce();
    return String(this.count);
  }

  inputsOf(id: string, seesPillar: boolean, tree: AnyTree): NodeInputs {
    this.checkOnce();
    const read: Ask = (fields) => this.keptAnswer(id, fields);
    const call: Ask = (fields) => {
      this.isSpoilt = true;
      return this.askAbout(id, fields);
    };
    return {
      grains: hostSection("grains", read),
      pillar: seesPillar ? hostSection("pillar", read) : lookupOf(EMPTY_MAP),
      opts: hostSection("opts", (fields) => this.keptAnswer(NOBODY, fields)),
      salt: hostFunctions(call, tree),
    };
  }

  private checkOnce(): void {
    if (this.isChecked) return;
    this.reservation.hit();
    const stamps = this.stampsOf([...this.asked.keys()]);
    for (const [index, [id, asked]] of [...this.asked].entries()) {
      const stamp = stamps[index];
      if (stamp !== undefined && stamp === asked.stamp) continue;
      this.askAgain(id, asked);
      asked.stamp = [...asked.answers.values()].some(isFailure) ? undefined : stamp;
    }
    if (this.isSpoilt) this.count++;
    this.isSpoilt = false;
    this.isChecked = true;
  }

  private askAgain(id: string, { answers }: Asked): void {
    for (const [fields, earlier] of answers) {
      const answer = this.askAbout(id, fields);
      if (answer === earlier) continue;
      answers.set(fields, answer);
      this.isSpoilt = true;
      this.caches.charge(this.reservation, answer.length - earlier.length);
    }
  }

  private keptAnswer(id: string, fields: string): string {
    // The stamp is taken before the first read, so that a write between the two shows as a change.
    const asked = this.asked.get(id) ?? { stamp: this.stampsOf([id])[0], answers: new Map<string, string>() };
    this.asked.set(id, asked);
    let answer = asked.answers.get(fields);
    if (answer === undefined) {
      answer = this.askAbout(id, fields);
      asked.answers.set(fields, answer);
      if (isFailure(answer)) asked.stamp = undefined;
      this.caches.charge(this.reservation, BYTES_OF_AN_ANSWER + fields.length + answer.length);
    }
    return answer;
  }

  private stampsOf(ids: readonly string[]): readonly (string | undefined)[] {
    if (ids.length === 0) return [];
    const { value } = parseMessage(this.ask(`"stamps":${JSON.stringify(ids)}`));
    return ids.map((id, index) => {
      const stamp: unknown = Array.isArray(value) ? value[index] : undefined;
      return typeof stamp === "string" && id !== this.requester && id !== NOBODY ? stamp : undefined;
    });
  }

  private askAbout(id: string, fields: string): string {
    return this.ask(id === this.requester ? fields : `"of":${JSON.stringify(id)},${fields}`);
  }
}
