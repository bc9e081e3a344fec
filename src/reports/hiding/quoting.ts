/**
 * Takes out of a diagnostic what could show a hidden value. A broken file gives no values to go by, so this judges
 * its lines as text. In `password: ab${cd}ef`:
 *
 * - the line is not quoted, since one of its keys names a secret;
 * - the message loses the name `cd`, since that is a part of the value;
 * - the help stays only if it is the same for any value.
 */

import { posix } from "node:path";
import type { Code } from "../../base/diagnostics/codes.js";
import type { Diagnostic, Position } from "../../base/diagnostics/diagnostic.js";
import { SETTINGS_FILE } from "../../model/settings.js";
import { hasTemplateSyntax } from "../../template/language.js";
import { namesPassword, spellsSecret } from "./guess.js";
import type { KeyRules } from "./key-trail.js";
import type { SecretTexts } from "./known-texts.js";
import { HIDDEN } from "./levels.js";
import type { SavedFile, SavedFiles } from "./saved-files.js";
import {
  entryAt,
  keysAbove,
  keysOn,
  LONGEST_LINE,
  literalPart,
  namesReadIn,
  onlyRefers,
  withoutOwnKey,
  withoutReferences,
} from "./source-lines.js";

/** The help of these holds names and advice, and never a value. */
const HELP_WITHOUT_VALUES: readonly Code[] = [
  "tree-not-found",
  "tree-changing",
  "environment-not-found",
  "node-not-found",
  "key-not-found",
  "class-not-found",
  "sls-not-found",
  "state-not-found",
  "empty-glob",
  "stray-file",
  "unused-class",
  "unused-node",
  "nothing-checked",
  "secret-by-grain",
  "not-tried",
  "unsafe-rename",
  "decrypt",
];

/** These quote a state's `source` or `contents_pillar`, which says where a value is kept, and is not that value. */
const QUOTES_A_PLACE: readonly Code[] = ["source-not-found", "pillar-key-not-found"];

const HELP_LEFT_OUT = "the help could show a secret, and is left out; --hide none prints it";

/** What a message or a help took from a file stands between quotes, or in a reference. */
const QUOTED = /"[^"]*"|(?<=\$\{)[^}]*(?=\})|(?<=\$<)[^>]*(?=>)/g;

const SUGGESTION = /^did you mean "[^"]*"\?/;

/** A file may spell a password in one of these, and that does not make the word a name. */
const SET_TAG = /\{%[-+]?\s*set\s.*?%\}/gs;

const WORD = /[\p{L}\d]+/gu;

function wordsOf(text: string): string[] {
  return text.match(WORD) ?? [];
}

/** `text` with each quoted name that passes `isSecret` blanked. Quoted punctuation stays. */
function blankNames(text: string, isSecret: (name: string) => boolean): string {
  return text.replace(QUOTED, (quoted) => {
    const name = quoted.replace(/^"|"$/g, "");
    return wordsOf(name).length > 0 && isSecret(name) ? quoted.replace(name, HIDDEN) : quoted;
  });
}

export function withoutExcerpt({ excerpt: _excerpt, ...position }: Position): Position {
  return position;
}

/** What the line of one position says about secrets. */
interface JudgedLine {
  readonly text: string;
  readonly mayQuote: boolean;
  /** The value that the position is in, if it is a hidden one. */
  readonly hiddenValue: string | undefined;
}

export class Quoting {
  constructor(
    private readonly rules: KeyRules,
    private readonly files: SavedFiles,
    private readonly secrets: SecretTexts,
    /** Without it, no line is quoted at all. */
    private readonly quotes: boolean,
  ) {}

  diagnostic<Given extends Diagnostic>(given: Given): Given {
    const positions = given.positions.map((position) => this.judged(position));
    if (this.rules.hiding === "none") return { ...given, positions };
    const lines = given.positions.map((position) => this.judge(position));
    const message = this.blanked(given.message, given, lines);
    const help = this.help({ ...given, message }, lines);
    const shown: Given & { help?: string } = { ...given, message, positions, help };
    if (help === undefined) delete shown.help;
    return shown;
  }

  /** A line that is quoted for no fault's sake can be spared, so any doubt leaves it out. */
  position(position: Position): Position {
    const mayHoldSecret = this.secrets.common.textsIn(literalPart(withoutOwnKey(position.excerpt ?? ""))).length > 0;
    return mayHoldSecret ? withoutExcerpt(position) : this.judged(position);
  }

  private judged(position: Position): Position {
    if (this.rules.hiding !== "none") return this.judge(position).mayQuote ? position : withoutExcerpt(position);
    // A position in a file with a mark is made with no excerpt.
    const [saved] = this.files.at(position);
    return saved?.hasMark ? { ...position, excerpt: saved.lines[position.line - 1] ?? "" } : position;
  }

  /**
   * Whether a template made a name of a secret, as `{% include pillar.password %}` does. Salt's requests do not follow
   * templates' values, so any name counts that a line which reads a password has made up.
   */
  isMadeOfSecret(name: string, position: Position): boolean {
    const { distinctive, common } = this.secrets;
    return this.files.at(position).some(({ text, lines }) => {
      const line = lines[position.line - 1] ?? "";
      if (!line.includes(name) && distinctive.textsIn(name).length > 0) return true;
      if (!hasTemplateSyntax(line)) return false;
      const spelt = text.replace(SET_TAG, (tag) => (this.readsPassword(tag) ? "" : tag));
      const madeUp = wordsOf(name).filter((word) => !spelt.includes(word));
      return madeUp.some((word) => common.textsIn(word).length > 0 || this.readsPassword(line));
    });
  }

