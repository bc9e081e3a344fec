/** A secret shorter than this is looked for only as a whole word. */
const STEM = 4;

/** Secrets that have been seen, to find them again inside other text. The search is linear in that text. */
export class KnownTexts {
  private readonly texts = new Set<string>();
  private readonly lengthsByStem = new Map<string, Set<number>>();

  add(secret: string): void {
    const text = secret.trim();
    if (text === "") return;
    this.texts.add(text);
    const stem = text.slice(0, STEM);
    const lengths = this.lengthsByStem.get(stem) ?? new Set<number>();
    this.lengthsByStem.set(stem, lengths.add(text.length));
  }

  occurIn(text: string): boolean {
    const { texts } = this;
    if (texts.size === 0) return false;
    if (texts.has(text.trim())) return true;
    if (text.split(/[^\p{L}\d]+/u).some((word) => texts.has(word))) return true;
    for (let at = 0; at + STEM <= text.length; at++) {
      const lengths = this.lengthsByStem.get(text.slice(at, at + STEM)) ?? [];
      for (const length of lengths) if (texts.has(text.slice(at, at + length))) return true;
    }
    return false;
  }
}
