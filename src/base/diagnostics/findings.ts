import type { Code } from "./codes.js";
import { type Diagnostic, faultKey, type Severity } from "./diagnostic.js";

export type Level = "error" | "warning" | "off";
export type Levels = Readonly<Partial<Record<Code, Level>>>;

/** What decides how grave a warning or a note is. The first that says anything of a code wins. */
export interface Strictness {
  readonly rules: Levels;
  /** Makes warnings errors, and leaves notes alone. */
  readonly strict: boolean;
  /** The warnings and notes that count as something else in the tree's dialect. */
  readonly levels: Levels;
}

/** One node's diagnostics, each once, at the level that the settings give it. */
export class Findings {
  private readonly byFault = new Map<string, Diagnostic>();
  failed = false;

  /** Without `keepsNotes`, a note is dropped unless the rules raise it. */
  constructor(
    private readonly strictness: Strictness,
    readonly keepsNotes: boolean = false,
  ) {}

  /** Whether such a diagnostic would be kept. Ask before any costly work on it, such as a suggestion. */
  wants(code: Code, severity: Severity, usual?: Level): boolean {
    return this.levelOf(code, severity, usual) !== "off";
  }

  /** `usual` is a warning's level where the settings say nothing of it. */
  add(reported: Diagnostic, chain: readonly string[], usual: Level | undefined = reported.usual): void {
    const severity = this.levelOf(reported.code, reported.severity, usual);
    if (severity === "off") return;
    if (severity === "error") this.failed = true;
    const key = faultKey(reported);
    if (this.byFault.has(key)) return;
    const { usual: _applied, ...kept } = reported;
    this.byFault.set(key, { ...kept, severity, chain: kept.chain.length > 0 ? kept.chain : chain });
  }

  all(): Diagnostic[] {
    return [...this.byFault.values()];
  }

  private levelOf(code: Code, severity: Severity, usual: Level | undefined): Severity | "off" {
    const { rules, strict, levels } = this.strictness;
    if (severity === "error") return "error";
    if (severity === "note") return rules[code] ?? levels[code] ?? (this.keepsNotes ? "note" : "off");
    const standing = usual ?? levels[code] ?? "warning";
    return rules[code] ?? (strict && standing !== "off" ? "error" : standing);
  }
}
