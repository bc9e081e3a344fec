import { isDistinctive } from "./guess.js";
import type { HeldSecret } from "./held-secrets.js";

/** A secret shorter than this is looked for only as a whole word. */
const STEM = 4;

const NONE: readonly never[] = [];

/** A number that equal stems share, which spares the search from cutting each one out of the text. */
function stemCode(text: string, at: number): number {
  let code = 0;
  for (let index = at; index < at + STEM; index++) code = (code * 31 + text.charCodeAt(index)) & 0xffffff;
  return code;
}

/** Secrets that have been seen, to find them again inside other text. The search is linear in that text. */
export class KnownTexts<Entry> {
  private readonly byText = new Map<string, Entry[]>();
  private readonly lengthsByStem = new Map<number, Set<number>>();
  private hasShort = false;

  /** With `isAlone`, an entry is dropped where its text is known already. */
  add(secret: string, entry: Entry, isAlone: boolean = false): void {
    const text = secret.trim();
    const entries = this.byText.get(text);
    if (entries !== undefined && !isAlone) entries.push(entry);
    if (entries !== undefined || text === "") return;
    this.byText.set(text, [entry]);
    this.hasShort ||= text.length < STEM;
    if (text.length < STEM) return;
    const stem = stemCode(text, 0);
    this.lengthsByStem.set(stem, (this.lengthsByStem.get(stem) ?? new Set<number>()).add(text.length));
  }

  /** The known texts that occur in `text`. */
  textsIn(text: string): readonly string[] {
    const { byText } = this;
    if (byText.size === 0) return NONE;
    const candidates = this.hasShort ? [text.trim(), ...text.split(/[^\p{L}\d]+/u)] : [];
    for (let at = 0; at + STEM <= text.length; at++) {
      const lengths = this.lengthsByStem.get(stemCode(text, at));
      if (lengths !== undefined) for (const length of lengths) candidates.push(text.slice(at, at + length));
    }
    return candidates.length === 0 ? NONE : [...new Set(candidates.filter((candidate) => byText.has(candidate)))];
  }

  entriesIn(text: string): readonly Entry[] {
    const texts = this.textsIn(text);
    return texts.length === 0 ? NONE : texts.flatMap((known) => this.byText.get(known) ?? []);
  }
}

/** Secrets by what it means to meet their text again. */
export class SecretTexts {
  /** Any text that holds one of these is hidden. */
  readonly distinctive = new KnownTexts<HeldSecret>();
  /** A text that holds one of these may have it by chance. */
  readonly common = new KnownTexts<HeldSecret>();

  /** With `isAlone`, only the first secret of each text is kept, which bounds what a whole fleet adds. */
  add(secret: HeldSecret, isAlone: boolean = false): void {
    const { text, kind, cause } = secret;
    if (kind === "encrypted") return;
    const isRare = kind === "shape" || isDistinctive(text, kind === "name" ? cause : "password");
    if (isRare) this.distinctive.add(text, secret, isAlone);
    // A mark follows its value, so there is no need to look for that again.
    else if (kind !== "marked") this.common.add(text, secret, isAlone);
  }
}
