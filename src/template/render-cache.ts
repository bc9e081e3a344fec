import type { Position } from "../diagnostics/diagnostic.js";
import type { Rendered } from "../jinja/render.js";
import type { Rendering } from "./context.js";
import type { Question } from "./inputs.js";

class Variant implements Rendering {
  readonly file: string;
  readonly text: string;
  readonly warnings: Rendering["warnings"];
  readonly unanswered: Rendering["unanswered"] = [];
  readonly pillarReads: Rendering["pillarReads"] = [];
  readonly hasOpaqueText = false;

  opacityAt(): undefined {}

  constructor(private readonly rendered: Rendered) {
    ({ file: this.file, text: this.text } = rendered.output);
    this.warnings = rendered.warnings;
  }

  position(offset: number): Position {
    return this.rendered.output.position(offset);
  }

  matches({ output, warnings }: Rendered): boolean {
    return output.equals(this.rendered.output) && JSON.stringify(warnings) === JSON.stringify(this.warnings);
  }
}

/** A template is deterministic, so the answers so far decide its next question: its renders form a tree. */
interface Fork {
  readonly question: Question;
  readonly answers: Map<string, Fork | Variant>;
}

// Estimates in bytes. A variant's text is weighed with the parsed YAML that its users keep for as long as it lives.
const WEIGHTS = { fork: 300, variant: 2000, character: 20, piece: 32 };
const MOST_FOR_ONE = 4 * 1024 * 1024;
const MOST_FOR_ALL = 24 * 1024 * 1024;
const MOST_ALIKE = 16;

/** The weight of each template's variants beyond its first. One with a single variant is not listed, and so not held. */
const surplus = new Map<RenderCache, number>();
let totalSurplus = 0;

/** The kept renders of one template. */
export class RenderCache {
  private root: Fork | Variant | undefined;
  private readonly byText = new Map<string, Variant[]>();

  find(ask: (question: Question) => string): Rendering | undefined {
    let node = this.root;
    while (node !== undefined && !(node instanceof Variant)) node = node.answers.get(ask(node.question));
    return node;
  }

  /** Keeps a render, and gives the earlier `Rendering` if it is the same. */
  keep(rendered: Rendered, asked: readonly (readonly [Question, string])[]): Rendering {
    const { text, pieces } = rendered.output;
    const known = this.byText.get(text)?.find((variant) => variant.matches(rendered));
    const variant = known ?? new Variant(rendered);
    this.makeRoom();
    const first = this.byText.size === 0;
    const alike = this.byText.get(text) ?? [];
    let weight = rendered.volatile ? 0 : this.grow(asked, variant);
    if (!alike.includes(variant)) {
      this.byText.set(text, [variant, ...alike.slice(0, MOST_ALIKE)]);
      weight +=
        WEIGHTS.variant * (1 + rendered.warnings.length) + WEIGHTS.character * text.length + WEIGHTS.piece * pieces;
    }
    if (!first && weight > 0) {
      surplus.set(this, (surplus.get(this) ?? 0) + weight);
      totalSurplus += weight;
    }
    return variant;
  }

  /** Adds the path to a variant, and gives its weight. */
  private grow(asked: readonly (readonly [Question, string])[], variant: Variant): number {
    let weight = 0;
    let node = this.root;
    let attach = (child: Fork | Variant): void => {
      this.root = child;
    };
    for (const [question, answer] of asked) {
      const fork: Fork = node === undefined || node instanceof Variant ? { question, answers: new Map() } : node;
      attach(fork);
      node = fork.answers.get(answer);
      if (node === undefined) weight += WEIGHTS.fork + 2 * answer.length;
      attach = (child) => fork.answers.set(answer, child);
    }
    attach(variant);
    return weight;
  }

  /** Forgetting all of a heavy template's variants is cheap, and those in use are soon back. */
  private makeRoom(): void {
    if ((surplus.get(this) ?? 0) > MOST_FOR_ONE) this.forget();
    if (totalSurplus <= MOST_FOR_ALL) return;
    const average = totalSurplus / surplus.size;
    for (const [variants, weight] of surplus) if (weight >= average) variants.forget();
  }

  private forget(): void {
    totalSurplus -= surplus.get(this) ?? 0;
    surplus.delete(this);
    this.root = undefined;
    this.byText.clear();
  }
}
