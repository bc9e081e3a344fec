/** Gathers every secret that may be in a node's values: its own, its templates', and those that its queries bring. */

import type { Position } from "../../base/diagnostics/diagnostic.js";
import { describePosition } from "../../base/diagnostics/render.js";
import { diagnosticsOf } from "../../base/diagnostics/tree-error.js";
import { scalarsIn } from "../../base/values/opacity.js";
import { splitPath } from "../../base/values/path.js";
import { isScalar } from "../../base/values/value.js";
import type { Unresolved } from "../../classes/document/unresolved.js";
import type { Exported } from "../../model/exports.js";
import type { FileData, Hierarchy } from "../../model/hierarchy.js";
import type { Suspect } from "../../template/request-mode.js";
import type { Attempt, Request } from "../../workspace/request.js";
import { visitsOf } from "../visits.js";
import { type HeldSecret, type Holdings, secretsHeldBy, textOf } from "./held-secrets.js";
import type { KeyRules } from "./key-trail.js";
import { SecretTexts } from "./known-texts.js";
import type { SavedFiles } from "./saved-files.js";
import { literalPart, namesReadIn } from "./source-lines.js";

export class SecretSources {
  /** By the node's id, and then by what tells one from another, since a template may be loaded again and again. */
  private readonly suspects = new Map<string, Map<string, HeldSecret>>();
  private readonly imports = new Map<string, Position | undefined>();
  private readonly byExport = new Map<string, readonly HeldSecret[]>();

  constructor(
    private readonly requests: readonly Request[],
    private readonly rules: KeyRules,
    private readonly files: SavedFiles,
  ) {}

  noteSuspect(id: string, { name, value, position, isPrinted }: Suspect): void {
    const { rules } = this;
    const trail = rules.inTemplateUnder(name) ?? (rules.guesses ? rules.unset.guessed(name) : undefined);
    if (trail === undefined) return;
    const own = this.suspects.get(id) ?? new Map<string, HeldSecret>();
    this.suspects.set(id, own);
    for (const whole of secretsHeldBy(value, rules, trail).secrets) {
      const { text } = whole;
      const line = (): Position => (isPrinted ? undefined : this.importedAt(position, text)) ?? position;
      // A filter may have put quotes around a suspect. One that is printed with its key is guessed by that key.
      const isInside = (part: HeldSecret): boolean => text.includes(part.text) && !text.includes(part.cause);
      const parts = isPrinted ? [...own.values()].filter(isInside) : [];
      const isDocument = isPrinted && text.includes(name) && text.trim().includes("\n");
      for (const secret of isDocument ? parts : [whole, ...parts]) {
        const identity = `${isPrinted} ${secret.text}`;
        const broughtBy = isPrinted ? "template" : undefined;
        if (!own.has(identity)) own.set(identity, { ...secret, path: [], broughtBy, position: line });
      }
    }
  }

  /** What a node's files hold, overridden or not. That is all that a broken node has. */
  inFiles(hierarchy: Hierarchy | undefined): Holdings[] {
    return visitsOf(hierarchy).flatMap((visit) => this.inFile(visit));
  }

  inFile({ pillars, exports }: FileData): Holdings[] {
    return [this.heldBy(pillars), this.heldBy(exports)];
  }

  inTemplates(id: string): HeldSecret[] {
    return [...(this.suspects.get(id)?.values() ?? [])];
  }

  inPillars({ node }: Attempt): readonly HeldSecret[] {
    return this.heldBy(node?.pillars).secrets;
  }

  inInputs({ inputs }: Attempt): HeldSecret[] {
    return [inputs.pillar?.all(), inputs.grains?.all()].flatMap((data) => this.heldBy(data).secrets);
  }

  /** The secrets among the exports that some files' queries collect, of any node. */
  inAnswers(files: readonly Holdings[]): HeldSecret[] {
    return [...new Set(files.flatMap(({ collects }) => collects))].flatMap((path) => this.exportedAt(path));
  }

  of(attempt: Attempt): HeldSecret[] {
    const files = this.inFiles(attempt.resolution?.hierarchy);
    return [
      ...this.inPillars(attempt),
      ...files.flatMap(({ secrets }) => secrets),
      ...this.inInputs(attempt),
      ...this.inTemplates(attempt.id),
      ...this.inAnswers(files),
    ];
  }

  private importedAt(tag: Position, text: string): Position | undefined {
    const identity = `${describePosition(tag)} ${text}`;
    if (!this.imports.has(identity)) this.imports.set(identity, this.files.importedAt(tag, text));
    return this.imports.get(identity);
  }

  private heldBy(data: ReadonlyMap<unknown, unknown> | undefined): Holdings {
    return secretsHeldBy((data ?? null) as Unresolved, this.rules);
  }

  private exportedAt(path: string): readonly HeldSecret[] {
    let secrets = this.byExport.get(path);
    secrets ??= this.requests.flatMap((request) =>
      request.nodeIds().flatMap((id) => {
        try {
          const resolution = request.walk(id);
          const exported = resolution.hierarchy?.mayExport ? resolution.exportAt?.(path) : undefined;
          return exported === undefined ? [] : this.secretsIn(exported, path, id, resolution.hierarchy);
        } catch (error) {
          // A node that cannot be walked exports nothing, and the query reports why.
          diagnosticsOf(error);
          return [];
        }
      }),
    );
    this.byExport.set(path, secrets);
    return secrets;
  }

  /** Each scalar of one node's export that is a secret or holds one, with the secrets that it was built from. */
  private secretsIn({ value, position }: Exported, path: string, id: string, from?: Hierarchy): HeldSecret[] {
    if (value === undefined) return [];
    const known = new SecretTexts();
    const written = [...this.inFiles(from).flatMap(({ secrets }) => secrets), ...this.inTemplates(id)];
    for (const secret of written) known.add(secret);
    const stretch = this.files.stretchAt(position);
    const read = isScalar(value) ? namesReadIn(stretch).find((name) => this.rules.hidesUnder([name])) : undefined;
    const trail = this.rules.unset.along(splitPath(path));
    const held = secretsHeldBy(value, this.rules, read === undefined ? trail : trail.guessed(read)).secrets;
    return scalarsIn(value).flatMap((scalar): HeldSecret[] => {
      const text = textOf(scalar);
      const isTyped = ({ text: word }: HeldSecret): boolean => literalPart(stretch).includes(word);
      const copied = [...known.distinctive.entriesIn(text), ...known.common.entriesIn(text).filter((s) => !isTyped(s))];
      const secret = held.find((each) => each.text === text) ?? copied[0];
      if (secret === undefined) return [];
      const parts = written.filter((part) => text.includes(part.text));
      const cause = secret.cause || `exports:${path}`;
      return [{ text, kind: secret.kind, cause, path: [], broughtBy: "query", parts, position: () => position }];
    });
  }
}