  private readsPassword(text: string): boolean {
    const { rules } = this;
    return namesReadIn(text).some(
      (name) => (namesPassword(name) && rules.hidesUnder([name])) || rules.inTemplateUnder(name)?.verdict === "hidden",
    );
  }

  private blanked(text: string, { code, positions: [position] }: Diagnostic, [culprit]: readonly JudgedLine[]): string {
    if (culprit === undefined || position === undefined) return text;
    const value = QUOTES_A_PLACE.includes(code) ? undefined : culprit.hiddenValue;
    const isOfValue = (name: string): boolean => value?.includes(name.replace(/\.\.\.$/, "")) === true;
    return blankNames(text, (name) => isOfValue(name) || this.isMadeOfSecret(name, position));
  }

  private help(given: Diagnostic, lines: readonly JudgedLine[]): string | undefined {
    const { code, help, message } = given;
    if (help === undefined || HELP_WITHOUT_VALUES.includes(code)) return help;
    if (this.rules.hiding === "all" || !this.quotes) return undefined;
    const values = lines.flatMap(({ hiddenValue }) => hiddenValue ?? []).join("\n");
    const blanked = blankNames(this.blanked(help, given, lines), (name) => values.includes(name));
    // A suggestion names a key, which tells nothing unless the name that it is near is part of a secret.
    const [suggestion = ""] = (values === "" && SUGGESTION.exec(blanked)) || [];
    const advice = blanked.slice(suggestion.length);
    // What the reader sees anyway tells nothing of a secret that happens to equal it.
    const visible = [message, ...lines.map(({ text, mayQuote }) => (mayQuote ? text : ""))].join("\n");
    const isNews = (word: string): boolean => !visible.includes(word);
    const holdsSecret = this.spellsSecret(advice) || this.secrets.common.textsIn(advice).some(isNews);
    // A template's fault may quote any of its values, in any form.
    const readsSecret = lines.some(({ text }) => this.readsPassword(text));
    const unquoted = lines.filter(({ mayQuote }) => !mayQuote).map(({ text }) => withoutOwnKey(text));
    const isRisky = unquoted.length > 0 || (readsSecret && code === "salt-function");
    const mayTell = isRisky && mayVary(advice, unquoted.flatMap(wordsOf).filter(isNews));
    return holdsSecret || mayTell || (readsSecret && code === "template") ? suggestion || HELP_LEFT_OUT : blanked;
  }

  private spellsSecret(text: string): boolean {
    return (this.rules.guesses && spellsSecret(text)) || this.secrets.distinctive.textsIn(text).length > 0;
  }

  /** Of a file that an option names, such as the answers, no key tells which lines are secrets, so none is quoted. */
  private judge(position: Position): JudgedLine {
    const states = this.files.at(position);
    if (states.length > 0) {
      const judged = states.map((saved) => this.judgeIn(saved, position.line - 1, position.column - 1));
      return judged.find(({ hiddenValue }) => hiddenValue !== undefined) ?? (judged[0] as JudgedLine);
    }
    const alone = this.judgeIn({ text: "", lines: [position.excerpt ?? ""], hasMark: false }, 0, position.column - 1);
    const isSettings = [SETTINGS_FILE, "reclass-config.yml"].includes(posix.basename(position.file));
    return { ...alone, mayQuote: alone.mayQuote && (isSettings || position.excerpt === undefined) };
  }

  private judgeIn({ lines, hasMark }: SavedFile, index: number, offset: number): JudgedLine {
    const text = lines[index] ?? "";
    const above = keysAbove(lines, index);
    const hidesAll = this.rules.hiding === "all";
    const isHidden = (part: string, keys: readonly string[]): boolean =>
      !onlyRefers(part) &&
      (hidesAll || this.spellsSecret(withoutReferences(part)) || this.rules.hidesUnder([...above, ...keys]));
    const entry = entryAt(text, offset);
    // A comment may keep the old password.
    const remarks = wordsOf(/(?:^|\s)#.*/.exec(text)?.[0] ?? "").filter(namesPassword);
    const mayHoldSecret = hasMark || text.length > LONGEST_LINE || isHidden(text, [...keysOn(text), ...remarks]);
    return {
      text,
      mayQuote: this.quotes && !hidesAll && !mayHoldSecret,
      hiddenValue: isHidden(entry.text, entry.keys) ? withoutOwnKey(entry.text) : undefined,
    };
  }
}

/** Whether a help may depend on a value: it has a number, something in quotes, or one of that value's words. */
function mayVary(help: string, words: readonly string[]): boolean {
  const rest = help.replaceAll(`"${HIDDEN}"`, "").replace(/"[^"\p{L}\d]*"/gu, "");
  const own = new Set(wordsOf(rest.toLowerCase()));
  return /\d|"|(?<!\p{L})'/u.test(rest) || words.some((word) => word.length > 2 && own.has(word.toLowerCase()));
}
