import type { Caches, Reservation } from "../../base/caches.js";
import type { AskedInput, InputQuestion } from "./inputs.js";
import type { Variant } from "./variant.js";

/** A template is deterministic, so the answers so far decide its next question: its renders form a tree. */
interface Fork {
  readonly question: InputQuestion;
  readonly answers: Map<string, Fork | Variant>;
}

/** Estimates in bytes. */
const WEIGHTS = { fork: 400, question: 120 };

/** A template that differs for every node would otherwise push out all else that the engine keeps. */
const MOST_BYTES = 4 * 1024 * 1024;

/** How many variants with one text, but from different places, are searched. */
const MOST_ALIKE = 16;

function isFork(node: Fork | Variant | undefined): node is Fork {
  return node !== undefined && "question" in node;
}

/** The kept renders of one template. They are evicted together, since those in use are soon back. */
export class RenderCache {
  private root: Fork | Variant | undefined;
  private readonly byText = new Map<string, Variant[]>();
  private readonly reservation: Reservation;

  /** `sourceBytes` is the weight of the template's text, which every variant keeps alive. */
  constructor(
    private readonly caches: Caches,
    private readonly sourceBytes: number,
  ) {
    this.reservation = caches.reserve("renders", () => this.forget());
  }

  find(ask: (question: InputQuestion) => string): Variant | undefined {
    let node = this.root;
    while (isFork(node)) node = node.answers.get(ask(node.question));
    if (node === undefined) this.reservation.counts.misses++;
    else this.reservation.hit();
    return node;
  }

  /** Gives the earlier variant if there is an equal one. A render that is not `reusable` is never found again. */
  keep(fresh: Variant, asked: readonly AskedInput[], reusable: boolean): Variant {
    const variant = this.byText.get(fresh.text)?.find((known) => known.equals(fresh)) ?? fresh;
    const isOnlyVariant = this.byText.size === 1 && variant !== fresh && !reusable;
    if (this.reservation.bytes > MOST_BYTES && !isOnlyVariant) {
      this.caches.release(this.reservation);
      this.reservation.counts.evictions++;
      this.forget();
    }
    let bytes = this.byText.size === 0 ? this.sourceBytes : 0;
    if (reusable) bytes += this.addPath(asked, variant);
    const alike = this.byText.get(variant.text) ?? [];
    if (!alike.includes(variant)) {
      this.byText.set(variant.text, [variant, ...alike.slice(0, MOST_ALIKE)]);
      bytes += variant.weight;
    }
    if (variant !== fresh) this.reservation.touch();
    this.caches.charge(this.reservation, bytes);
    return variant;
  }

  /** Gives the weight of what it added. */
  private addPath(asked: readonly AskedInput[], variant: Variant): number {
    let bytes = 0;
    let node = this.root;
    let attach = (child: Fork | Variant): void => {
      this.root = child;
    };
    for (const [question, answer] of asked) {
      const fork: Fork = isFork(node) ? node : { question, answers: new Map() };
      attach(fork);
      node = fork.answers.get(answer);
      bytes += WEIGHTS.question + 2 * answer.length + (node === undefined ? WEIGHTS.fork : 0);
      attach = (child) => fork.answers.set(answer, child);
    }
    attach(variant);
    return bytes;
  }

  private forget(): void {
    this.root = undefined;
    this.byText.clear();
  }
}
