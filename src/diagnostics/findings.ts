import type { Level } from "../dialects/dialects.js";
import type { Settings } from "../engine/settings.js";
import { type Diagnostic, faultKey, isError } from "./diagnostic.js";

/** One node's diagnostics, each once, at the level that the settings give it. */
export class Findings {
  private readonly byFault = new Map<string, Diagnostic>();
  failed = false;

  constructor(private readonly settings: Settings) {}

  /** `usual` is a warning's level where the settings say nothing of it. */
  add(found: Diagnostic, chain: readonly string[], usual?: Level): void {
    const { rules, strict, dialect } = this.settings;
    const standing = usual ?? dialect.levels[found.code] ?? "warning";
    const severity = isError(found)
      ? "error"
      : (rules[found.code] ?? (strict && standing !== "off" ? "error" : standing));
    if (severity === "off") return;
    if (severity === "error") this.failed = true;
    const key = faultKey(found);
    if (!this.byFault.has(key))
      this.byFault.set(key, { ...found, severity, chain: found.chain.length > 0 ? found.chain : chain });
  }

  all(): Diagnostic[] {
    return [...this.byFault.values()];
  }
}
