import type { Position } from "../base/diagnostics/diagnostic.js";
import { describePosition } from "../base/diagnostics/render.js";
import { joinPath } from "../base/values/path.js";
import type { FileData } from "../model/hierarchy.js";
import { holdsPgp, PGP_BEGIN } from "../secrets/pgp-text.js";
import type { Workspace } from "../workspace/workspace.js";
import { reportOn } from "./hiding/hider.js";
import type { Keeping, NodeSecret } from "./hiding/node-secrets.js";
import { keysAbove, keysOn } from "./hiding/source-lines.js";
import { readAlone } from "./lone-class.js";
import { type Coverage, Survey, type SurveyOptions } from "./survey.js";
import { comparePositions, hit } from "./tally.js";
import { visitsOf } from "./visits.js";

/** One secret, without its value. */
export interface SecretLine {
  readonly key: string;
  /** It is null for a secret that is in no file, such as one that `pillar` gave as data. */
  readonly position: Position | null;
  /**
   * How the tree keeps it: as ciphertext; as plain text that is `marked`, or that only looks like a secret; or not at
   * all, where a template has `computed` it from a call or an import.
   */
  readonly kind: Keeping;
  /** The nodes that get it, whole or inside another value. It is empty where it is overridden, or no node reads it. */
  readonly nodes: string[];
}

export interface SecretList extends Coverage {
  /** By file and line. */
  readonly secrets: SecretLine[];
}

class SecretTally {
  readonly byLine = new Map<string, SecretLine>();

  add(secret: NodeSecret, id?: string): void {
    const { key } = secret;
    const position = secret.position() ?? null;
    const where = position === null ? key : describePosition(position);
    let line = this.byLine.get(where);
    line ??= { key, position, kind: secret.keeping(), nodes: [] };
    this.byLine.set(where, line);
    hit(line, id);
  }

  /** Call it last. A PGP message is told from its text, even in a template's branch that no node takes. */
  addUnseenMessages(file: string, text: string): void {
    if (!holdsPgp(text)) return;
    const lines = text.split("\n");
    const listed = [...this.byLine.values()].flatMap(({ position }) => (position?.file === file ? position.line : []));
    let opening = 0;
    for (const [index, line] of lines.entries()) {
      const [before = "", message] = line.split(PGP_BEGIN);
      if (/^\s*#/.test(line)) continue;
      if (message === undefined ? /[|>][-+]?\s*$/.test(line) : before.trim() !== "") opening = index;
      if (message === undefined || listed.some((each) => each > opening && each <= index + 1)) continue;
      const keys = [...keysAbove(lines, opening).reverse(), ...keysOn(lines[opening]?.split(PGP_BEGIN)[0] ?? "")];
      const key = joinPath(keys.slice(/^(?:pillars|parameters)$/.test(keys[0] ?? "") ? 1 : 0));
      const position = { file, line: opening + 1, column: 1 };
      this.byLine.set(describePosition(position), { key, position, kind: "encrypted", nodes: [] });
    }
  }
}

/** Each secret in the tree, with the selected nodes that get it. Throws a `TreeError`. */
export function listSecrets(workspace: Workspace, options: Omit<SurveyOptions, "hide"> = {}): SecretList {
  return reportOn(workspace, { merged: options.merged }, (request, hider) => {
    const survey = new Survey(request, options);
    const tally = new SecretTally();
    const files = new Map<string, FileData>();
    for (const attempt of survey.nodes()) {
      for (const secret of hider.node(attempt).secrets()) tally.add(secret, attempt.id);
      for (const visit of visitsOf(attempt.resolution?.hierarchy)) files.set(visit.file, visit);
    }
    if (survey.isWholeFleet) {
      const unread = request.tree.classes.all().found.filter(({ path }) => !files.has(path));
      for (const file of [...files.values(), ...unread.map((each) => readAlone(request, each).lone)]) {
        for (const secret of hider.secretsWrittenIn(file)) tally.add(secret);
      }
      for (const path of [...files.keys(), ...unread.map(({ path }) => path)]) {
        tally.addUnseenMessages(path, request.tree.cache.textOf(path));
      }
    }
    const secrets = [...tally.byLine.values()].sort((one, other) => comparePositions(one.position, other.position));
    return { secrets, ...survey.coverage() };
  });
}
